"""Runs the repository's commands on any tree, and remembers runs by the tree's id."""

import contextlib
import hashlib
import json
import time
from dataclasses import fields, replace
from pathlib import Path

from gitbeat.core.errors import GitbeatError
from gitbeat.core.gate.output.reading import Run, as_run, complaints, with_results
from gitbeat.core.languages.runners import collect, instrument, make_lenient
from gitbeat.core.languages.runners.junit import read_junit
from gitbeat.core.languages.runners.results import Selection, TestResult
from gitbeat.core.text import one_line
from gitbeat.core.workspace.copying import make_folder
from gitbeat.core.workspace.debris import remove
from gitbeat.core.workspace.disk import write_whole
from gitbeat.core.workspace.preparation import is_installed_for, keep_builds, prepare
from gitbeat.core.workspace.shell import Shell


class CommandRunner:
    """A pass is kept on disk. A failure is kept only on request, so that installing a missing tool mends it."""

    def __init__(self, shell: Shell, commit: str, memory: str | None) -> None:
        """`memory` names whose runs are shared on disk."""
        self.shell, self._shells = shell, [shell]  # the last used comes last
        self._commit, self._memory = commit, memory
        self._runs: dict[Path, Run] = {}

    def run(
        self,
        tree: str,
        line: str,
        *,
        tests: bool = False,
        selection: Selection | None = None,
        attempt: int = 1,
        timeout: float | None = None,
        keep: bool = False,
        lenient: bool = False,
        with_services: bool = False,
    ) -> Run:
        """With `tests`, it asks for each test's result. Another `attempt` is another run.

        In a `lenient` run, failed tests do not stop the rest of the command.
        """
        file = self._file(tree, line, tests, selection, -attempt if lenient else attempt)
        if not (run := self._recall(file)):
            run = self._runs[file] = self._run(tree, line, tests, selection, timeout, lenient, with_services)
            # With no result for each test, a red run is of no use later.
            if run.ok or (
                keep
                and not run.step
                and run.finished
                and (run.passed or (attempt > 1 and run.failed) if tests else run.code == 1)
            ):
                self._store(file, run)
        return run

    def remembered(self, tree: str, line: str) -> Run | None:
        """An earlier run of the whole suite."""
        return self._recall(self._file(tree, line, True, None, 1))

    def remember(self, tree: str, run: Run) -> None:
        file = self._file(tree, run.line, True, None, 1)
        if self._runs.get(file) is not run or not file.exists():
            self._runs[file] = run
            self._store(file, run)

    def set_up(self, tree: str, shell: Shell | None = None) -> Run | None:
        """Every command starts from the tree itself, whatever the one before it wrote. Returns a failure, if any."""
        failure = prepare(shell or self.shell, self._commit, tree)
        return as_run(failure.line, failure) if failure else None

    def _shell_for(self, tree: str) -> Shell:
        """Where a change touches a manifest, old and new each keep a worktree, or each turn would copy an install."""
        shell = next((each for each in self._shells if is_installed_for(each, tree)), None)
        if not shell and len(self._shells) == 1 and self.shell.worktree.install and self.shell.commands.setup:
            self._shells.insert(0, replace(self.shell, worktree=self.shell.worktree.lender.take()))
        shell = shell or self._shells[0]
        self._shells.sort(key=lambda each: each is shell)
        return shell

    def _run(
        self,
        tree: str,
        line: str,
        tests: bool,
        selection: Selection | None,
        timeout: float | None,
        lenient: bool,
        with_services: bool,
    ) -> Run:
        shell = self._shell_for(tree)
        if failure := self.set_up(tree, shell):
            return failure
        started = time.monotonic()
        if tests:
            run = _test(shell, line, selection, timeout, lenient)
        else:
            ran = shell.run(line, timeout=timeout, with_services=with_services)
            root = shell.sandbox.mount(shell.worktree.area).inward(shell.worktree.path)
            run = replace(as_run(line, ran), complaints={} if ran.ok else complaints(root, ran.output))
        run = replace(run, seconds=time.monotonic() - started)
        if tests and run.finished:
            keep_builds(shell)
        return run

    def _file(self, tree: str, line: str, tests: bool, selection: Selection | None, attempt: int) -> Path:
        chosen = (
            None if selection is None else sorted((path, sorted(names)) for path, names in selection.items())
        )
        commands, sandbox = self.shell.commands, self.shell.sandbox
        key = (
            tree,
            line,
            tests,
            chosen,
            attempt,
            *(commands.setup, commands.build, commands.services, commands.test_report),
            sandbox.env.get("PATH"),
        )
        name = hashlib.sha256(repr(key).encode()).hexdigest()
        return self.shell.worktree.store.root / "runs" / (self._memory or "") / name

    def _recall(self, file: Path) -> Run | None:
        if file not in self._runs and self._memory:
            with contextlib.suppress(FileNotFoundError):  # it never ran, or has expired
                run = Run(**json.loads(file.read_bytes()))
                results = run.results and [
                    TestResult(path, tuple(names), row, end) for path, names, row, end in run.results
                ]
                self._runs[file] = replace(run, results=results)
        return self._runs.get(file)

    def _store(self, file: Path, run: Run) -> None:
        if not self._memory:
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        kept = {each.name: getattr(run, each.name) for each in fields(run) if each.name != "running"}
        write_whole(file, json.dumps(kept))


def _test(shell: Shell, line: str, selection: Selection | None, timeout: float | None, lenient: bool) -> Run:
    root, folder = shell.worktree.path, shell.worktree.area / "results"
    mount = shell.sandbox.mount(shell.worktree.area)
    for stale in (folder, *_reports(shell)):
        remove(stale)
    folder.mkdir()
    instrumented, env = instrument(line, folder, root, shell.sandbox.env, selection, mount)
    if lenient:
        make_lenient(folder)
    run = as_run(line, shell.run(instrumented, env=env, timeout=timeout, with_services=True))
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
