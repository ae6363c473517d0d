"""Runs the reviewer's files of tests on the old and on the new code, in the gate's worktree."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename
from typing import Literal

from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.runs import Run
from gitbeat.core.gate.suite import roles_from
from gitbeat.core.languages import is_code
from gitbeat.core.languages.runners.results import TestResult
from gitbeat.core.project.roles import Roles
from gitbeat.core.workspace.limits import KEPT_BYTES

# A run gets these seconds, and as many more as the whole suite took, which bounds what its runner needs to start.
SECONDS, MOST_SECONDS = 20, 120

Side = Literal["old", "new"]
State = Literal["passed", "failed", "hung", "skipped", "unloaded", "absent", "flooded", "edits", "unknown"]
# Each reads on from "the test".
WORDS: dict[State, str] = {
    "passed": "passes",
    "failed": "fails",
    "hung": "does not end",
    "skipped": "is skipped",
    "unloaded": "does not load",
    "absent": "is not collected by the test command",
    "flooded": "floods its output",
    "edits": "edits the code",
    "unknown": "gives no result",
}


@dataclass(frozen=True)
class Result:
    """What became of one file of tests."""

    state: State
    run: Run
    failed: tuple[TestResult, ...] = ()

    @property
    def is_failure(self) -> bool:
        return self.state in ("failed", "hung")


class Sides:
    def __init__(self, gate: GateInput) -> None:
        self.gate = gate
        self._line = gate.config.commands.test or ""

    @cached_property
    def roles(self) -> Roles:
        return roles_from(self.gate, self._suite)

    @cached_property
    def source_names(self) -> set[str]:
        """Return the names of the files of code, told by their paths alone, since there may be very many."""
        files = self.gate.store.files(self.gate.tree)
        changed = (each.path for each in self.gate.store.changes(self.gate.base, self.gate.tree))
        return set(map(basename, (*filter(is_code, files), *filter(self.roles.is_source, changed))))

    @cached_property
    def seconds(self) -> int:
        wanted = SECONDS + round(self._suite.seconds if self._suite else MOST_SECONDS)
        return min(wanted, MOST_SECONDS, self.gate.config.commands.timeout)

    def tree(self, side: Side, files: Mapping[str, str]) -> str:
        contents = {path: source.encode(errors="replace") for path, source in files.items()}
        return self.gate.store.with_files(self.gate.base_tree if side == "old" else self.gate.tree, contents)

    def run(self, side: Side, files: Mapping[str, str], attempt: int) -> dict[str, Result]:
        """Run the files together. Those that another may have taken down with it are run again without it."""
        if not files:
            return {}
        results = self._run_once(side, files, attempt)
        left = [path for path in files if path not in results]
        middle = len(left) // 2
        for paths in [left] if results else [left[:middle], left[middle:]]:
            results |= self.run(side, {path: files[path] for path in paths}, attempt)
        return results

    def _run_once(self, side: Side, files: Mapping[str, str], attempt: int) -> dict[str, Result]:
        """Return the results that this run settles. A file that runs alone is always settled."""
        commands, tree = self.gate.commands, self.tree(side, files)
        if not self._line:
            return dict.fromkeys(files, Result("unknown", Run("")))
        run = commands.test(tree, self._line, dict.fromkeys(files, ()), attempt=attempt, timeout=self.seconds)
        is_unknown_runner = run.results is None and (run.ok or not self._suite) and not run.cut_short
        if run.cannot_start or run.unreadable or is_unknown_runner:
            return dict.fromkeys(files, Result("unknown", run))
        is_alone = len(files) == 1
        if len(run.log) > KEPT_BYTES:
            return dict.fromkeys(files, Result("flooded", run)) if is_alone else {}
        if any(self.roles.is_source(path) for path in commands.edited_since(tree)):
            return dict.fromkeys(files, Result("edits", run)) if is_alone else {}
        results = {path: _result(path, run, is_alone=is_alone) for path in files}
        return {path: result for path, result in results.items() if result}

    @cached_property
    def _suite(self) -> Run | None:
        """Return an earlier run of the whole suite, which tells how long it takes and which files hold tests."""
        trees = (self.gate.tree, self.gate.base_tree)
        runs = (self.gate.commands.listing(tree, self._line) for tree in trees)
        return next(filter(None, runs), None)


def _result(path: str, run: Run, *, is_alone: bool) -> Result | None:
    rows = [each for each in run.results or () if each.path == path]
    if run.cut_short:
        running = (run.running,) if run.running and run.running.path == path else ()
        return Result("hung", run, running) if running or is_alone else None
    if failed := tuple(each for each in rows if each.outcome == "failed" and each.names):
        return Result("failed", run, failed)
    if any(each.is_red for each in rows):
        # A compiler refuses a whole package, and names the file that is at fault.
        return Result("unloaded", run) if is_alone or basename(path) in run.log else None
    if not run.finished:
        return Result("unknown", run) if is_alone else None
    if rows and all(each.names for each in rows):
        return Result("passed" if all(each.outcome == "passed" for each in rows) else "skipped", run)
    if run.results is None or any(not each.names for each in run.failed):
        return Result("unloaded", run) if is_alone else None
    return Result("absent", run)
