"""Fails when the suite does, twice, unless those tests fail on the base too."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from gitbeat.core.gate.crosswise.index import selecting
from gitbeat.core.gate.crosswise.suite import Suite
from gitbeat.core.gate.findings.evidence import MAX_TESTS
from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.output.reading import Run
from gitbeat.core.gate.output.signature import signature
from gitbeat.core.languages.runners import is_one_runner
from gitbeat.core.languages.runners.results import TestResult
from gitbeat.core.log.shapes import CheckResult
from gitbeat.core.markdown import code
from gitbeat.core.text import count, listed, one_line


def check(gate: GateInput) -> Iterator[CheckResult]:
    suite = gate.suite
    if not suite.line and suite.whole:
        summary = "no tests were run, since `commands.test` is not set in .gitbeat/config.yaml"
        yield CheckResult(check="test", outcome="skipped", summary=summary)
    if not (suite.line and suite.runs):
        return
    first = suite.head
    stands = _stands(gate, first)
    if stands or first.step or first.cut_short:
        suite.is_red = not stands
        yield _result(suite, first) if stands else first.result("test")
        return
    second = gate.commands.run(gate.tree, suite.line, tests=True, selection=suite.selection, attempt=2)
    suite.head = second = _at_its_best(gate, first, second)
    suite.is_red = not _stands(gate, second)
    if not suite.is_red:
        result = _result(suite, second)
        summary = f"{result.summary}, but only when run again, so the suite is flaky"
        yield result.model_copy(update={"summary": summary, "caveat": "flaky", "output": first.output})
    elif suite.whole or (gate.policy.ruler and second.failed and second.finished):
        yield second.result("test")
    # Otherwise the package stands by its criteria, and the release gate has the suite repaired.


def _at_its_best(gate: GateInput, first: Run, second: Run) -> Run:
    """Where several tests are flaky, each run may fail in another. One that has passed on this tree stands."""
    suite = gate.suite
    assert suite.line
    if second.ok or not (first.is_whole and second.is_whole and second.failed):
        return second
    passed = {each.key for each in first.passed} - {each.key for each in first.failed}
    # Passing alone is believed only of a test that has failed on the base, or a change could break its company.
    on_base = {each.key for each in suite.base.failed}
    if suspects := [each for each in second.failed if each.names and each.key in on_base - passed]:
        alone = gate.commands.run(gate.tree, suite.line, tests=True, selection=selecting(suspects), attempt=3)
        passed |= on_base.intersection(each.key for each in alone.passed)
    results = [
        each._replace(outcome="passed") if each.outcome == "failed" and each.key in passed else each
        for each in second.results or ()
    ]
    best = replace(second, results=results)
    if not best.failed and (is_one_runner(suite.line) or not _lenient(suite, gate.tree).code):
        return replace(best, code=0, ending="", output="")
    return best if best.failed else second


def _lenient(suite: Suite, tree: str) -> Run:
    assert suite.line
    return suite.commands.run(
        tree, suite.line, tests=True, selection=suite.selection, keep=True, lenient=True
    )


def _result(suite: Suite, run: Run) -> CheckResult:
    result = run.result("test")
    if suite.selection is None:
        suite.commands.remember(suite.diff.tree, run)
    if run.ran_no_test and run.ok:
        return result.model_copy(
            update={"outcome": "skipped", "summary": f"{code(one_line(run.line))} ran no test"}
        )
    part = "" if suite.selection is None else " in the files that changed"
    if run.ok:
        seen = (
            f" ({count(len(run.passed), 'test')}{part})" if run.results else " (only its exit code was seen)"
        )
        return result.model_copy(update={"summary": result.summary + seen})
    red = list(dict.fromkeys(each.id for each in run.failed))
    names = listed((code(one_line(each, 120)) for each in red), 3)
    summary = (
        f"{count(len(run.passed), 'test')} passed{part}, and {len(red)} failed before the change too: {names}"
    )
    return CheckResult(
        check="test",
        outcome="passed",
        summary=summary,
        command=run.line,
        caveat="red_base",
        tests=red[:MAX_TESTS],
    )


def _stands(gate: GateInput, run: Run) -> bool:
    if run.ok or not (run.finished and run.passed and run.failed):
        return run.ok
    return all(
        _explains(gate.suite, tree, run) and _hides_nothing(gate.suite, tree) for tree in gate.baselines
    )


def _hides_nothing(suite: Suite, tree: str) -> bool:
    """A red runner ends `a && b`, a recipe or a script early, so what comes after it is compared too."""
    assert suite.line
    if is_one_runner(suite.line):
        return True
    now, before = _lenient(suite, suite.diff.tree), _lenient(suite, tree)
    same_ending = not now.code or (
        now.code == before.code and signature(now.output) == signature(before.output)
    )
    return now.finished and same_ending and (not now.failed or _covers(suite, before.failed, now.failed))


def _explains(suite: Suite, tree: str, run: Run) -> bool:
    """It must fail there twice, or a flaky test could cover for a real fault."""
    assert suite.line
    base = suite.baseline(tree)
    if not _covers(suite, base.failed, run.failed):
        return False
    # A test may fail only in the company of others.
    selections = (selecting(base.failed), suite.selection)
    again = (
        suite.commands.run(tree, suite.line, tests=True, selection=each, attempt=2, keep=True)
        for each in selections
    )
    return any(_covers(suite, each.failed, run.failed) for each in again)


def _covers(suite: Suite, before: list[TestResult], now: list[TestResult]) -> bool:
    """Where a table may have changed, the ids of its rows have shifted, and only their number tells."""
    diff = suite.diff
    if not before:
        return False
    edited = {new for _, new in diff.edited}
    shifted = {
        each.function for each in now if each.path in diff.reframed or suite.after.case(each) in edited
    }

    def keys(results: list[TestResult]) -> Counter[object]:
        placed = (each._replace(path=diff.moved.get(each.path, each.path)) for each in results)
        return Counter(each.function if each.function in shifted else each.key for each in placed)

    return keys(now) <= keys(before)
