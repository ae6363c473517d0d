"""What attempts do to their task."""

from gitbeat.core.log import events as ev
from gitbeat.core.log.state import State
from gitbeat.core.log.task import BLOCKED, Failure, Task
from gitbeat.core.verdict import CheckResult


def apply_tasks(state: State, event: ev.Event) -> None:
    task = state.tasks.get(getattr(event, "task", None) or "")
    if task and isinstance(event, ev.OpFinished):
        task.debrief = event.debrief
    if not task or task.commit:
        return
    match event:
        case ev.Rebound():
            task.rebound |= event.paths
            task.advice.append(event.guidance)
            task.start_clean |= event.start_clean
            task.updated_with = None if event.start_clean else task.updated_with
        case ev.PacketGenerated():
            task.close_attempt()
            task.packet, task.attempts = event, event.attempt
            state.accounting.packets += 1
            if not state.branch.head:
                state.branch.start = event.base
        # After a lost race a result can arrive for an attempt that is over.
        case ev.Implemented() if task.packet and task.packet.attempt == event.attempt and not task.result:
            task.result, task.start_clean = event, False
            task.updated_with = task.package.update if task.by_plain_code else task.updated_with
        case ev.Discarded():
            task.close_attempt()
            task.attempts, task.updated_with = task.attempts - 1, None
        case ev.Gated() if task.packet and task.result and event.verdict.failure:
            _fail(task, Failure(task.packet, task.result, event.verdict.failure))
        case ev.Blocked() if task.packet and task.result:
            _fail(task, _blocked(task.packet, task.result))
        case ev.Resubmitted() if task.last_failure and not task.packet:
            task.packet = task.last_failure.packet.model_copy(update={"bound": None})
            task.result, task.resubmitted = task.last_failure.result, True
        case ev.Gated() if task.result:
            task.verdict = event.verdict
        case ev.Declined():
            state.repairs.declined.append(state.tasks.pop(task.id))
        case ev.Rescued():
            task.rescue = event.ref
        case ev.Committed():
            task.commit = state.branch.head = event.commit
            state.branch.head_is_ours = True
            state.branch.unreviewed |= not task.fix or bool(state.objections)
            state.branch.review_repairs = state.branch.review_repairs if task.fix else 0
            if task.fix and task.fix.merge:
                state.branch.start = task.fix.merge
            state.paused |= state.pause_after_commit
            state.pause_after_commit = False


def _fail(task: Task, failure: Failure) -> None:
    task.last_failure = failure
    task.failures.append(failure)
    task.close_attempt()


def _blocked(packet: ev.PacketGenerated, result: ev.Implemented) -> Failure:
    report = result.report
    check = CheckResult(
        check=BLOCKED,
        outcome="failed",
        summary="the executor reported that it could not finish",
        output="\n".join([report.summary, *(f"It needs {path}" for path in report.needs)]),
        signature=repr((BLOCKED, sorted(report.needs) or report.summary)),
    )
    return Failure(packet, result, check)
