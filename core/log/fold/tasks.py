"""What attempts do to their task."""

from gitbeat.core.log import events as ev
from gitbeat.core.log.state import State
from gitbeat.core.log.task import Failure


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
        case ev.PacketGenerated():
            task.close_attempt()
            task.packet, task.attempts = event, event.attempt
            state.accounting.packets += 1
            if not state.branch.head:
                state.branch.start = event.base
        # After a lost race a result can arrive for an attempt that is over.
        case ev.Implemented() if task.packet and task.packet.attempt == event.attempt and not task.result:
            task.result = event
        case ev.Discarded():
            task.close_attempt()
            task.attempts -= 1
        case ev.Gated() if task.packet and task.result and event.verdict.failure:
            task.last_failure = Failure(task.packet, task.result, event.verdict.failure)
            task.failures.append(task.last_failure)
            task.close_attempt()
        case ev.Gated() if task.result:
            task.verdict = event.verdict
        case ev.Declined():
            state.repairs.declined.append(state.tasks.pop(task.id))
        case ev.Rescued():
            task.rescue = event.ref
        case ev.Committed():
            task.commit = state.branch.head = event.commit
            state.branch.head_is_ours = True
            state.branch.unreviewed |= not task.fix or task.fix.cause == "planner_review"
            if task.fix and task.fix.merge:
                state.branch.start = task.fix.merge
            state.paused |= state.pause_after_commit
            state.pause_after_commit = False
