"""Where an item stands and what a person can do about it, for the thread and the terminal alike."""

from collections.abc import Callable, Iterator
from functools import partial

from gitbeat.core.log.events import Escalated
from gitbeat.core.log.facts import CI_IS, NO_CHANGE, fact
from gitbeat.core.log.state import ITEM_WIDE, State
from gitbeat.core.markdown import code
from gitbeat.core.plan.difference import difference
from gitbeat.core.text import listed, sentence

_HEADLINES = {
    "idle": "No work has been requested",
    "escalated": "Stopped, and needs a person",
    "paused": "Paused",
    "awaiting_answer": "Waiting for an answer",
    "planning": "Planning",
    "awaiting_approval": "Waiting for approval",
    "contested": "The review found a fault that still stands",
}


def headline(state: State) -> str:
    ci, pull = state.ci, state.branch.pull
    if state.all_clear:
        return f"Done: pull request #{pull.number}" if pull else "Done"
    if ci and state.phase == "done":
        return f"CI {CI_IS[ci.state]}: pull request #{state.pull_number}"
    return f"CI failed. {_doing(state)}" if ci and ci.state == "failed" else _doing(state)


def _doing(state: State) -> str:
    phase, task = state.phase, state.task
    if conclusion := state.conclusion:
        return (
            f"No change: {NO_CHANGE[conclusion.kind]}"
            if conclusion.kind in NO_CHANGE
            else "No backport was made"
        )
    if phase == "closed" and state.ended:
        return "Left to its pull request" if state.ended.how == "replaced" else state.ended.how.capitalize()
    if phase == "idle" and (gated := state.pull_gate.result):
        from gitbeat.core.gate import report  # It is slow to import, and few items have such a result.

        outcome = report.headline(gated.verdict) if gated.verdict else "It could not run"
        return f"The gate on {gated.head[:7]}: {outcome}"
    if phase == "working" and task:
        attempt = f", attempt {task.attempts + (0 if task.packet else 1)}" if task.last_failure else ""
        return f"Working on {task.id}{attempt}"
    return _HEADLINES.get(phase, "Checking the whole branch")


def next_step(state: State, *, terminal: bool = False) -> str:
    """Say what a person can do now, with each command as it is typed in a comment or in a terminal."""
    typed, pull = partial(_typed, state.item if terminal else None), state.branch.pull
    match "closed" if state.ended else state.phase:
        case "closed" if state.ended and state.ended.how == "transferred":
            return "`/beat run` on the issue, where it is now, starts again from the beginning."
        case "closed" if state.conclusion and not state.backport:
            if terminal:
                return "Nothing was committed."
            return "The issue is left open for a person. If it does need a change, `/beat run` with why starts again."
        case "closed":
            stopped = state.thread and state.ended and state.ended.how == "stopped"
            return (
                "`/beat run` starts again from the beginning."
                if stopped and not state.has_only_repairs
                else ""
            )
        case "idle" if state.item.startswith("pr-"):
            return f"{typed('fix', text='what to change')} asks for a repair."
        case "idle":
            return f"{typed('run')} starts it."
        case "escalated" if state.escalation:
            return " ".join(_after_a_stop(state, state.escalation, typed))
        case "paused":
            one = (
                f", and {typed('next')} does one package" if state.task and not state.has_only_repairs else ""
            )
            return f"{typed('resume')} goes on{one}."
        case "awaiting_answer" if terminal:
            return f"Answer with {typed('reply', text='your answer')}."
        case "awaiting_answer":
            return "Answer in a plain comment, or with `/beat run your answer`."
        case "awaiting_approval" if state.backport and not state.branch.head:
            return f"{typed('approve')} goes ahead, and {typed('stop')} ends it."
        case "awaiting_approval" if state.planning.repair:
            return (
                f"{typed('approve')} goes ahead, and {typed('fix', text='what to do instead')} replaces it."
            )
        case "awaiting_approval":
            reply = "" if terminal else " or a plain reply"
            return f"{typed('approve')} goes ahead, and {typed('plan', text='what to change')}{reply} revises it."
        case "contested":
            draft = f"#{pull.number} is not ready to merge. " if pull else ""
            fix, waive = typed("fix", text="how to mend it"), typed("waive", "review", "REASON")
            return f"{draft}{fix} asks for a repair, and {waive} accepts the work as it is."
        case "done" if state.ci and not state.all_clear:
            return _about_ci(state, typed)
        case "done" if pull:
            return f"Review and merge #{pull.number}."
        case "done":
            return f"The work is on the branch {code(state.branch.name)}."
    unattended = terminal and not state.accounting.claim
    return f"{typed('run')} goes on." if unattended else f"{typed('stop')} ends the work."


