"""What a test runner's file says about it."""

from collections.abc import Iterator
from pathlib import Path

from gitbeat.core.languages.runners.injection import Injection
from gitbeat.core.languages.runners.records import Record


class TestRunner:
    command = ""  # a pattern that finds it in a shell line
    frames = ""  # and one for the stack frames of the runner and of libraries
    log = ""  # the suffix of the files that `records` reads, where no reporter can run inside it

    def inject(self, into: Injection) -> None:
        """Have the runner record each test, if the command turns out to run it."""

    def records(self, lines: Iterator[str], root: Path) -> Iterator[Record]:
        """Yield what a reporter would have written, from the log of one run."""
        return iter(())

    def failures(self, lines: list[str]) -> Iterator[list[str]]:
        """Yield each failure in its output, with the test's name first."""
        return iter(())

    def crashes(self, lines: list[str]) -> Iterator[list[str]]:
        """Yield what to show where no runner names a failure."""
        return iter(())

    def counts(self, lines: list[str]) -> Iterator[int]:
        """Yield how many tests ran, for each summary in its output."""
        return iter(())
