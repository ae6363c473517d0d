"""CI on the bot's own head: rerun once, then one repair package, unless the base is red too."""

import logging

from gitbeat.core.gate.output.excerpt import failure_excerpt
from gitbeat.core.heartbeat.forge import CiCheck, Forge, Refused
from gitbeat.core.heartbeat.heads import Heads
from gitbeat.core.log import events as ev
from gitbeat.core.log.state import State
from gitbeat.core.markdown import code
from gitbeat.core.text import listed

MAX_LOGS = 3

logger = logging.getLogger(__name__)


def ci_results(state: State, forge: Forge, heads: Heads) -> list[ev.Event]:
    branch = state.branch
    head = branch.head
    before = branch.ci if branch.ci and branch.ci.head == head else None
    if not (head and branch.pull and branch.head_is_ours and state.phase == "done"):
        return []
    if before and before.outcome in ("base_red", "failed"):
        return []
    checks = forge.checks(head)
    failed = [check for check in checks if check.state == "failed"]
    if not checks or any(check.state == "pending" for check in checks):
        return []
    if not failed:
        known, void = before and before.outcome == "passed", any(check.state == "void" for check in checks)
        return [] if known or void else [ev.CiChecked(head=head, outcome="passed")]
    names = {check.id: check.name for check in failed}
    was_rerun = before and before.outcome == "rerun"
    if before and was_rerun and names.keys() <= before.checks.keys() and any(check.run for check in failed):
        return []  # the rerun has not started
    if not was_rerun and _rerun(forge, failed):
        return [ev.CiChecked(head=head, outcome="rerun", checks=names)]
    red_on_base = {check.name for check in forge.checks(heads.base(branch.base)) if check.state == "failed"}
    ours = [check for check in failed if check.name not in red_on_base]
    if not ours:
        return [ev.CiChecked(head=head, outcome="base_red", checks=names)]
    output = "\n\n".join(
        f"{check.name}:\n{failure_excerpt(forge.log_of(check), 2000)}" for check in ours[:MAX_LOGS]
    )
    text = f"CI failed at {listed(code(check.name) for check in ours)}."
    return [
        ev.CiChecked(head=head, outcome="failed", checks=names),
        ev.FixRequested(cause="ci", text=text, output=output),
    ]


def _rerun(forge: Forge, failed: list[CiCheck]) -> bool:
    """Not every CI service can be asked to."""
    started = False
    for run in {check.run for check in failed if check.run}:
        try:
            forge.rerun(run)
            started = True
        except Refused as refusal:
            logger.warning("%s", refusal)
    return started
