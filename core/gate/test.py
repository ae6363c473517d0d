"""The check `test`. A red suite is run again, and is excused only by failures that the base has now."""

from dataclasses import replace
from typing import NamedTuple

from gitbeat.core.gate.crosswise.places import counterparts, grouped, selecting
from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.runs import Run
from gitbeat.core.gate.suite import NO_RUN, selection_for
from gitbeat.core.languages.failures.blocks import failures
from gitbeat.core.languages.failures.signature import signature
from gitbeat.core.languages.output import plain_lines
from gitbeat.core.languages.runners import is_one_runner
from gitbeat.core.languages.runners.results import Selection, TestResult
from gitbeat.core.markdown import code
from gitbeat.core.text import count, listed, one_line
from gitbeat.core.verdict import MAX_TESTS, CheckResult


class Tested(NamedTuple):
    result: CheckResult | None  # None where there was nothing to run
    head: Run  # the run on the change that counts


def check(gate: GateInput) -> Tested:
    line, selection = gate.config.commands.test, selection_for(gate)
    if not line and not gate.only_changed_tests:
        summary = "no tests were run, since `commands.test` is not set in .gitbeat/config.yaml"
        return Tested(CheckResult(check="test", outcome="skipped", summary=summary), NO_RUN)
    if not line or selection == {}:
        return Tested(None, NO_RUN)
    suite = _Suite(gate, line, selection)
    first = gate.commands.test(gate.tree, line, selection, reuse=True)
    if suite.stands(first):
        return Tested(suite.passed(first), first)
    if first.step or first.cut_short:
        return Tested(first.result("test"), first)
    second = suite.at_its_best(first, gate.commands.test(gate.tree, line, selection, attempt=2))
    if not suite.stands(second):
        return Tested(second.result("test"), second)
    result = suite.passed(second)
    summary = f"{result.summary}, but only when run again, so the suite is flaky"
    return Tested(
        result.model_copy(update={"summary": summary, "caveat": "flaky", "output": first.output}), second
    )


class _Suite(NamedTuple):
    gate: GateInput
    line: str
    selection: Selection | None

    def stands(self, run: Run) -> bool:
        # A suite in which nothing passes is broken, but a few chosen tests may all have been red before.
        has_life = run.passed or self.gate.selection is not None
        if run.ok or not (run.finished and has_life and run.failed):
            return run.ok
        return all(self._explains(tree, run) and self._hides_nothing(tree) for tree in self.gate.baselines)

    def passed(self, run: Run) -> CheckResult:
        result = run.result("test")
        part = "" if self.selection is None else " in the files that changed"
        if run.ok and run.ran_no_test:
            return result.model_copy(
                update={"outcome": "skipped", "summary": f"{code(one_line(run.line))} ran no test"}
            )
        if run.ok:
            seen = f"{count(len(run.passed), 'test')}{part}" if run.results else "only its exit code was seen"
            return result.model_copy(update={"summary": f"{result.summary} ({seen})"})
        red = list(dict.fromkeys(each.id for each in run.failed))
        names = listed((code(one_line(each, 120)) for each in red), 3)
        summary = (
            f"{count(len(run.passed), 'test')} passed{part}, and {len(red)} failed before the change too"
        )
        return CheckResult(
            check="test",
            outcome="passed",
            summary=f"{summary}: {names}",
            command=run.line,
            caveat="red_base",
            tests=red[:MAX_TESTS],
        )

    def at_its_best(self, first: Run, second: Run) -> Run:
        """Join two red runs, in which different flaky tests may fail. One that passed on this tree stands."""
        if second.ok or not (first.is_whole and second.is_whole and second.failed):
            return second
        results, tree = second.results or [], self.gate.tree
        passed = _with_outcome("passed", results, first)
        # Passing alone is believed only of a test that fails on the base, or a change could break its company.
        still_red = [each for each in second.failed if each.names and id(each) not in passed]
        on_base = _with_outcome("failed", results, self._run(self.gate.base_tree)) if still_red else set()
        if suspects := [each for each in still_red if id(each) in on_base]:
            alone = self.gate.commands.test(tree, self.line, selecting(suspects), attempt=3)
            passed |= on_base & _with_outcome("passed", results, alone)
        mended = [
            each._replace(outcome="passed") if each.outcome == "failed" and id(each) in passed else each
            for each in results
        ]
        best = replace(second, results=mended)
        if not best.failed and (is_one_runner(self.line) or not self._run(tree, lenient=True).code):
            return replace(best, code=0, ending="", output="")
        return best if best.failed else second

    def _run(self, tree: str, *, lenient: bool = False) -> Run:
        return self.gate.commands.test(tree, self.line, self.selection, lenient=lenient)

    def _hides_nothing(self, tree: str) -> bool:
        """Return whether the rest of the command, which a red runner ends early, is no worse than on `tree`."""
        if is_one_runner(self.line):
            return True
        now, before = self._run(self.gate.tree, lenient=True), self._run(tree, lenient=True)
        ends_alike = now.code == before.code and signature(now.output) == signature(before.output)
        return now.finished and (not now.code or ends_alike) and self._fails_too(tree, before, now)

    def _explains(self, tree: str, run: Run) -> bool:
        """Return whether the failures show twice on `tree`. Once would let a flaky test cover a real fault."""
        base = self._run(tree)
        if not self._fails_too(tree, base, run):
            return False
        # A test may fail only in the company of others.
        selections = (selecting(base.failed), self.selection)
        again = (self.gate.commands.test(tree, self.line, each, attempt=2) for each in selections)
        return any(self._fails_too(tree, each, run) for each in again)

    def _fails_too(self, tree: str, before: Run, now: Run) -> bool:
        """Return whether each failure of `now` is one that `before`, a run on `tree`, has too."""
        moved = {each.old_path: each.path for each in self.gate.store.changes(tree, self.gate.tree)}
        placed = [each._replace(path=moved.get(each.path, each.path)) for each in before.results or ()]
        # In a changed file a test of another name is another test, wherever it stands.
        old, new = (
            grouped(results, lambda each: each.function if each.path in moved.values() else each.path)
            for results in (placed, now.results or [])
        )
        is_no_worse = all(_no_new_failure(old[key], new[key]) for key in new)
        return is_no_worse and _further_failures(now) <= _further_failures(before)


def _further_failures(run: Run) -> int:
    """Count the failures that were printed beyond the failed results, as those of subtests are."""
    return max(len(failures(plain_lines(run.log))) - len(run.failed), 0)


def _no_new_failure(before: list[TestResult], now: list[TestResult]) -> bool:
    red_before, red_now = ([each for each in side if each.is_red] for side in (before, now))
    if not red_now:
        return True
    found = counterparts(now, before)
    if all(id(each) in found and found[id(each)].is_red for each in red_now):
        return True
    # Where a table has gained or lost rows, their ids and places may have shifted, and only their number tells.
    is_one_table = len({each.function for each in (*before, *now)}) == 1 and len(before) != len(now)
    return is_one_table and len(red_now) <= len(red_before)


def _with_outcome(outcome: str, results: list[TestResult], other: Run) -> set[int]:
    """Return the `id()` of each result whose counterpart in the other run has that outcome."""
    return {
        key for key, each in counterparts(results, other.results or ()).items() if each.outcome == outcome
    }
