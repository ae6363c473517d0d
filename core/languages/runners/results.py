"""What a run says of each test."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

# An expected failure counts as skipped. "unloaded" is of a file that could not be imported or compiled.
Outcome = Literal["passed", "failed", "skipped", "unloaded"]
Names = tuple[str, ...]
# The tests to run, by their file. No names stands for the whole file. A runner may run more, and never fewer.
Selection = Mapping[str, Collection[Names]]


class TestResult(NamedTuple):
    path: str  # of its file, from the repository's root; empty where that is not known
    names: Names  # its groups and then its own name; none for a whole file
    row: str  # which row of its table, as the runner appends it to the name
    outcome: Outcome

    @property
    def function(self) -> tuple[str, Names]:
        """Return what the rows of one table share."""
        return self.path, self.names

    @property
    def key(self) -> tuple[str, Names, str]:
        """Return what tells one test from another, whatever its outcome."""
        return self.path, self.names, self.row

    @property
    def is_red(self) -> bool:
        return self.outcome in ("failed", "unloaded")

    @property
    def id(self) -> str:
        return "::".join(filter(None, (self.path, *self.names))) + self.row


@dataclass(frozen=True)
class Recording:
    results: list[TestResult]
    finished: bool  # every runner that started came to its end
    running: TestResult | None = None  # the test that had started and not ended, where the runner says so
    # The files that the tests loaded or read: from the repository's root, or absolute for those outside it.
    # None unless every runner of the command tells.
    loaded: frozenset[str] | None = None
