"""Runs the repository's commands on any tree, and remembers runs by the tree's id."""

import hashlib
import json
import tempfile
import time
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path

from gitbeat.core.errors import GitbeatError
from gitbeat.core.gate.output.reading import Run, as_run, complaints, with_results
from gitbeat.core.languages.runners import collect, instrument, make_lenient
from gitbeat.core.languages.runners.junit import read_junit
from gitbeat.core.languages.runners.results import Selection, TestResult
from gitbeat.core.text import one_line
from gitbeat.core.workspace.debris import remove
from gitbeat.core.workspace.shell import Shell


class Commands:
    """A pass is kept on disk. A failure is kept only on request, so that installing a missing tool mends it."""

    def __init__(self, shell: Shell, commit: str) -> None:
        self.shell = shell
        self._commit = commit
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
    ) -> Run:
        """With `tests`, it asks for each test's result. Another `attempt` is another run.

        In a `lenient` run, failed tests do not stop the rest of the command.
        """
        file = self._file(tree, line, tests, selection, -attempt if lenient else attempt)
        if not (run := self._recall(file)):
            run = self._runs[file] = self._run(tree, line, tests, selection, timeout, lenient)
            # With no result for each test, a red run is of no use later.
            if run.ok or (
                keep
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
        shell = shell or self.shell
        if ran := shell.prepare(self._commit, tree):
            if not ran.ok:
                return replace(as_run(shell.commands.setup or "", ran), is_setup=True)
            shell.worktree.reset(self._commit, tree)
        return None

    @cached_property
    def _shells(self) -> list[Shell]:
        """The last used comes last."""
        return [replace(self.shell, worktree=self.shell.worktree.spare()), self.shell]

    def _shell_for(self, tree: str) -> Shell:
        """Where a change touches a manifest, old and new each keep a worktree, or setup would run at every turn."""
        if not (self.shell.commands.setup and self.shell.worktree.set_up_for):
            return self.shell
        wanted = self.shell.fingerprint(tree)
        shell = next((each for each in self._shells if each.worktree.set_up_for == wanted), self._shells[0])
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
    ) -> Run:
        shell = self._shell_for(tree)
        if failure := self.set_up(tree, shell):
            return failure
        started = time.monotonic()
        if tests:
            run = self._test(shell, line, selection, timeout, lenient)
        else:
            ran = shell.run(line, timeout=timeout)
            run = replace(
                as_run(line, ran), complaints={} if ran.ok else complaints(shell.worktree.path, ran.output)
            )
        return replace(run, seconds=time.monotonic() - started)

    def _test(
        self, shell: Shell, line: str, selection: Selection | None, timeout: float | None, lenient: bool
    ) -> Run:
        root = shell.worktree.path
        shell.cache.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix="results-", dir=shell.cache))
        try:
            for stale in _reports(shell):
                remove(stale)
            instrumented, env = instrument(line, folder, root, shell.sandbox.env, selection)
            if lenient:
                make_lenient(folder)
            run = as_run(line, shell.run(instrumented, env=env, timeout=timeout))
            try:
                reports = _reports(shell)  # a criterion's own command need not write one
                is_due = reports or (shell.commands.test_report and line == shell.commands.test)
                recording = read_junit(reports, root) if is_due else collect(folder, root)
            except GitbeatError as error:
                return replace(run, unreadable=one_line(str(error)))
        finally:
            remove(folder)
        return with_results(run, recording, lenient) if recording else run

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
            commands.setup,
            commands.test_report,
            sandbox.env.get("PATH"),
        )
        return (
            self.shell.worktree.store.root
            / "runs"
            / self.shell.cache.name
            / hashlib.sha256(repr(key).encode()).hexdigest()
        )

    def _recall(self, file: Path) -> Run | None:
        if file not in self._runs and file.exists():
            run = Run(**json.loads(file.read_bytes()))
            results = run.results and [
                TestResult(path, tuple(names), row, end) for path, names, row, end in run.results
            ]
            self._runs[file] = replace(run, results=results)
        return self._runs.get(file)

    def _store(self, file: Path, run: Run) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
            draft.write(
                json.dumps(
                    {each.name: getattr(run, each.name) for each in fields(run) if each.name != "running"}
                )
            )
        Path(draft.name).replace(file)


def _reports(shell: Shell) -> list[Path]:
    root, pattern = shell.worktree.path, shell.commands.test_report
    found = root.glob(pattern) if pattern else ()
    # The tree's own links could lead anywhere.
    return sorted(
        path for path in found if path.parent.resolve().is_relative_to(root.resolve()) and not path.is_dir()
    )
