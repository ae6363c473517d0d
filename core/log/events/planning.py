"""Plans, and what the planner says."""

from typing import Literal

from pydantic import Field

from gitbeat.core.log.events.base import Event, FixCause
from gitbeat.core.log.shapes import CherryPick, ReviewNote
from gitbeat.core.log.values import Count, FilePath, Name
from gitbeat.core.plan.model import Plan, WorkPackage
from gitbeat.core.plan.outline import Elaboration, Outline
from gitbeat.core.shape import ObjectId
from gitbeat.core.verdict import Finding


class Planned(Event):
    type: Literal["planned"] = "planned"
    plan: Plan
    plan_hash: str
    plan_base_commit: ObjectId
    seen: Count = Field(description="The last event that its author could have read.")
    merged: bool = Field(False, description="Put together from an outline's assignments.")
    amends: bool = Field(False, description="The planner changed it because of an attempt, unasked.")
    raised: dict[str, str] = Field({}, description="The packages that path rules make L2, and why.")
    needs_approval: str | None = Field(None, description="Why the repository's policy makes it wait.")
    needs_review: bool = Field(False, description="The policy has the planner review the finished branch.")
    for_branch: bool = Field(False, description="It is to be committed to the work branch.")


class PlanKept(Event):
    """A reply to the plan that waits asked for no change."""

    type: Literal["plan_kept"] = "plan_kept"
    plan_hash: str
    seen: int = Field(0, description="The last event that the planner read, if it was asked.")
    text: str = ""


class Outlined(Event):
    type: Literal["outlined"] = "outlined"
    outline: Outline
    seen: Count


class Elaborated(Event):
    """One leaf's result or, where it failed, a stub."""

    type: Literal["elaborated"] = "elaborated"
    assignment: Name
    status: Literal["elaborated", "elaboration_failed"]
    result: Elaboration | None = None
    reason: str = ""


class PhaseCompleted(Event):
    type: Literal["phase_completed"] = "phase_completed"
    phase: str
    assignments: int
    failures: int


class PlanCommitted(Event):
    type: Literal["plan_committed"] = "plan_committed"
    commit: ObjectId
    parent: ObjectId
    plan_hash: str


class PlanWithheld(Event):
    """The plan's commit fails its gate, so the plan stays in the log alone."""

    type: Literal["plan_withheld"] = "plan_withheld"
    failure: str


class Noted(Event):
    """Something that the orchestrator found, which changes no state."""

    type: Literal["noted"] = "noted"
    text: str
    warns: bool = Field(False, description="A person should see it, and not only find it in the history.")


class Questioned(Event):
    type: Literal["questioned"] = "questioned"
    question: str
    seen: Count
    task: Name | None = Field(None, description="The package whose attempt raised it.")


class Answered(Event):
    """An answer, or why the repair that `op` names is dropped. From the orchestrator, it says why there is none."""

    type: Literal["answered"] = "answered"
    op: str
    text: str
    asks_back: bool = Field(False, description="It is a question about an unclear mention.")


class Rebound(Event):
    type: Literal["rebound"] = "rebound"
    task: Name
    paths: dict[FilePath, FilePath] = {}
    guidance: str = ""
    start_clean: bool = False


class Amended(Event):
    """The planner's answer to an attempt that was blocked or left its scope. A plan comes before it, as `planned`."""

    type: Literal["amended"] = "amended"
    task: Name
    how: Literal["guidance", "plan", "repair", "none"]
    seen: Count
    into: list[str] = Field([], description="The packages that it changed or added.")
    package: WorkPackage | None = Field(
        None, description="A repair's new form, since no plan holds a repair."
    )
    needs_approval: str | None = Field(None, description="Why that new form waits for a person.")


class Learned(Event):
    """A line for OPS.md, in a model's words. Only a person adds it."""

    type: Literal["learned"] = "learned"
    text: str


class Replanned(Event):
    type: Literal["replanned"] = "replanned"
    task: Name
    how: Literal["approach", "takeover", "split", "none"]
    into: list[str] = Field([], description="The packages that a split changed or added.")


class FixAdded(Event):
    type: Literal["fix_added"] = "fix_added"
    package: WorkPackage
    cause: FixCause
    base: ObjectId
    requests: Count = Field(0, description="How many of the waiting requests it takes.")
    notes: list[ReviewNote] = []
    merge: ObjectId | None = Field(None, description="The base's commit that it merges in.")
    findings: list[Finding] = Field([], description="Those of the planner's review whose tests must pass.")
    pick: CherryPick | None = None
    needs_approval: str | None = Field(None, description="Why it waits for a person.")

    @property
    def task(self) -> str:
        return self.package.id


class ApprovalRequested(Event):
    type: Literal["approval_requested"] = "approval_requested"
    plan_hash: str
    reason: str
