"""Runs the quick gate on what a session has changed, and words the result for the agent and for the person."""

from pathlib import Path

from gitbeat.bot import sandboxing, wiring
from gitbeat.bot.agent_hooks.install import UNCONFINED_KEY
from gitbeat.bot.agent_hooks.session import Session
from gitbeat.bot.clone_gate.request import Request, Start
from gitbeat.bot.clone_gate.revisions import require_commit
from gitbeat.bot.clone_gate.run import gate_clone
from gitbeat.bot.clone_gate.snapshot import take_snapshot
from gitbeat.bot.settings import load_settings
from gitbeat.bot.terminal import printable
from gitbeat.core.errors import GitbeatError
from gitbeat.core.gate.report import headline
from gitbeat.core.heartbeat.checks.without_a_plan import objections
from gitbeat.core.templates import environment
from gitbeat.core.verdict import Finding, Verdict
from gitbeat.core.workspace.checkout import Checkout
from gitbeat.core.workspace.sandbox import NO_PROGRAM


def record_start(checkout: Checkout, session: Session) -> None:
    store = wiring.local_store(load_settings(), checkout.git_dir, checkout.object_format)
    session.head = require_commit(checkout, "HEAD")
    store.fetch_commits(head=session.head)
    session.tree = take_snapshot(checkout, session.head, store).tree


def judge_turn(checkout: Checkout, session: Session) -> str:
    """Return why the agent is to go on, or nothing. The session keeps what it and the person were told."""
    verdict = _gate(checkout, session)
    if verdict is None:
        session.failures, session.for_the_person, session.idle_tests = "", "gitbeat: nothing has changed.", []
        return ""
    failed = [each for each in verdict.checks if each.outcome == "failed"]
    # These are the machine's faults, which no change to the code would mend.
    machines = (each for each in failed if each.check in ("setup", "services") or NO_PROGRAM in each.summary)
    if cannot_run := next(machines, None):
        raise GitbeatError(f"{cannot_run.summary}.\n{cannot_run.output[-1500:]}")
    findings = [*objections(verdict), *_dropped(verdict, session)]
    new = [each for each in findings if not _marks(each) <= set(session.told)]
    session.told += [mark for each in new for mark in _marks(each)]
    session.idle_tests = [test for each in findings if each.kind == "proves_nothing" for test in each.tests]
    session.failures = _fill("agent.md", failed=failed, findings=[]) if failed else ""
    shown = [*findings, *(each for each in verdict.findings if not each.refuses)]
    session.for_the_person = _fill(
        "person.md", headline=headline(verdict), failed=failed, findings=shown, verdict=verdict
    )
    return _fill("agent.md", failed=failed, findings=new) if failed or new else ""


def _gate(checkout: Checkout, session: Session) -> Verdict | None:
    settings = load_settings()
    if (reason := sandboxing.why_missing(settings)) and checkout.setting(UNCONFINED_KEY) != "true":
        raise GitbeatError(f"{reason} Or answer the question of `gitbeat hooks install --agent`.")
    start = Start(session.head, session.tree) if session.tree else None
    # The agent can edit the checkout's config, so only a committed one counts.
    gated = gate_clone(checkout, settings, Request(start=start, trusts_checkout=False, quickly=True))
    return None if gated.is_empty else gated.verdict


def _dropped(verdict: Verdict, session: Session) -> list[Finding]:
    """Return a finding if a test that proved nothing was taken away, and the change is still unproved."""
    gone = [test for test in session.idle_tests if test not in {each.id for each in verdict.tests}]
    is_unproved = verdict.proof and verdict.proof.proof == "unproved"
    if not (gone and is_unproved) or any(each.kind == "proves_nothing" for each in verdict.findings):
        return []
    summary = f"`{gone[0].rpartition('::')[2]}` proved nothing and was dropped, and no test proves the change"
    return [Finding(kind="test_dropped", path=gone[0].partition("::")[0], tests=gone, summary=summary)]


def _marks(finding: Finding) -> set[str]:
    return {" ".join(mark) for mark in finding.marks}


def _fill(name: str, **values: object) -> str:
    return printable(
        environment(Path(__file__).with_name("layouts")).get_template(name).render(values).strip()
    )
