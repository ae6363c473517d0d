"""CI on the pull request's head: say how it stands, rerun a failure once, and repair what code can mend."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Literal

from gitbeat.core.heartbeat.forge import CiCheck, Forge, Refused, Thread
from gitbeat.core.heartbeat.heads import Heads
from gitbeat.core.heartbeat.observe.branch import in_conflict
from gitbeat.core.heartbeat.observe.job_log import failed_steps
from gitbeat.core.heartbeat.observe.unmendable import by_its_log, by_its_name
from gitbeat.core.log import events as ev
from gitbeat.core.log.shapes import CiFailure
from gitbeat.core.log.state import State
from gitbeat.core.log.state_parts import Branch
from gitbeat.core.markdown import code
from gitbeat.core.paths import WORKFLOWS
from gitbeat.core.problems import Invalid
from gitbeat.core.text import listed, one_line
from gitbeat.core.workspace.store import Store

MAX_LOGS = 3
MAX_TOLD = 20
_RED_ON_BASE = "It fails on the base too."
_SPEAKS_OF_CI = re.compile(
    r"(?i)\b(ci|red|green|checks?|builds?|jobs?|pipeline|workflows?|actions|lint\w*|fail\w*|broke\w*)\b"
)
# The first of these that any check is in is the state of them all.
_GRAVEST_FIRST: tuple[ev.CiState, ...] = ("failed", "waiting", "running", "not_started", "unknown")

logger = logging.getLogger(__name__)


def ci_results(
    state: State, store: Store, forge: Forge, heads: Heads, threads: Sequence[Thread]
) -> list[ev.Event]:
    branch, head = state.branch, state.branch.head
    if not (head and state.ci) or state.phase in ("planning", "working"):
        return []
    try:
        ignored = heads.config().ignored_checks
    except Invalid:
        ignored = []  # no repair starts on a config that cannot be read
    workflows = store.read_many(head, store.files(head, WORKFLOWS))
    checks = [_explained(check, ignored) for check in forge.checks(head, workflows, branch.base, branch.name)]
    if not checks and branch.start and state.ci.state != "absent":
        # Other services leave no file that says when they run, but they have left checks on the base.
        checks = [
            CiCheck(check.id, check.name, "not_started", note="It ran on the base.")
            for check in forge.checks(branch.start)
            if not (check.run or check.state == "unknown")
        ]
    if branch.adopted and in_conflict(threads):  # on its own branch, gitbeat has merged the base in
        note = "A conflict with the base keeps it from starting, and `/beat sync` merges that in."
        checks = [replace(check, note=note) if check.state == "not_started" else check for check in checks]
    seen = _seen(head, checks)
    said = seen.model_fields_set
    known = branch.ci_seen and branch.ci_seen.model_dump(include=said) == seen.model_dump(include=said)
    ours_to_mend = branch.pull and branch.head_is_ours and state.is_finished
    response = _response(branch, head, checks, forge, heads) if ours_to_mend else []
    return response if known else [seen, *response]


def _explained(check: CiCheck, ignored: list[str]) -> CiCheck:
    """Return the check, with a note if code cannot mend it."""
    if check.state not in ("failed", "running"):
        return check
    names = {check.name.lower(), check.workflow.lower()} - {""}
    # A matrix job's name can hold brackets, so an entry is also compared as it stands.
    if any(name == entry or fnmatchcase(name, entry) for name in names for entry in map(str.lower, ignored)):
        return replace(check, note="It is in `ignored_checks`.")
    if note := by_its_name(check):
        # Such a status stays pending until a person acts.
        waits = check.state == "running" and not check.run
        return replace(check, note=note, state="waiting" if waits else check.state)
    return check


def _seen(head: str, checks: list[CiCheck]) -> ev.CiSeen:
    passed = sum(check.state == "passed" for check in checks)
    skipped = [check for check in checks if check.state == "skipped"]
    lines = [
        ev.CiLine(name=one_line(check.name, 100), state=state, note=check.note, url=check.url)
        for state in _GRAVEST_FIRST
        for check in sorted(checks, key=lambda check: check.name)
        if check.state == state
    ]
    if not (lines or passed):
        lines = [
            ev.CiLine(name=one_line(check.name, 100), state="not_started", note="It was skipped.")
            for check in skipped
        ]
    return ev.CiSeen(
        head=head,
        state=lines[0].state if lines else "passed" if passed else "absent",
        checks=lines[:MAX_TOLD],
        more=len(lines[MAX_TOLD:]),
        passed=passed,
        skipped=len(skipped),
    )


def _response(branch: Branch, head: str, checks: list[CiCheck], forge: Forge, heads: Heads) -> list[ev.Event]:
    before = branch.ci_response if branch.ci_response and branch.ci_response.head == head else None
    mendable = [check for check in checks if not check.note]
    failed = [check for check in mendable if check.state == "failed"]
    names = {check.id: check.name for check in failed}
    # One repair should see every failure, and a run ends by itself. Another service's status may never.
    if not failed or any(check.run_goes_on for check in mendable if check.state in ("failed", "running")):
        return []
    if before and (before.outcome == "failed" or (before.excused and names == before.checks)):
        return []
    if not (branch.ci_rerun and branch.ci_rerun.head == head):
        if _rerun(forge, failed):
            return [ev.CiChecked(head=head, outcome="rerun", checks=names)]
    elif (runs := {check.id for check in failed if check.run}) and runs <= branch.ci_rerun.checks.keys():
        return []  # the rerun has not started

    on_base = forge.checks(heads.base(branch.base))
    red_on_base = {(check.workflow, check.name) for check in on_base if check.state == "failed"}
    excused: dict[str, str] = {}
    failures: list[CiFailure] = []
    for check in failed:
        if (check.workflow, check.name) in red_on_base:
            excused[check.name] = _RED_ON_BASE
        elif len(failures) < MAX_LOGS:
            if note := by_its_log(log := forge.log_of(check)):
                excused[check.name] = note
            else:
                failures += _failures_in(check, log)
    if not failures:
        is_the_bases = set(excused.values()) == {_RED_ON_BASE}
        outcome: Literal["base_red", "unmendable"] = "base_red" if is_the_bases else "unmendable"
        return [ev.CiChecked(head=head, outcome=outcome, checks=names, excused=excused)]
    text = f"CI failed at {listed(code(check.name) for check in failed if check.name not in excused)}."
    return [
        ev.CiChecked(head=head, outcome="failed", checks=names, excused=excused),
        ev.FixRequested(cause="ci", text=text, ci=failures),
    ]


def failures_meant_by(text: str | None, forge: Forge, head: str) -> list[CiFailure]:
    """Return what is red on the head, if the text speaks of it. With no text, return it anyway."""
    failed = [check for check in forge.checks(head) if check.state == "failed"]
    if text is not None and not _SPEAKS_OF_CI.search(text):
        failed = [check for check in failed if check.name.lower() in text.lower()]
    return [failure for check in failed[:MAX_LOGS] for failure in _failures_in(check, forge.log_of(check))]


def _failures_in(check: CiCheck, log: str) -> list[CiFailure]:
    # Another service chooses its own words, so only a job's log names a script.
    return [
        CiFailure(check=check.name, script=step.script if check.run else "", excerpt=step.excerpt)
        for step in failed_steps(log)
    ]


def _rerun(forge: Forge, failed: list[CiCheck]) -> bool:
    """Ask for the failed checks to run again, and tell whether they will. Not every CI service can be asked."""
    started = False
    for run in {check.run for check in failed if check.run}:
        try:
            forge.rerun(run)
            started = True
        except Refused as refusal:
            logger.warning("%s", refusal)
    return started
