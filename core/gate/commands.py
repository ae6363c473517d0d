"""Runs the repository's commands on any tree, and remembers runs by the tree's id."""

import hashlib
import json
import re
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path

from gitbeat.core.errors import GitbeatError
from gitbeat.core.gate.output.excerpt import failure_excerpt
from gitbeat.core.languages.output import plain_lines
from gitbeat.core.languages.runners import collect, instrument, make_lenient, ran_no_test
from gitbeat.core.languages.runners.junit import read_junit
from gitbeat.core.languages.runners.results import Recording, Selection, TestResult
from gitbeat.core.log.shapes import CheckResult
from gitbeat.core.markdown import code
from gitbeat.core.text import one_line
from gitbeat.core.workspace.debris import remove
from gitbeat.core.workspace.sandbox import Ran
from gitbeat.core.workspace.shell import Shell

# A linter quotes the source around what it reports, and sums up. Neither is a complaint of its own.
_NO_COMPLAINT = re.compile(
    r"\s*(?:>? *\d* *[|\u2502]|Success|All checks|Found \d|\u2716 \d|\[\*\] \d|\d+ (?:errors?|files?|problems?)\b|$)"
)


@dataclass(frozen=True)
class Run:
    line: str
    code: int = 0
    ending: str = ""  # as the predicate of a sentence, unless it passed
    output: str = ""  # the part that tells why it failed
    seconds: float = 0
    cut_short: bool = False
    is_setup: bool = False  # `commands.setup` failed, and the command never ran
    ran_no_test: bool = False
    complaints: dict[str, int] = field(default_factory=dict)  # how often it printed each line, numbers aside
    results: list[TestResult] | None = None  # None where only the exit code is known
    finished: bool = True
    running: TestResult | None = None  # the test in which it was cut short
    unreadable: str = ""  # why its report could not be read

    @cached_property
    def failed(self) -> list[TestResult]:
        return [result for result in self.results or () if result.outcome in ("failed", "unloaded")]

    @cached_property
    def passed(self) -> list[TestResult]:
        return [result for result in self.results or () if result.outcome == "passed"]

    @property
    def ok(self) -> bool:
        return not self.ending

    @property
    def is_whole(self) -> bool:
        """It ran to its end, with a result for each test."""
        return self.results is not None and self.finished

    def result(self, check: str) -> CheckResult:
        return CheckResult(
            check="setup" if self.is_setup else check,
            outcome="passed" if self.ok else "failed",
            summary=f"{code(one_line(self.line))} {self.ending or 'passed'}",
            command=self.line,
            output=self.output,
        )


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
            run = replace(as_run(line, ran), complaints={} if ran.ok else _complaints(shell, ran.output))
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
        return _with_results(run, recording, lenient) if recording else run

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


def as_run(line: str, ran: Ran) -> Run:
    if ran.ok:
        return Run(line, ran_no_test=ran_no_test(ran.output))
    return Run(
        line,
        ran.code,
        ran.ending,
        failure_excerpt(ran.output),
        cut_short=bool(ran.cut_short),
        finished=not ran.cut_short,
    )


def _with_results(run: Run, recording: Recording, lenient: bool) -> Run:
    """An exit code of 0 is not believed against the runner's own account."""
    results = recording.results
    if run.ok and not lenient:  # the command may itself have run a failed test again
        passed = {each[:3] for each in results if each.outcome == "passed"}
        results = [each for each in results if each.outcome != "failed" or each[:3] not in passed]
    run = replace(
        run, results=results, finished=run.finished and recording.finished, running=recording.running
    )
    if run.ok and run.failed:
        return replace(run, ending=f"exited with 0, though {code(run.failed[0].id)} failed")
    if run.ok and not run.finished:
        return replace(run, ending="exited with 0 before its tests had ended")
    return replace(run, ran_no_test=not (run.passed or run.failed))


def _complaints(shell: Shell, output: str) -> dict[str, int]:
    lines = plain_lines(output.replace(f"{shell.worktree.path}/", ""))
    said = (re.sub(r"(?<![A-Za-z\d])\d+", "", each) for each in lines if not _NO_COMPLAINT.match(each))
    return Counter(" ".join(each.split()) for each in said)


def _reports(shell: Shell) -> list[Path]:
    root, pattern = shell.worktree.path, shell.commands.test_report
    found = root.glob(pattern) if pattern else ()
    # The tree's own links could lead anywhere.
    return sorted(
        path for path in found if path.parent.resolve().is_relative_to(root.resolve()) and not path.is_dir()
    )
