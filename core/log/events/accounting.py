"""Ops, claims and spend."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from gitbeat.core.log.events.base import Event
from gitbeat.core.log.shapes import Debrief, Holder

OpOutcome = Literal["done", "failed", "abandoned"]


class OpStarted(Event):
    type: Literal["op_started"] = "op_started"
    op: str
    mode_of_work: Literal["query", "advisory", "task_execution", "mission_step"]
    intent: str
    task: str | None = None


class OpFinished(Event):
    type: Literal["op_finished"] = "op_finished"
    op: str
    outcome: OpOutcome
    task: str | None = None
    closed_by: Literal["orchestrator", "doctor_sweep"] = "orchestrator"
    evidence_ref: str | None = None
    debrief: Debrief | None = None


class Claimed(Event):
    """With the token of the current claim, it is a renewal."""

    type: Literal["claimed"] = "claimed"
    token: str
    holder: Holder
    expires: datetime


class Released(Event):
    type: Literal["released"] = "released"


class Beat(Event):
    type: Literal["beat"] = "beat"
    action: str
    seconds: float


class Spent(Event):
    """One run of a model."""

    type: Literal["spent"] = "spent"
    role: str
    model: str
    task: str | None = None
    usd: float | None = Field(
        None, description="Absent where the cost is unknown, as for a `command:` agent."
    )
    priced: bool = Field(True, description="False where the model was charged at the rate for unknown ones.")
    calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0


class Told(Event):
    type: Literal["told"] = "told"
    key: str
