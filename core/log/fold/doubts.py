"""Takes back what a doubt is about."""

from gitbeat.core.log import events as ev
from gitbeat.core.log.fold.repairs import drop_repairs
from gitbeat.core.log.shapes import Background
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
            planning.repair, planning.approval_requested, task.approval = task.approved_form, False, None
        case "approval":
            planning.approval, planning.hold, planning.approval_requested = None, True, False
        case "waiver":
            state.conversation.waivers = [each for each in state.conversation.waivers if each.seq != event.of]
        case "order":
            for order in state.orders:
                if order.seq == event.of:
                    _take_back(state, order)


def _take_back(state: State, order: ev.Event) -> None:
    """Leave the state so that whatever truly caused the order is found again."""
    conversation = state.conversation
    conversation.void.add(order.seq)
    if order.source:
        conversation.sources.discard(order.source)
        conversation.to_hear_again.add(order.source)
    if isinstance(order, Background):
        keys = {order.source, *(quote.key for quote in order.quotes)}
        conversation.quoted -= keys
        conversation.quoted_in_asks -= keys
    conversation.asks = [each for each in conversation.asks if each is not order]
    if order in conversation.messages:
        conversation.messages.remove(order)
        conversation.question = None if conversation.has_message else conversation.listening
    match order:
        case ev.Requested() if order is conversation.request:
            conversation.request = None
        case ev.BackportRequested():
            state.backport = None
        case ev.GateRequested():
            state.pull_gate.request, state.pull_gate.due = None, False
        case ev.PacketGenerated():
            state.tasks[order.task].close_attempt()
        case ev.FixAdded() | ev.Amended():
            state.repairs.requests[:0] = state.tasks[order.task].requests
            drop_repairs(state, {order.task})
        case ev.FixRequested():
            _take_back_repair(state, order)


def _take_back_repair(state: State, request: ev.FixRequested) -> None:
    state.repairs.requests.remove(request)
    state.repairs.notes_taken -= {note.id for note in request.notes}
    match request.cause:
        case "ci":
            state.branch.ci_response = None
        case "planner_review":
            state.branch.unreviewed = True
        case "backport":
            state.pick = None
