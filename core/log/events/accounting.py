"""Ops, claims and spend."""

from typing import Literal

from pydantic import AwareDatetime, Field

from gitbeat.core.log.events.base import Event
from gitbeat.core.log.shapes import Debrief, Holder
from gitbeat.core.log.values import Amount, Count, Name

OpOutcome = Literal["done", "failed", "abandoned"]


class OpStarted(Event):
    type: Literal["op_started"] = "op_started"
    op: str
    mode_of_work: Literal["query", "advisory", "task_execution", "mission_step"]
    intent: str
    task: Name | None = None


class OpFinished(Event):
    type: Literal["op_finished"] = "op_finished"
    op: str
    outcome: OpOutcome
    task: Name | None = None
    closed_by: Literal["orchestrator", "doctor_sweep"] = "orchestrator"
    evidence_ref: str | None = None
    debrief: Debrief | None = None


class Claimed(Event):
    """A runner took the item or, with the token of the current claim, renewed it."""

    type: Literal["claimed"] = "claimed"
    token: str
    holder: Holder
    expires: AwareDatetime


class Released(Event):
    type: Literal["released"] = "released"


class Beat(Event):
    type: Literal["beat"] = "beat"
    action: str
    seconds: Amount


class Spent(Event):
    """One run of a model."""

    type: Literal["spent"] = "spent"
    role: str
    model: str
    task: Name | None = None
    usd: Amount | None = Field(
        None, description="Absent where the cost is unknown, as for a `command:` agent."
    )
    priced: bool = Field(True, description="False where the model was charged at the rate for unknown ones.")
    calls: Count = 0
    input_tokens: Count = 0
    cached_tokens: Count = 0
    output_tokens: Count = 0


class Told(Event):
    type: Literal["told"] = "told"
    key: str
