"""What became of each test in a run on an edited tree."""

from collections.abc import Sequence
from typing import Literal

from gitbeat.core.gate.crosswise.places import counterparts
from gitbeat.core.gate.crosswise.tests import Test
from gitbeat.core.gate.runs import Run
from gitbeat.core.languages.runners.results import TestResult

# An "absent" test does not exist on that tree. An "unreached" one may, but the run ended before it.
State = Literal["passed", "failed", "skipped", "unloaded", "absent", "unreached"]
# These stand for every test of a command that shows only its exit code.
WHOLE_COMMAND = TestResult("", (), "", "passed")
WHOLE_SUITE = Test("", before=[WHOLE_COMMAND], after=[WHOLE_COMMAND])


def states(rows: Sequence[TestResult], plain: Run, run: Run) -> list[State]:
    """Return the state in `run` of each of these results of the `plain` run. A test that hangs has failed."""
    if run.cannot_start or run.unreadable:
        return ["unreached"] * len(rows)
    if WHOLE_COMMAND in rows:
        return ["passed" if run.ok else "failed"] * len(rows)
    paths = {row.path for row in rows}
    found = counterparts([each for each in plain.results or () if each.path in paths], run.results or ())
    matched = set(map(id, found.values()))
    # A row's id can come from the code under test, so a row that is not there is judged by its table.
    failing = {each.function for each in run.failed if id(each) not in matched}
    functions = {row.function for row in rows}
    if run.running:
        failing.add(run.running.function)
    elif run.cut_short and len(functions) == 1:
        failing |= functions
    missing = _state_of_the_missing(run)
    return [
        found[id(row)].outcome if id(row) in found else "failed" if row.function in failing else missing
        for row in rows
    ]


def _state_of_the_missing(run: Run) -> State:
    """A file that does not load can take others with it, and may leave no result at all."""
    if run.cut_short or (run.results and not run.finished):
        return "unreached"
    has_broken_file = any(not each.names for each in run.failed)
    return "unloaded" if has_broken_file or not (run.ok or run.failed) else "absent"
