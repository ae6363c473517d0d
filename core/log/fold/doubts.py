"""What a doubt takes back."""

from gitbeat.core.log import events as ev
from gitbeat.core.log.state import State


def apply_doubts(state: State, event: ev.Event) -> None:
    if not isinstance(event, ev.Doubted):
        return
    planning, task = state.planning, state.tasks.get(event.task or "")
    match event.what:
        case "gate" if task and not task.commit:
            task.verdict = None
        case "release":
            state.branch.release = None
        case "pull_gate":
            state.pull_gate.result, state.pull_gate.due = None, bool(state.pull_gate.request)
        case "plan" if planning.planned:
            planning.planned = planning.planned.model_copy(update={"needs_approval": event.reason})
        case "approval" if task:
            planning.repair, planning.approval_requested, task.approval = task.amended, False, None
        case "approval":
            planning.approval, planning.hold, planning.approval_requested = None, True, False
        case "waiver":
            state.conversation.waivers = [each for each in state.conversation.waivers if each.seq != event.of]
