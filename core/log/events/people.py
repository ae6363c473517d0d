"""What people say."""

from typing import Literal

from pydantic import Field

from gitbeat.core.log.events.base import Event
from gitbeat.core.log.shapes import Background
from gitbeat.core.log.values import Name
from gitbeat.core.shape import ObjectId


class Requested(Event, Background):
    type: Literal["requested"] = "requested"
    mode: Literal["run", "plan", "next"]
    text: str = ""


class Replied(Event, Background):
    type: Literal["replied"] = "replied"
    text: str
    on_plan: bool = Field(
        False, description="A plain comment on a plan that waits. It may ask for no change."
    )


class Relayed(Event, Background):
    """The reporter's answer to the planner's question. It is only quoted, since they direct nothing."""

    type: Literal["relayed"] = "relayed"


class Approved(Event):
    type: Literal["approved"] = "approved"
    plan_hash: str


class Retried(Event):
    type: Literal["retried"] = "retried"
    hint: str = ""


class Waived(Event):
    type: Literal["waived"] = "waived"
    check: str
    reason: str
    task: Name | None = Field(None, description="Absent for lint and test, and for what people push.")
    head: ObjectId | None = Field(None, description="For `/beat gate`: the one commit that it holds for.")


class Paused(Event):
    type: Literal["paused"] = "paused"


class Resumed(Event):
    type: Literal["resumed"] = "resumed"


class Asked(Event, Background):
    type: Literal["asked"] = "asked"
    op: str
    mode: Literal["query", "advisory"]
    # On a person's pull request: what it asks about.
    pull_base: ObjectId | None = None
    pull_head: ObjectId | None = None
    from_fork: bool = False
    text: str = ""
    plain: bool = Field(False, description="It came as a comment with no command.")
    may: Literal["answer", "plan", "repair", "backport"] = Field(
        "answer", description="What the planner may do for it, besides answering."
    )

    @property
    def intent(self) -> str:
        return self.text or "Review the work."


class Ended(Event):
    """The item is over. It is `replaced` when another backport takes its thread."""

    type: Literal["ended"] = "ended"
    how: Literal["stopped", "closed", "merged", "deleted", "transferred", "no_change", "replaced"]
    to: str = Field(
        "", description="Where a transferred issue is now, as `owner/name#number`, if that is known."
    )


class Acknowledged(Event):
    """A command or a comment that changes nothing, and the reply that it gets."""

    type: Literal["acknowledged"] = "acknowledged"
    reply: Literal["help", "status", "refusal", "hint", "enough"]
    text: str = ""
