"""What every event carries."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import AwareDatetime, Field

from gitbeat.core.log.shapes import ORCHESTRATOR, Actor
from gitbeat.core.log.values import Count, Number
from gitbeat.core.shape import Shape

# Raise it for anything that an older runner would misread: it then leaves the log alone.
FORMAT = 3

FixCause = Literal["release", "asked", "review", "ci", "conflict", "planner_review", "suggestion", "backport"]


class Event(Shape):
    v: int = FORMAT
    seq: Count = 0  # set, with `at`, when the event is appended
    at: AwareDatetime = datetime.fromtimestamp(0, UTC)
    type: str
    actor: Actor = ORCHESTRATOR
    source: str | None = Field(None, description="The comment or other outside thing that this answers.")
    where: Number | None = Field(None, description="The thread that the source is on.")
    mention: str | None = Field(None, description="The op of the mention that turned out to ask for this.")
