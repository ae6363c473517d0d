"""What happens to the branch and its pull request."""

from typing import Literal

from pydantic import Field

from gitbeat.core.log.events.base import Event, FixCause
from gitbeat.core.log.shapes import Background, CherryPick
from gitbeat.core.log.values import Count, FilePath, Name, Number, RefName
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.shape import ObjectId, Shape
from gitbeat.core.verdict import Finding, Verdict

# "absent" is a repository that has no CI.
CiState = Literal["passed", "failed", "running", "waiting", "not_started", "unknown", "absent"]


class Pushed(Event):
    """A person moved the work branch forwards."""

    type: Literal["pushed"] = "pushed"
    commit: ObjectId
    start: ObjectId = Field(description="Where the branch now leaves its base.")
    commits: Count


class Rewound(Event):
    """A person rewrote or deleted the work branch."""

    type: Literal["rewound"] = "rewound"
    commit: ObjectId | None = None
    start: ObjectId | None = None
    kept: dict[Name, ObjectId] = Field(
        {}, description="The packages that it still holds, each with its commit."
    )


class PushGated(Event):
    type: Literal["push_gated"] = "push_gated"
    head: ObjectId
    verdict: Verdict


class GateRequested(Event, Background):
    """A pull request is to be gated, for `/beat gate`, `/beat review` or `gate_pulls`."""

    type: Literal["gate_requested"] = "gate_requested"
    pull: Number
    head: ObjectId
    base: ObjectId = Field(description="The head of the branch that the pull request goes into.")
    review: bool = False
    text: str = Field("", description="What the review is to look at.")


class PullGated(Event):
    type: Literal["pull_gated"] = "pull_gated"
    pull: Number
    head: ObjectId
    verdict: Verdict | None = None
    problem: str = Field("", description="Why there is no verdict.")


class Retargeted(Event):
    type: Literal["retargeted"] = "retargeted"
    base: RefName
    start: ObjectId | None = None


class BaseMoved(Event):
    """The base moved in a way that matters to the work."""

    type: Literal["base_moved"] = "base_moved"
    commit: ObjectId
    conflicts: list[FilePath] = []
    drift: list[FilePath] = Field(
        [], description="Changed paths that a package still to do owns or, before any push, workflows."
    )


class SyncRequested(Event):
    type: Literal["sync_requested"] = "sync_requested"


class Synced(Event):
    type: Literal["synced"] = "synced"
    merged: ObjectId
    commit: ObjectId | None = Field(None, description="Absent where the branch already held it.")
    before_any_commit: bool = Field(False, description="There is no branch yet, so it will start from there.")
    verdict: Verdict | None = None


class FixRequested(Event, Background):
    type: Literal["fix_requested"] = "fix_requested"
    cause: FixCause
    text: str = ""
    output: str = ""
    paths: list[FilePath] = []
    merge: ObjectId | None = None
    findings: list[Finding] = Field([], description="Those of the planner's review whose tests must pass.")
    pick: CherryPick | None = None
    package: WorkPackage | None = Field(None, description="The planner's own, for a mention.")
    needs_approval: str | None = Field(None, description="Why the repair waits for a person.")


class BackportRequested(Event):
    type: Literal["backport_requested"] = "backport_requested"
    pull: Number
    base: RefName
    needs_approval: str | None = Field(None, description="Why it waits, where the planner chose it.")


class Declined(Event):
    """A repair was dropped: it called for no change, or nobody could make the review's tests pass."""

    type: Literal["declined"] = "declined"
    task: Name


class CiLine(Shape):
    name: str
    state: CiState
    note: str = Field("", description="Why code cannot mend it, or who can release it.")
    url: str = Field("", pattern=r"^(https?://[^\s<>()\[\]`\\]+)?$")


class CiSeen(Event):
    """How CI stands on the pull request's head. Recorded when it changes."""

    type: Literal["ci_seen"] = "ci_seen"
    head: ObjectId
    state: CiState
    checks: list[CiLine] = Field([], description="Those that have not passed, the gravest first.")
    more: int = Field(0, description="How many of those are left out.")
    passed: int = 0
    skipped: int = 0


class CiChecked(Event):
    """What was done about CI's failures. Only logs of version 1 hold `passed`."""

    type: Literal["ci_checked"] = "ci_checked"
    head: ObjectId
    outcome: Literal["passed", "rerun", "base_red", "unmendable", "failed"]
    checks: dict[str, str] = Field({}, description="The name of each that failed, by its id.")
    excused: dict[str, str] = Field({}, description="By name, why a failure gets no repair.")


class Reopened(Event):
    type: Literal["reopened"] = "reopened"
