"""What people's commands do to the state."""

from collections import Counter

from gitbeat.core.log import events as ev
from gitbeat.core.log.shapes import Background
from gitbeat.core.log.state import State


def apply_conversation(state: State, event: ev.Event) -> None:
    planning, conversation = state.planning, state.conversation
    # The planner never sees what was quoted for a pull request's reviewer.
    if not isinstance(event, ev.GateRequested):
        _note_quotes(state, event)
    if event.mention:
        conversation.asks = [each for each in conversation.asks if each.op != event.mention]
    match event:
        case ev.Requested():
            conversation.request = conversation.request or event
            state.pause_after_commit = event.mode == "next"
            if event.mode == "plan":
                planning.hold, planning.approval = True, None
            if event.text and not event.mention:  # A mention comes with its plan.
                _heard(state, event)
            go_on(state)
        case ev.Replied(on_plan=True):
            planning.hold, planning.approval = True, None  # a plain comment starts no work
            _heard(state, event, may_keep_plan=conversation.may_keep_plan or not conversation.has_message)
        case ev.Replied():
            _heard(state, event)
            go_on(state)
        case ev.Relayed():
            _heard(state, event)
        case ev.Approved() if planning.repair and event.plan_hash == planning.proposal:
            repair = state.tasks[planning.repair.task]
            repair.approved_form, repair.approval = planning.repair, event
            planning.drop_repair()
        case ev.Approved() if planning.planned and event.plan_hash == planning.planned.plan_hash:
            planning.approval, planning.approval_requested, planning.shown = event, False, None
            # A reply that the planner has yet to read may bring a revision, which this does not cover.
            planning.hold, planning.vouched = conversation.has_message, True
        case ev.Retried():
            if event.hint and planning.draft:
                planning.draft.hints.append(event.hint)
            elif event.hint and state.task and not (state.needs_plan or conversation.question):
                state.task.advice.append(event.hint)
            elif event.hint:
                _heard(state, event)
            go_on(state)
        case ev.Waived() if event.head:
            conversation.waivers.append(event)
        case ev.Waived():
            conversation.waivers.append(event)
            go_on(state)
            _judge_again(state, event.check)
        case ev.Paused():
            state.paused = True
        case ev.Resumed():
            state.pause_after_commit = False
            go_on(state)
        case ev.Asked():
            conversation.asks.append(event)
            conversation.asked[event.op] = event
        case ev.BackportRequested():
            state.backport = event
        case ev.Told():
            conversation.told.add(event.key)


def _heard(state: State, event: ev.Event, *, may_keep_plan: bool = False) -> None:
    state.conversation.may_keep_plan = may_keep_plan
    state.conversation.messages.append(event)
    state.conversation.question = None


def _note_quotes(state: State, event: ev.Event) -> None:
    conversation = state.conversation
    if isinstance(event, Background):
        quoted = conversation.quoted_in_asks if isinstance(event, ev.Asked) else conversation.quoted
        quoted.update(quote.key for quote in event.quotes)
        if event.source and (event.quotes or getattr(event, "text", "")):  # its own words are in the log too
            quoted.add(event.source)
        conversation.read_untrusted |= not all(each.trusted for each in event.voices)


def go_on(state: State) -> None:
    """A person spoke after a stop, so whatever was counted towards it starts again."""
    state.paused = False
    if state.escalation:
        state.escalation, state.accounting.dead_claims, state.repairs.unasked = None, 0, 0
        if state.branch.released and not state.branch.released.passed:
            state.branch.release = None
        if state.planning.draft and state.planning.draft.blocked and not state.conversation.has_message:
            state.planning.draft.tries = Counter(dict.fromkeys(state.planning.draft.stubs, 1))
        for task in state.tasks.values():
            if task.stuck and task.replanned:
                task.failures, task.amendments = [], 0


def _judge_again(state: State, check: str) -> None:
    """An attempt that a waived check refused goes back to the gate, and is not paid for again."""
    task = state.task
    if task and not task.packet and task.last_failure and task.last_failure.check.check == check:
        task.packet, task.result, task.failures = task.last_failure.packet, task.last_failure.result, []
