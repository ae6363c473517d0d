"""Events into state. Pure: no clock, no git, no settings."""

from collections.abc import Iterable

from gitbeat.core.log import events as ev
from gitbeat.core.log.fold.accounting import apply_accounting, apply_item
from gitbeat.core.log.fold.branch import apply_branch
from gitbeat.core.log.fold.people import apply_people
from gitbeat.core.log.fold.planning import apply_planning
from gitbeat.core.log.fold.work import apply_work
from gitbeat.core.log.state import State

# A claim that died after one of these did not die for nothing.
_PROGRESS = (
    ev.Outlined,
    ev.Elaborated,
    ev.Planned,
    ev.Questioned,
    ev.Implemented,
    ev.Gated,
    ev.Committed,
    ev.ReleaseGated,
    ev.Escalated,
)
# A person should look at these.
_NOTICES = (
    ev.Questioned,
    ev.ApprovalRequested,
    ev.Acknowledged,
    ev.Answered,
    ev.Rewound,
    ev.Escalated,
    ev.PullOpened,
)


def fold(events: Iterable[ev.Event]) -> State:
    state = State()
    for event in events:
        apply(state, event)
    return state


def apply(state: State, event: ev.Event) -> None:
    state.seq, state.at = event.seq, event.at
    if event.source:
        state.sources.add(event.source)
    if isinstance(event, _PROGRESS):
        state.dead_claims = -1 if state.claim else 0
    if isinstance(event, _NOTICES):
        state.notices.append(event)
    for part in (apply_item, apply_people, apply_planning, apply_work, apply_branch, apply_accounting):
        part(state, event)