def _about_ci(state: State, typed: Callable[..., str]) -> str:
    assert state.ci
    if state.ci.state == "failed":
        if state.is_ci_being_rerun:
            return "What failed in CI is being run again, and is repaired if it fails twice."
        if _waits_for_other_checks(state):
            return (
                "Once the other checks have ended, what failed is run again, and repaired if it fails twice."
            )
        return (
            f"Look at what failed before you merge. {typed('fix', text='what to change')} asks for a repair."
        )
    if state.ci.state == "running":
        return f"#{state.pull_number} can be reviewed meanwhile."
    if state.ci.state == "waiting":
        return f"It needs a person on #{state.pull_number}."
    return f"The merge box of #{state.pull_number} may say why, and `/beat status` there looks again."


def _waits_for_other_checks(state: State) -> bool:
    branch, checks = state.branch, state.ci.checks if state.ci else []
    is_answered = branch.ci_response and branch.ci_response.head == branch.head
    mendable = {check.state for check in checks if not check.note}
    return bool(branch.pull and branch.head_is_ours and not is_answered and {"failed", "running"} <= mendable)


def _after_a_stop(state: State, stop: Escalated, typed: Callable[..., str]) -> Iterator[str]:
    waive = typed("waive", stop.check, "REASON")
    if stop.cause == "budget" and state.accounting.exhausted == "usd":
        yield f"{typed('retry', '--budget USD')} raises the budget and goes on."
    elif stop.cause in ("stuck", "stubs"):
        or_waive = (
            ""
            if stop.check in (None, "setup", "build", "services", "format")
            else f", {waive} lets that check fail"
        )
        or_plan = (
            "" if state.has_only_repairs else f"; {typed('plan', text='what to change')} revises the plan"
        )
        yield f"{typed('retry', text='a hint')} tries again{or_waive}{or_plan}."
        if stop.check in ITEM_WIDE and state.branch.head:
            yield f"If the base has been mended since, {typed('sync')} merges it in."
        if ref := state.task and state.task.rescue:
            show = f"git fetch origin {ref} && git show FETCH_HEAD" if state.thread else f"git show {ref}"
            yield f"To see the last attempt: `{show}`"
    elif stop.cause == "push":
        or_waive = f", or {waive} lets it pass" if stop.check else ""
        yield f"The next push to {code(state.branch.name)} goes on by itself{or_waive}."
    elif stop.cause == "base":
        if not (state.pull_number or state.has_only_repairs):
            yield f"{typed('run', '--base BRANCH')} goes on from another branch."
        yield f"Once it is there again, {typed('retry')} goes on."
    else:
        yield f"Once that is mended, {typed('retry')} goes on from here."


def _typed(item: str | None, verb: str, words: str | None = None, text: str = "") -> str:
    """Return a command as it is typed. Only a terminal names the item."""
    if item is None:
        parts = ["/beat", verb, words, text]
    else:
        named = f"--item {item}" if verb in ("run", "plan") else item
        parts = ["gitbeat", verb, named, words, text and f'"{text}"']
    return f"`{' '.join(filter(None, parts))}`"


def tells_ci(state: State) -> bool:
    return bool(state.ci and (state.is_finished or state.ci.state == "failed"))


def ci_lines(state: State) -> Iterator[tuple[str, str]]:
    """Yield a sentence on each check that has not passed, with the address of its page."""
    ci, response = state.ci, state.branch.ci_response
    assert ci
    excused = response.excused if response and response.head == ci.head else {}
    for check in ci.checks:
        note = check.note or excused.get(check.name, "")
        no_repair = "No repair is tried." if note and check.state == "failed" else ""
        yield (
            " ".join(filter(None, (f"{code(check.name)} {CI_IS[check.state]}.", note, no_repair))),
            check.url,
        )
    if ci.more:
        yield f"And {ci.more} more that have not passed.", ""


def ci_summary(state: State) -> str:
    """Say how CI stands, for when no check is listed."""
    assert state.ci
    summary = sentence((fact(state.ci) or "") if state.ci.seq else "CI has not been read yet")
    rerun = state.branch.ci_rerun
    if state.ci.state == "passed" and rerun and rerun.head == state.ci.head:
        names = listed(map(code, sorted(set(rerun.checks.values()))))
        return f"{summary} {names} failed before on the same commit, and may be flaky."
    return summary


def plan_changes(state: State) -> list[str]:
    """Say how what waits for approval differs from the plan before it."""
    is_repair = bool(state.planning.repair)
    revised = [
        task.package for task in state.tasks.values() if not task.commit and bool(task.fix) == is_repair
    ]
    return difference(state.planning.before, revised) if state.planning.approval_reason else []
