"""What every event carries."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import Field

from gitbeat.core.log.shapes import ORCHESTRATOR, Actor, Shape

# Raise it for anything that an older runner would misread: it then leaves the log alone.
FORMAT = 2

FixCause = Literal["release", "asked", "review", "ci", "conflict", "planner_review"]


class Event(Shape):
    v: int = FORMAT
    seq: int = 0  # set, with `at`, when the event is appended
    at: datetime = datetime.fromtimestamp(0, UTC)
    type: str
    actor: Actor = ORCHESTRATOR
    source: str | None = Field(None, description="The comment or other outside thing that this answers.")
    where: int | None = Field(None, description="The thread that the source is on.")
