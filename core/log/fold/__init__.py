"""Events into state. Pure: no clock, no git, no settings."""

from collections.abc import Iterable

from gitbeat.core.log import events as ev
from gitbeat.core.log.fold.accounting import apply_accounting
from gitbeat.core.log.fold.branch import apply_branch
from gitbeat.core.log.fold.conversation import apply_conversation
from gitbeat.core.log.fold.doubts import apply_doubts
from gitbeat.core.log.fold.planning import apply_planning
from gitbeat.core.log.fold.repairs import apply_repairs
from gitbeat.core.log.fold.tasks import apply_tasks
from gitbeat.core.log.ref import bad_log
from gitbeat.core.log.state import State

# A claim that died after one of these did not die for nothing.
_PROGRESS = (
    ev.Outlined,
    ev.Elaborated,
    ev.Planned,
    ev.PlanKept,
    ev.Questioned,
    ev.Amended,
    ev.Implemented,
    ev.Gated,
    ev.Committed,
    ev.PullGated,
    ev.Reviewed,
    ev.ReleaseGated,
    ev.Escalated,
)
# A person should look at these.
_NOTICES = (
    ev.Questioned,
    ev.ApprovalRequested,
    ev.PlanKept,
    ev.Acknowledged,
    ev.Answered,
    ev.Concluded,
    ev.Rewound,
    ev.Escalated,
    ev.PullOpened,
)


def fold(events: Iterable[ev.Event]) -> State:
    state = State()
    for event in events:
        try:
            apply(state, event)
        except (LookupError, ValueError, AssertionError) as error:
            raise bad_log(f"Event {event.seq}, `{event.type}`, does not fit those before it") from error
    return state


def apply(state: State, event: ev.Event) -> None:
    state.seq, state.at = event.seq, event.at
    if isinstance(event, ev.Beat) or (isinstance(event, ev.Claimed) and not state.accounting.claim):
        state.since = event.at
    if event.source:
        state.conversation.sources.add(event.source)
    if isinstance(event, _PROGRESS):
        # -1, so that taking over this very claim counts no death.
        state.accounting.dead_claims = -1 if state.accounting.claim else 0
    if isinstance(event, _NOTICES):
        state.conversation.notices.append(event)
    for part in (_apply_item, apply_conversation, apply_planning, apply_tasks, apply_branch, apply_repairs):
        part(state, event)
    apply_doubts(state, event)
    apply_accounting(state.accounting, event)


def _apply_item(state: State, event: ev.Event) -> None:
    match event:
        case ev.Opened():
            state.item, state.title, state.thread = event.item, event.title, event.thread
            state.plan_folder, state.present_title = event.plan_folder, event.title
            state.conversation.sources.update(event.handled)
        case ev.Renamed():
            state.present_title = event.title
        case ev.Escalated():
            state.escalation = event
            if event.cause == "crashes":
                state.conversation.asks, state.pull_gate.due = [], False  # they may be what kills the runners
        case ev.Ended():
            state.ended = state.ended or event
        case ev.Concluded():
            state.conclusion, state.ended = event, state.ended or ev.Ended(how="no_change")
        case ev.Noted(warns=True):
            state.warnings.append(event.text)
        case ev.Learned():
            state.lessons.setdefault(event.text, event.actor)
        case ev.Closed():
            state.closed = True
        case ev.Reopened():
            state.ended, state.closed = None, False
