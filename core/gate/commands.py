"""Runs the repository's commands on any tree."""

import contextlib
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gitbeat.core.errors import GitbeatError
from gitbeat.core.gate.clock import Clock
from gitbeat.core.gate.memory import Memory
from gitbeat.core.gate.runs import Run, as_run, complaints, with_results
from gitbeat.core.languages.runners import (
    ask_for_a_listing,
    collect,
    gave_a_listing,
    instrument,
    make_lenient,
    recorded_bytes,
)
from gitbeat.core.languages.runners.junit import read_junit
from gitbeat.core.languages.runners.records import open_regular
from gitbeat.core.languages.runners.results import Names, Selection
from gitbeat.core.languages.source import MAX_BYTES
from gitbeat.core.text import one_line
from gitbeat.core.workspace.cleanup import remove
from gitbeat.core.workspace.copying import make_folder
from gitbeat.core.workspace.preparation import is_installed_for, keep_builds, prepare
from gitbeat.core.workspace.sandbox import Ran
from gitbeat.core.workspace.shell import Shell

_LATE = "The time that `quick_seconds` allows ran out."
_CUT_OFF = Run("", 1, "was cut off", cut_short=True, finished=False, unreadable=_LATE)


class _Asked(NamedTuple):
    """What tells one run from another."""

    tree: str
    line: str
    mode: str  # "command", "command with services", "tests", "lenient tests" or "listed tests"
    selection: tuple[tuple[str, tuple[Names, ...]], ...] | None = None
    attempt: int = 1


class CommandRunner:
    """It serves one judgement, and makes no run twice unless it is asked for another attempt."""

    def __init__(self, shell: Shell, commit: str, item: str | None = None) -> None:
        """Within a work `item`, a pass of the very same tree may be reused."""
        self.shell, self._shells = shell, [shell]  # the last used comes last
        self._commit, self._item = commit, item
        self._runs: dict[_Asked, Run] = {}
        self.clock = Clock()

    def run(self, tree: str, line: str, *, with_services: bool = False, reuse: bool = False) -> Run:
        mode = "command with services" if with_services else "command"
        return self._answer(_Asked(tree, line, mode), reuse)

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
        chosen = None
        if selection is not None:
            chosen = tuple(sorted((path, tuple(sorted(names))) for path, names in selection.items()))
        mode = "lenient tests" if lenient else "tests"
        return self._answer(_Asked(tree, line, mode, chosen, attempt), reuse, timeout)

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
        for asked, run in self._runs.items():
            is_alike = asked._replace(selection=None) == _Asked(tree, line, "tests")
            if is_alike and run.finished and not run.is_reused and _includes(asked, selection):
                return run
        return None

    def listing(self, tree: str, line: str) -> Run | None:
        """Return an earlier run or listing of the whole suite, which says only where to look."""
        return Memory(self.shell, "listings").recall(tree, line)

    def list_tests(self, tree: str, line: str) -> Run:
        """Have the runner load its tests and run none. One that cannot do so runs them, and that run is kept."""
        asked = _Asked(tree, line, "listed tests")
        run = self._run(asked, None)
        if not run.is_a_listing:
            return self._keep(asked._replace(mode="tests"), run)
        listed = [each if each.is_red else each._replace(outcome="passed") for each in run.results or ()]
        run = replace(run, results=None if run.results is None else listed, loaded=None)
        if run.is_whole:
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

    def _shell_for(self, tree: str) -> Shell:
        """Return the shell for a tree. If a manifest changed, each side keeps a worktree with its install."""
        shell = next((each for each in self._shells if is_installed_for(each, tree)), None)
        if not shell and len(self._shells) == 1 and self.shell.worktree.install and self.shell.commands.setup:
            self._shells.insert(0, replace(self.shell, worktree=self.shell.worktree.lender.take()))
        shell = shell or self._shells[0]
        self._shells.sort(key=lambda each: each is shell)
        return shell

    def _answer(self, asked: _Asked, reuse: bool, timeout: float | None = None) -> Run:
        passes = Memory(self.shell, f"passes/{self._item}") if reuse and self._item else None
        run = self._runs.get(asked) or (passes and passes.recall(asked))
        if not run or (run.is_reused and not reuse):
            run = self._run(asked, timeout)
            if passes and run.ok:
                passes.keep(replace(run, is_reused=True), asked)
        return self._keep(asked, run)

    def _keep(self, asked: _Asked, run: Run) -> Run:
        is_the_suite = asked == _Asked(asked.tree, asked.line, "tests") and run.is_whole
        if is_the_suite and asked not in self._runs and not run.is_reused:
            Memory(self.shell, "listings").keep(replace(run, loaded=None), asked.tree, asked.line)
        self._runs[asked] = run
        return run

    def _run(self, asked: _Asked, timeout: float | None) -> Run:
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
        run = _test(shell, asked, limit) if is_test else _command(shell, asked, limit)
        run = replace(run, seconds=time.monotonic() - started)
        if run.cut_short and self.clock.is_up:
            self.clock.has_cut = True
            return replace(late, results=run.results)
        if run.cut_short and not timeout and run.seconds >= shell.commands.timeout:
            return replace(run, ending=f"{run.ending}, the limit that `commands.timeout` sets")
        if is_test and run.finished:
            keep_builds(shell)
        return run


