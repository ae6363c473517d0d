"""The repository's suite, run on the trees that a change's code and checks make."""

import math
from dataclasses import dataclass
from functools import cached_property

from gitbeat.core.gate.commands import CommandRunner
from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.index import Index, selecting
from gitbeat.core.gate.output.reading import Run
from gitbeat.core.languages.runners.results import Selection

# A crossed tree may hang. It gets this many times what the change's own tree took, and some seconds to spare.
PATIENCE, SPARE_SECONDS = 4, 10


@dataclass
class Suite:
    commands: CommandRunner
    diff: Diff
    line: str | None
    whole: bool = True  # or else only the files of tests that changed
    is_red: bool = False  # the `test` check has found that `head` fails, and the base does not explain it

    @cached_property
    def selection(self) -> Selection | None:
        return None if self.whole or self.diff.is_shared else dict.fromkeys(self.diff.suites, ())

    @property
    def runs(self) -> bool:
        return bool(self.line) and self.selection != {}

    @cached_property
    def head(self) -> Run:
        """New checks on new code."""
        return self._run(self.diff.tree) if self.runs else Run("")

    @cached_property
    def base(self) -> Run:
        """Old checks on old code."""
        return self.baseline(self.diff.base) if self.runs else Run("")

    def baseline(self, tree: str) -> Run:
        return self._run(tree, keep=True)

    def _run(self, tree: str, *, keep: bool = False) -> Run:
        assert self.line
        whole = self.commands.remembered(tree, self.line)
        return whole or self.commands.run(tree, self.line, tests=True, selection=self.selection, keep=keep)

    def crossed(
        self, tree: str, selection: Selection | None, attempt: int = 1, at_most: float = math.inf
    ) -> Run:
        assert self.line
        timeout = min(
            at_most, self.commands.shell.commands.timeout, round(SPARE_SECONDS + PATIENCE * self.head.seconds)
        )
        chosen = (
            selection if self.head.results is not None else None
        )  # with no results, nothing can be selected
        return self.commands.run(
            tree, self.line, tests=True, selection=chosen, attempt=attempt, timeout=timeout
        )

    @property
    def by_test(self) -> bool:
        """Whether both sides gave a result for each test."""
        return self.head.is_whole and self.base.is_whole

    def covers(self, path: str) -> bool:
        return self.selection is None or path in self.selection

    @cached_property
    def before(self) -> Index:
        return Index(self.diff.old_cases, self.base.results)

    @cached_property
    def after(self) -> Index:
        return Index(self.diff.new_cases, self.head.results)

    @cached_property
    def touched(self) -> Selection | None:
        """The tests that the change added or edited, or may have by editing what they use."""
        diff = self.diff
        if diff.support or not self.by_test:
            return None
        same = {new for old, new in diff.pairs if new and new.body == old.body}
        known = {result.key for result in self.base.passed}
        results = [
            result for case in diff.new_cases if case not in same for result in self.after.results(case)
        ]
        # A new row, a new fixture's test, or one that was red.
        results += [
            each for each in self.head.passed if each.key not in known and self.after.case(each) not in same
        ]
        results += [each for each in self.head.passed if each.path in diff.reframed]
        red = {result.key for result in self.base.failed}
        results += [each for each in self.head.passed if each.key in red or (each.path, (), "") in red]
        return selecting(result for result in results if self.covers(result.path) or not result.path)
