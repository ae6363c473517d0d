"""Runs the repository's commands on any tree."""

import contextlib
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace

from gitbeat.core.errors import Cancelled
from gitbeat.core.gate.clock import Clock
from gitbeat.core.gate.memory import Memory
from gitbeat.core.gate.one_run import Asked, frozen, is_recording, run_command, run_tests
from gitbeat.core.gate.runs import Run, as_run, joined
from gitbeat.core.languages.runners.records import open_regular
from gitbeat.core.languages.runners.results import Selection
from gitbeat.core.languages.source import MAX_BYTES
from gitbeat.core.workspace.preparation import is_installed_for, keep_builds, prepare
from gitbeat.core.workspace.sandbox import Ran
from gitbeat.core.workspace.shell import Shell
from gitbeat.core.workspace.worktree import Worktree

_LATE = "The time that `quick_seconds` allows ran out."
_CUT_OFF = Run("", 1, "was cut off", cut_short=True, finished=False, unreadable=_LATE)


class CommandRunner:
    """It serves one judgement, and makes no run twice unless it is asked for another attempt."""

    def __init__(self, shell: Shell, commit: str, item: str | None = None) -> None:
        """Within a work `item`, a pass of the very same tree may be reused."""
        self.shell, self._shells = shell, [shell]  # the last used comes last
        self._commit, self._item = commit, item
        self._runs: dict[Asked, Run] = {}
        self.clock = Clock()
        self.is_closing = False  # Once this is set, the run under way is the last.

    def run(self, tree: str, line: str, *, with_services: bool = False, reuse: bool = False) -> Run:
        mode = "command with services" if with_services else "command"
        return self._answer(Asked(tree, line, mode), reuse)

    def test(
        self,
        tree: str,
        line: str,
        selection: Selection | None = None,
        *,
        attempt: int = 1,
        timeout: float | None = None,
        lenient: bool = False,
        reuse: bool = False,
    ) -> Run:
        """Ask for each test's result. In a `lenient` run, failed tests do not stop the rest of the command."""
        mode = "lenient tests" if lenient else "tests"
        return self._answer(Asked(tree, line, mode, frozen(selection), attempt), reuse, timeout)

    def try_out(self, tree: str, line: str, timeout: float) -> Ran:
        """Run a line for what it prints. Nothing of it is remembered."""
        shell = self._shell_for(tree)
        return prepare(shell, self._commit, tree) or shell.run(line, timeout=timeout, with_services=True)

    def edited_since(self, tree: str) -> list[str]:
        """Return the files of `tree` that the last command, which ran on it, changed or deleted."""
        worktree = self._shells[-1].worktree
        changes = worktree.store.changes(tree, worktree.snapshot())
        return [each.old_path for each in changes if each.old_path in worktree.store.listing(tree).entries]

    def including(self, tree: str, line: str, selection: Selection | None) -> Run | None:
        """Return a first attempt, made just now, that ran at least these tests."""
        for asked, run in self._first_attempts(tree, line):
            if asked.selection is None or (selection is not None and not asked.lacks(selection)):
                return run
        return None

    def complete(self, tree: str, line: str, selection: Selection | None) -> Run:
        """Return a first attempt at these tests, and run only the files that no earlier one has covered."""
        if run := self.including(tree, line, selection):
            return run
        for asked, earlier in self._first_attempts(tree, line):
            if selection and earlier.is_whole and (rest := asked.lacks(selection)) != selection:
                return joined(earlier, self.test(tree, line, rest))
        return self.test(tree, line, selection)

    def listing(self, tree: str, line: str) -> Run | None:
        """Return an earlier run or listing of the whole suite, which says only where to look."""
        return Memory(self.shell, "listings").recall(tree, line)

    def list_tests(self, tree: str, line: str, selection: Selection | None = None) -> Run:
        """Have the runner load its tests and run none. One that cannot do so runs them, and that run is kept."""
        asked = Asked(tree, line, "listed tests", frozen(selection))
        run = self._run(asked, None)
        if not run.is_a_listing:
            return self._keep(asked._replace(mode="tests"), run)
        listed = [each if each.is_red else each._replace(outcome="passed") for each in run.results or ()]
        run = replace(run, results=None if run.results is None else listed, loaded=None)
        if run.is_whole and selection is None:
            Memory(self.shell, "listings").keep(run, tree, line)
        return run

    def read_files(self, tree: str, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Read files as a run on `tree` finds them, whether they are tracked or not."""
        shell = self._shell_for(tree)
        self.set_up(tree, shell)
        for path in paths:
            with contextlib.suppress(OSError, ValueError), open_regular(shell.worktree.path / path) as file:
                yield path, file.read(MAX_BYTES)

    @property
    def unfetched(self) -> dict[str, str]:
        """Return why each submodule that was left empty could not be fetched."""
        return {path: why for shell in self._shells for path, why in shell.worktree.unfetched.items()}

    def set_up(self, tree: str, shell: Shell | None = None) -> Run | None:
        """Make the worktree hold `tree`, whatever the last command wrote. Return a failure, if any."""
        failure = prepare(shell or self.shell, self._commit, tree)
        return as_run(failure.line, failure) if failure else None

    @property
    def knows_the_runner(self) -> bool:
        """Return whether a runner is seen at work that can list and select its tests. Any thread may ask."""
        return any(map(is_recording, [self.shell, *self._shells]))

    def fork(self, worktree: Worktree, cancel: threading.Event) -> "CommandRunner":
        """Return a runner for another thread. It has as much time left as this one, and announces nothing."""
        shell = replace(self.shell, worktree=worktree, cancel=cancel, doing=lambda what: None)
        other = CommandRunner(shell, self._commit)
        other.clock.start(self.clock.left)
        return other

    def take_over(self, other: "CommandRunner") -> None:
        """Keep the worktrees and the runs of a fork that has ended.

        A failure is believed only if it repeats, and that repeat is made again, with nothing running beside it.
        """
        for asked, run in other._runs.items():
            if not (run.cut_short or run.step) and (asked.attempt == 1 or run.ok):
                self._runs.setdefault(asked, run)
        self._shells[:0] = [replace(self.shell, worktree=each.worktree) for each in other._shells]

    def _first_attempts(self, tree: str, line: str) -> Iterator[tuple[Asked, Run]]:
        for asked, run in self._runs.items():
            is_alike = asked._replace(selection=None) == Asked(tree, line, "tests")
            if is_alike and run.finished and not run.is_reused:
                yield asked, run

    def _shell_for(self, tree: str) -> Shell:
        """Return the shell for a tree. If a manifest changed, each side keeps a worktree with its install."""
        shell = next((each for each in reversed(self._shells) if is_installed_for(each, tree)), None)
        if not shell and len(self._shells) == 1 and self.shell.worktree.install and self.shell.commands.setup:
            self._shells.insert(0, replace(self.shell, worktree=self.shell.worktree.lender.take()))
        shell = shell or self._shells[0]
        self._shells.sort(key=lambda each: each is shell)
        return shell

    def _answer(self, asked: Asked, reuse: bool, timeout: float | None = None) -> Run:
        passes = Memory(self.shell, f"passes/{self._item}") if reuse and self._item else None
        run = self._runs.get(asked) or (passes and passes.recall(asked))
        if not run or (run.is_reused and not reuse):
            run = self._run(asked, timeout)
            if passes and run.ok:
                passes.keep(replace(run, is_reused=True), asked)
        return self._keep(asked, run)

    def _keep(self, asked: Asked, run: Run) -> Run:
        is_the_suite = asked == Asked(asked.tree, asked.line, "tests") and run.is_whole
        if is_the_suite and asked not in self._runs and not run.is_reused:
            Memory(self.shell, "listings").keep(replace(run, loaded=None), asked.tree, asked.line)
        self._runs[asked] = run
        return run

    def _run(self, asked: Asked, timeout: float | None) -> Run:
        if self.is_closing:
            raise Cancelled
        shell, late = self._shell_for(asked.tree), replace(_CUT_OFF, line=asked.line)
        if self.clock.is_up:
            self.clock.has_cut = True
            return late
        # Only an install stops the clock, and not a checkout or a build.
        with contextlib.nullcontext() if is_installed_for(shell, asked.tree) else self.clock.paused():
            if failure := self.set_up(asked.tree, shell):
                return failure
        is_pressed = self.clock.left < (timeout or shell.commands.timeout)
        limit = max(self.clock.left, 0.01) if is_pressed else timeout
        started, is_test = time.monotonic(), asked.mode.endswith("tests")
        run = run_tests(shell, asked, limit) if is_test else run_command(shell, asked, limit)
        run = replace(run, seconds=time.monotonic() - started)
        if run.cut_short and self.clock.is_up:
            self.clock.has_cut = True
            return replace(late, results=run.results)
        if run.cut_short and not timeout and run.seconds >= shell.commands.timeout:
            return replace(run, ending=f"{run.ending}, the limit that `commands.timeout` sets")
        if is_test and run.finished:
            keep_builds(shell)
        return run