def _includes(asked: _Asked, selection: Selection | None) -> bool:
    if asked.selection is None or selection is None:
        return asked.selection is None
    ran = dict(asked.selection)
    return all(
        path in ran and (not ran[path] or (names and set(names) <= set(ran[path])))
        for path, names in selection.items()
    )


def _command(shell: Shell, asked: _Asked, timeout: float | None) -> Run:
    ran = shell.run(asked.line, timeout=timeout, with_services=asked.mode == "command with services")
    root = shell.sandbox.mount(shell.worktree.area).inward(shell.worktree.path)
    return replace(as_run(asked.line, ran), complaints={} if ran.ok else complaints(root, ran.output))


def _test(shell: Shell, asked: _Asked, timeout: float | None) -> Run:
    line, lenient = asked.line, asked.mode == "lenient tests"
    selection = None if asked.selection is None else dict(asked.selection)
    root, folder = shell.worktree.path, shell.worktree.area / "results"
    mount = shell.sandbox.mount(shell.worktree.area)
    for stale in (folder, *_reports(shell)):
        remove(stale)
    folder.mkdir()
    instrumented, env = instrument(line, folder, root, shell.sandbox.env, selection, mount)
    # Runs that are compared get the same order of Python's sets, and a repeat gets another.
    env["PYTHONHASHSEED"] = str(asked.attempt)
    if lenient:
        make_lenient(folder)
    if asked.mode == "listed tests":
        ask_for_a_listing(folder)
    # The default limit is there to end a hang, and not a long suite.
    is_patient = not timeout and "timeout" not in shell.commands.model_fields_set
    progress = partial(recorded_bytes, folder) if is_patient else None
    ran = shell.run(instrumented, env=env, timeout=timeout, with_services=True, progress=progress)
    run = as_run(line, replace(ran, output=ran.output.replace(f"{mount.inward(root)}/", "")))
    run = replace(run, is_a_listing=gave_a_listing(folder))
    if run.step:
        return run
    try:
        reports = _reports(shell)  # a criterion's own command need not write one
        is_due = reports or (shell.commands.test_report and line == shell.commands.test)
        make_folder(folder)
        recording = read_junit(reports, root, mount) if is_due else collect(folder, root, mount)
    except GitbeatError as error:
        return replace(run, unreadable=one_line(str(error)))
    finally:
        remove(folder)
    return with_results(run, recording, lenient) if recording else run


def _reports(shell: Shell) -> list[Path]:
    root, pattern = shell.worktree.path, shell.commands.test_report
    found = root.glob(pattern) if pattern else ()
    # The tree's own links could lead anywhere.
    return sorted(
        path for path in found if path.parent.resolve().is_relative_to(root.resolve()) and not path.is_dir()
    )
