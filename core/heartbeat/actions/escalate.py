"""Stops for a person, saying why. A stuck package's last attempt is kept under a rescue ref."""

from gitbeat.core.heartbeat.actions.attempts import last_tree
from gitbeat.core.heartbeat.actions.context import Context, Landing, Outcome
from gitbeat.core.log import events as ev
from gitbeat.core.log.facts import check_line, dollars
from gitbeat.core.log.shapes import Debrief
from gitbeat.core.log.state import MAX_DEAD_CLAIMS, MAX_UNASKED_FIXES, State
from gitbeat.core.log.task import BLOCKED, Task
from gitbeat.core.text import count, listed
from gitbeat.core.verdict import CheckResult


def perform(context: Context) -> Outcome:
    state = context.state
    match context.row.stop:
        case "crashes":
            reason = f"{MAX_DEAD_CLAIMS} runners in a row died before finishing a step."
            return Outcome([ev.Escalated(cause="crashes", reason=f"{reason} Their own logs may say why.")])
        case "stubs":
            assert state.planning.draft
            stubs = state.planning.draft.stubs
            reason = f"{listed(stubs)} could not be planned, so there is no plan to approve yet."
            detail = "\n".join(f"{name}: {why}" for name, why in stubs.items())
            return Outcome([ev.Escalated(cause="stubs", reason=reason, detail=detail)])
        case "repairs":
            request = state.repairs.requests[0]
            reason = f"{request.text} {MAX_UNASKED_FIXES} repair packages have already come unasked."
            detail = request.output or "\n\n".join(f"{each.check}:\n{each.excerpt}" for each in request.ci)
            return Outcome([ev.Escalated(cause="stuck", reason=reason, detail=detail)])
        case "release":
            assert state.branch.released and state.branch.released.failure
            reason = f"The release gate failed at {check_line(state.branch.released.failure)}."
            if state.repairs.unasked >= MAX_UNASKED_FIXES:
                reason += f" {MAX_UNASKED_FIXES} repair packages have not mended it."
            return Outcome([_failed(state, reason, state.branch.released.failure)])
        case "stuck":
            assert state.task
            return _stuck(context, state.task)
    return Outcome([out_of_budget(state, state.accounting.exhausted or "usd", context.runner.max_usd)])


def out_of_budget(state: State, part: str, ceiling: float | None) -> ev.Escalated:
    assert state.accounting.budget
    if part == "usd" and ceiling is not None and state.accounting.budget.usd >= ceiling:
        reason = f"The operator's ceiling of {dollars(ceiling)} is reached, so GITBEAT_MAX_USD must be raised first."
    else:
        budget = state.accounting.budget
        limits = {
            "usd": dollars(budget.usd),
            "beats": f"{budget.beats} beats",
            "hours": f"{budget.hours:.3g} working hours",
        }
        reason = f"The budget of {limits[part]} is spent."
    return ev.Escalated(cause="budget", reason=reason)


def _stuck(context: Context, task: Task) -> Outcome:
    assert task.last_failure
    state, failure = context.state, task.last_failure.check
    reason = f"{task.id} is stuck after {count(task.attempts, 'attempt')}: {task.stuck}."
    reason += f" The last failed at {check_line(failure)}."
    events: list[ev.Event] = [_failed(state, reason, failure)]
    if op := state.accounting.op_of(task):
        events.append(
            ev.OpFinished(op=op.op, task=task.id, outcome="failed", debrief=Debrief(intent=op.intent))
        )
    return Outcome(events, landing=_rescue(context, task))


def _failed(state: State, reason: str, failure: CheckResult) -> ev.Escalated:
    if state.branch.fails_as_the_base_did(failure):
        reason += " It failed in the same way before any change."
    check = None if failure.check == BLOCKED else failure.check  # which no waiver lifts
    return ev.Escalated(cause="stuck", reason=reason, detail=failure.output, check=check)


def _rescue(context: Context, task: Task) -> Landing | None:
    assert task.last_failure
    store, base = context.store, task.last_failure.packet.base
    # The ref is as public as the repository, and nothing in it has passed the gate.
    if not (tree := last_tree(context, task)):
        return None
    ref = f"refs/gitbeat/rescue/{context.state.item}/{context.state.seq}"
    commit = store.commit(tree, [base], f"The last attempt at {task.id}, which the gate refused\n")
    return Landing(commit, [ev.Rescued(task=task.id, ref=ref, commit=commit)], ref)
