"""Every event that a log can hold. They are only ever appended."""

from functools import cache, reduce
from operator import or_
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from gitbeat.core.log.events.accounting import (
    Beat,
    Claimed,
    OpFinished,
    OpOutcome,
    OpStarted,
    Released,
    Spent,
    Told,
)
from gitbeat.core.log.events.base import FORMAT, Event, FixCause
from gitbeat.core.log.events.branch import (
    BaseMoved,
    CiChecked,
    Declined,
    FixRequested,
    Pushed,
    PushGated,
    Reopened,
    Retargeted,
    Rewound,
    Synced,
    SyncRequested,
)
from gitbeat.core.log.events.item import Budgeted, Closed, Escalated, Located, Opened
from gitbeat.core.log.events.people import (
    Acknowledged,
    Approved,
    Asked,
    Ended,
    Paused,
    Replied,
    Requested,
    Resumed,
    Retried,
    Waived,
)
from gitbeat.core.log.events.planning import (
    Answered,
    ApprovalRequested,
    Elaborated,
    FixAdded,
    Noted,
    Outlined,
    PhaseCompleted,
    PlanCommitted,
    Planned,
    Questioned,
    Rebound,
    Replanned,
)
from gitbeat.core.log.events.work import (
    BaseChecked,
    Committed,
    Discarded,
    Gated,
    Implemented,
    PacketGenerated,
    PullOpened,
    ReleaseGated,
    Rescued,
)

__all__ = [
    "FORMAT",
    "TYPES",
    "Acknowledged",
    "Answered",
    "ApprovalRequested",
    "Approved",
    "Asked",
    "BaseChecked",
    "BaseMoved",
    "Beat",
    "Budgeted",
    "CiChecked",
    "Claimed",
    "Closed",
    "Committed",
    "Declined",
    "Discarded",
    "Elaborated",
    "Ended",
    "Escalated",
    "Event",
    "FixAdded",
    "FixCause",
    "FixRequested",
    "Gated",
    "Implemented",
    "Located",
    "Noted",
    "OpFinished",
    "OpOutcome",
    "OpStarted",
    "Opened",
    "Outlined",
    "PacketGenerated",
    "Paused",
    "PhaseCompleted",
    "PlanCommitted",
    "Planned",
    "PullOpened",
    "PushGated",
    "Pushed",
    "Questioned",
    "Rebound",
    "ReleaseGated",
    "Released",
    "Reopened",
    "Replanned",
    "Replied",
    "Requested",
    "Rescued",
    "Resumed",
    "Retargeted",
    "Retried",
    "Rewound",
    "Spent",
    "SyncRequested",
    "Synced",
    "Told",
    "Waived",
    "any_event",
]

# Reading by type builds validators only for the types that a log holds.
TYPES = {kind.model_fields["type"].default: kind for kind in Event.__subclasses__()}


@cache
def any_event() -> TypeAdapter[Event]:
    union: Any = reduce(or_, TYPES.values())
    tagged: Any = Annotated[union, Field(discriminator="type")]
    return TypeAdapter(tagged)
