"""What a test runner's file says about it."""

from collections.abc import Iterator


class TestRunner:
    command = ""  # a pattern that finds it in a shell line
    frames = ""  # and one for the stack frames of the runner and of libraries

    def failures(self, lines: list[str]) -> Iterator[list[str]]:
        """Each failure in its output, with the test's name first."""
        return iter(())

    def crashes(self, lines: list[str]) -> Iterator[list[str]]:
        """What is shown where no runner names a failure."""
        return iter(())

    def counts(self, lines: list[str]) -> Iterator[int]:
        """How many tests ran, for each summary in its output."""
        return iter(())
