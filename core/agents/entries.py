"""Attribution by structure: only a role's own words are an assistant turn, and all else is labelled."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby

from gitbeat.core.agents.conversation import Turn
from gitbeat.core.text import one_line


@dataclass(frozen=True)
class Entry:
    label: str | None  # None for the role's own words
    text: str

    def __str__(self) -> str:
        if self.label is None:
            return self.text
        # Only a label starts a line, so quoted text cannot pose as one.
        return f"{self.label}: " + "\n  | ".join(defuse(self.text).strip().splitlines())


def defuse(text: str) -> str:
    """Alter quoted text so that it cannot pose as a block of the model's answer."""
    return text.replace("<<<", "<< <")


def note_entries(notes: Mapping[str, str]) -> list[Entry]:
    return [Entry(f"repository's notes ({one_line(path)})", text) for path, text in notes.items()]


def as_turns(entries: Iterable[Entry]) -> list[Turn]:
    return [
        Turn("assistant" if own else "user", "\n".join(map(str, group)))
        for own, group in groupby(entries, key=lambda entry: entry.label is None)
    ]
