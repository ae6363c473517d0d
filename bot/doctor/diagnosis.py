"""What one check found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Diagnosis:
    """A `note` is something that gitbeat can work without."""

    outcome: Literal["ok", "note", "skipped", "FAILED"]
    check: str
    text: str
    fix: str = ""
    output: str = ""
