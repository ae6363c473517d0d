"""The quick gate's runs of the tests nearest to a change, which go on until one fails or the time is up."""

import contextlib
import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import replace

from gitbeat.core.errors import Cancelled
from gitbeat.core.gate import test
from gitbeat.core.gate.clock import LATE, in_time
from gitbeat.core.gate.crosswise.places import selecting
from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.runs import Run
from gitbeat.core.languages.runners.results import Selection
from gitbeat.core.text import count
from gitbeat.core.verdict import CheckResult

FAILURES = 5  # So many failed tests are tried by themselves.
RUNS_SHARE = 0.7  # A run gets this share of the time that is left, and the rest is for what fails in it.


class NearbyTests:
    """Two threads may run these at once. Each takes the next batch, and a failure in either stops the other."""

    def __init__(self, batches: Iterable[Selection | None]) -> None:
        self.waiting = deque(batches)  # None is the whole suite.
        self.stop = threading.Event()
        self._results: list[CheckResult] = []
        self._runs: list[Run] = []
        self._whole_files: set[str] = set()

    def run(self, gate: GateInput) -> None:
        clock = gate.commands.clock
        with contextlib.suppress(Cancelled):
            while not (clock.is_up or self.stop.is_set()) and (batch := self._next_batch()) != {}:
                tested = test.check(narrowed_to_failures(replace(gate, selection=batch)))
                assert tested.result
                self.add(in_time(tested.result, is_late=clock.has_cut), tested.head, batch)
                if tested.head.cut_short:
                    return

    def add(self, result: CheckResult, run: Run, asked: Selection | None) -> None:
        self._results.append(result)
        self._runs.append(run)
        self._whole_files.update(_whole_files(run, asked or {}))
        if result.outcome == "failed":
            self.stop.set()

    @property
    def failure(self) -> CheckResult | None:
        return next((each for each in self._results if each.outcome == "failed"), None)

    def summed_up(self) -> CheckResult:
        """Return what the runs came to, where none has failed."""
        passed = {each.key for run in self._runs for each in run.passed}
        summary = f"{count(len(passed), 'test')} nearest to the change passed"
        red = list(dict.fromkeys(name for each in self._results for name in each.tests))
        unsettled = [each.id for run in self._runs for each in run.failed if each.id not in red]
        if unsettled:
            summary = f"{LATE} before `{unsettled[0]}`, which failed once, could be compared with the base"
            return CheckResult(check="test", outcome="skipped", summary=summary)
        if not passed:
            summary = (
                "the tests near the change all failed before it too" if red else "no test near the change ran"
            )
            return CheckResult(check="test", outcome="skipped", summary=summary)
        caveat = next((each.caveat for each in self._results if each.caveat), None)
        if red:
            summary += f", and {len(red)} failed before the change too"
        elif caveat:
            summary += ", some only when run again"
        return CheckResult(check="test", outcome="passed", summary=summary, caveat=caveat, tests=red)

    def _next_batch(self) -> Selection | None:
        """Return the next batch that has something left to run, or else an empty one."""
        with contextlib.suppress(IndexError):
            while (batch := self.waiting.popleft()) is not None:
                if left := {path: names for path, names in batch.items() if path not in self._whole_files}:
                    return left
            return None
        return {}


def _whole_files(run: Run, asked: Selection) -> set[str]:
    """Return the files that ran whole. Some runners cannot pick a test out of its file, and some cannot pick at all."""
    names = {each[-1] for tests in asked.values() for each in tests}
    unasked = (each for each in run.results or () if not any(name in each.id for name in names))
    return {each.path for each in unasked}


def narrowed_to_failures(gate: GateInput) -> GateInput:
    """Run the chosen tests. If a few of them show that the change is at fault, choose only those from now on.

    A failure is run again and on the base, and there is seldom time to do that with whole files.
    """
    if gate.selection == {} or not (line := gate.config.commands.test):
        return gate
    clock = gate.commands.clock
    with clock.share(RUNS_SHARE):
        run = gate.commands.test(gate.tree, line, gate.selection, reuse=True)
        was_cut = clock.has_cut
    if failures := selecting(run.failed[:FAILURES]):
        narrowed = replace(gate, selection=failures)
        result = test.check(narrowed).result
        if result and result.outcome == "failed" and not clock.has_cut:
            return narrowed
    clock.has_cut |= was_cut
    return gate
