"""A change with the runs on both of its sides, which is all that findings and experiments look at."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.nearest import nearest_tests
from gitbeat.core.gate.crosswise.tests import Test, tests_of
from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.runs import Run

NEAR_FILES = 5


@dataclass(frozen=True)
class Comparison:
    gate: GateInput
    diff: Diff
    base: Run  # old checks on old code, for the tests that are worth comparing
    head: Run  # new checks on new code
    tests: list[Test]

    @classmethod
    def of(cls, gate: GateInput, diff: Diff, base: Run, head: Run) -> Self:
        return cls(gate, diff, base, head, tests_of(diff, base, head))

    @property
    def unread(self) -> dict[str, str]:
        """Return why each changed file of source could not be read. In a merge, the old side has conflict markers."""
        after = self.diff.after
        resolved = {path for path in after if not after[path].problem} if self.gate.parents else set()
        return {path: why for path, why in self.diff.unread.items() if path not in resolved}

    @cached_property
    def near(self) -> set[str]:
        """Return a few files of tests, which stand for all those that the changed support reaches."""
        reached = {test.path for test in self.tests if self.diff.leans_on_support(test.path)}
        ranked = [*nearest_tests(self.diff), *sorted(reached)] if len(reached) > NEAR_FILES else reached
        return set(list(dict.fromkeys(path for path in ranked if path in reached))[:NEAR_FILES])

    @property
    def by_test(self) -> bool:
        """Return whether both sides gave a result for each test."""
        return self.head.is_whole and self.base.is_whole

    @property
    def by_exit_code(self) -> bool:
        """Return whether the suite passed on the change, and told nothing more."""
        head = self.head
        return (
            bool(head.line) and head.ok and head.results is None and not (head.unreadable or head.ran_no_test)
        )
