"""An item's start, budget and end."""

from typing import Literal

from pydantic import Field

from gitbeat.core.log.events.base import Event
from gitbeat.core.log.values import Amount, Count, Name, Number, RefName


class Opened(Event):
    type: Literal["opened"] = "opened"
    item: Name
    title: str
    thread: Number | None = Field(None, description="The issue or pull request, for an item on GitHub.")
    plan_folder: Name | None = Field(None, description="For a tracking issue, the plan that it runs.")
    handled: list[str] = Field([], description="Sources that the thread's earlier items answered.")


class Renamed(Event):
    """The thread has another title."""

    type: Literal["renamed"] = "renamed"
    title: str


class Located(Event):
    """Where the work goes. Settled at the first request, so that later settings move nothing."""

    type: Literal["located"] = "located"
    base: RefName
    branch: RefName
    adopted: bool = Field(False, description="The branch is that of a person's own pull request.")


class Budgeted(Event):
    type: Literal["budgeted"] = "budgeted"
    usd: Amount
    beats: Count
    hours: Amount


class Escalated(Event):
    """The item stopped for a person."""

    type: Literal["escalated"] = "escalated"
    cause: Literal["stuck", "budget", "crashes", "stubs", "push", "agent", "error", "base"]
    reason: str
    detail: str = ""
    check: str | None = Field(None, description="The check that a waiver would get past.")


class Doubted(Event):
    """An entry that another runner, or anyone who can push, wrote and that nothing bears out. It counts no more."""

    type: Literal["doubted"] = "doubted"
    what: Literal["gate", "release", "pull_gate", "plan", "approval", "waiver", "budget", "order"]
    of: Count = Field(0, description="The `seq` of the waiver or the order.")
    task: Name | None = Field(None, description="For a package's verdict, or a repair's approval.")
    reason: str = Field("", description="For a plan: why it waits after all.")


class Concluded(Event):
    """The request needs no change, so the item ends and its thread is left to a person."""

    type: Literal["concluded"] = "concluded"
    kind: Literal["answer", "duplicate", "already_fixed", "cannot_reproduce", "no_backport"]
    text: str
    ran: list[str] = Field(
        [], description="The commands that the planner really ran, each with how it ended."
    )


class Closed(Event):
    type: Literal["closed"] = "closed"
    reason: str
