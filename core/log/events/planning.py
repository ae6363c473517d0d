"""Plans, and what the planner says."""

from typing import Literal

from pydantic import Field

from gitbeat.core.log.events.base import Event, FixCause
from gitbeat.core.log.shapes import ReviewNote
from gitbeat.core.plan.model import Plan, WorkPackage
from gitbeat.core.plan.outline import Elaboration, Outline


class Planned(Event):
    type: Literal["planned"] = "planned"
    plan: Plan
    plan_hash: str
    plan_base_commit: str
    seen: int = Field(description="The last event that its author could have read.")
    merged: bool = Field(False, description="Put together from an outline's assignments.")
    raised: dict[str, str] = Field({}, description="The packages that path rules make L2, and why.")
    needs_approval: str | None = Field(None, description="Why the repository's policy makes it wait.")
    needs_review: bool = Field(False, description="The policy has the planner review the finished branch.")


class Outlined(Event):
    type: Literal["outlined"] = "outlined"
    outline: Outline
    seen: int


class Elaborated(Event):
    """One leaf's result or, where it failed, a stub."""

    type: Literal["elaborated"] = "elaborated"
    assignment: str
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
    commit: str
    parent: str
    plan_hash: str


class Noted(Event):
    """Something that the orchestrator found, which changes no state."""

    type: Literal["noted"] = "noted"
    text: str


class Questioned(Event):
    type: Literal["questioned"] = "questioned"
    question: str
    seen: int


class Answered(Event):
    """From the orchestrator, it says why there is no answer."""

    type: Literal["answered"] = "answered"
    op: str
    text: str


class Rebound(Event):
    type: Literal["rebound"] = "rebound"
    task: str
    paths: dict[str, str] = {}
    guidance: str = ""


class Replanned(Event):
    type: Literal["replanned"] = "replanned"
    task: str
    how: Literal["approach", "takeover", "split", "none"]
    into: list[str] = Field([], description="The packages that a split changed or added.")


class FixAdded(Event):
    type: Literal["fix_added"] = "fix_added"
    package: WorkPackage
    cause: FixCause
    base: str
    requests: int = Field(0, description="How many of the waiting requests it takes.")
    notes: list[ReviewNote] = []
    merge: str | None = Field(None, description="The base's commit that it merges in.")


class ApprovalRequested(Event):
    type: Literal["approval_requested"] = "approval_requested"
    plan_hash: str
    reason: str
