"""The quick gate: the proof and the findings, and then the tests nearest to the change, within `quick_seconds`."""

from collections.abc import Sequence
from dataclasses import replace

from gitbeat.core.gate import test
from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.nearest import nearest_tests
from gitbeat.core.gate.crosswise.places import grouped, selecting
from gitbeat.core.gate.crosswise.tests import Test, tests_of
from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.run import run_gate
from gitbeat.core.gate.runs import Run
from gitbeat.core.gate.suite import NO_RUN, roles_from
from gitbeat.core.languages.runners.results import Selection
from gitbeat.core.text import count
from gitbeat.core.verdict import CheckResult, Verdict
from gitbeat.core.workspace.sandbox import STEPS

FIRST_FILES = (
    2  # The first run of the nearest files has so many, and each later one twice as many as the last.
)
FAILURES = 5  # So many failed tests are tried by themselves.
RUNS_SHARE = 0.7  # A run gets this share of the time that is left, and the rest is for what fails in it.
LINTS_SHARE = 0.5  # The linter gets this share of the time that the proof has left.
LATE = "the time that `quick_seconds` allows ran out"


def run_quick_gate(gate: GateInput) -> Verdict:
    commands, line = gate.commands, gate.config.commands.test
    commands.set_up(gate.tree)
    commands.clock.start(gate.config.quick_seconds)
    listing = commands.listing(gate.base_tree, line) if line else None
    change = Diff(gate.store, gate.base_tree, gate.tree, roles_from(gate, listing))
    near = nearest_tests(change)
    # The first files run on the base too, and before the proof, so a change's own tests go alone if they can.
    compared = near[:FIRST_FILES] if change.is_shared or not change.suites else []
    own = _own_tests(gate, change)
    gate = replace(gate, selection={**own, **dict.fromkeys(compared, ())}, finds_untested=False)
    if not (change.suites or change.is_shared):
        gate = _narrowed_to_failures(gate)
    verdict = _run_in_time(gate, [each for each in gate.checks if each != "lint"])
    results = list(verdict.checks)
    if not any(each.check in STEPS for each in results):
        with commands.clock.share(LINTS_SHARE):
            results[1:1] = _run_in_time(gate, ["lint"]).checks
    partly_run = [path for path in own if own[path]]
    others = [*partly_run, *near[len(compared) :]]
    results = [_with_more(gate, each, others) if each.check == "test" else each for each in results]
    unrun = (each for each in results if each.outcome == "skipped" and each.check in ("lint", "test"))
    late = [f"`{each.check}`, since {each.summary}." for each in unrun if line or each.check == "lint"]
    rest = ["The whole suite. The quick gate runs only the tests nearest to the change."] if line else []
    return verdict.model_copy(update={"checks": results, "not_checked": [*rest, *late, *verdict.not_checked]})


def _own_tests(gate: GateInput, change: Diff) -> Selection:
    """Select the changed files of tests. Where only tests changed in one, select those, since it may be slow."""
    whole_files: Selection = dict.fromkeys(sorted(change.suites), ())
    if change.is_shared or not (line := gate.config.commands.test):
        return whole_files
    changed = [test for test in tests_of(change, NO_RUN, NO_RUN) if test.change]
    if not changed or not all(_is_found_by_name(change, test) for test in changed):
        return whole_files
    cases = grouped(
        (case for test in changed for case in (test.old, test.new) if case), lambda case: case.path
    )
    named = {**whole_files, **{path: {(*case.groups, case.name) for case in cases[path]} for path in cases}}
    # Only the rest of its file can tell why a test does not run.
    ran = {each.names[-1:] for each in gate.commands.test(gate.tree, line, named, reuse=True).results or ()}
    return named if all(test.new and (test.new.name,) in ran for test in changed) else whole_files


def _is_found_by_name(change: Diff, test: Test) -> bool:
    """Return whether the test is still there, is no doctest, and has nothing changed around it."""
    is_alone = test.path not in change.reframed | change.reimported
    return bool(is_alone and test.new and not test.new.is_example)


def _narrowed_to_failures(gate: GateInput) -> GateInput:
    """Run the chosen tests. If a few of them show that the change is at fault, choose only those from now on.

    A failure is run again and on the base, and there is seldom time to do that with whole files.
    """
    if not (gate.selection and (line := gate.config.commands.test)):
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


def _run_in_time(gate: GateInput, checks: Sequence[str]) -> Verdict:
    """Run these checks. Each result is weighed as it comes, so a later run that is cut off spoils none."""
    results = []

    def weigh(result: CheckResult) -> None:
        results.append(_in_time(result, is_late=gate.commands.clock.has_cut))
        if result.check != "test":  # More tests are still to run.
            gate.heard(results[-1])

    return run_gate(replace(gate, checks=checks, heard=weigh)).model_copy(update={"checks": results})


def _in_time(result: CheckResult, *, is_late: bool) -> CheckResult:
    """Withdraw a result that needed a run which was cut off, such as the base's run of a failed test."""
    if is_late and result.proof in ("unproved", "unknown"):
        return CheckResult(check="proof", outcome="skipped", proof="unknown", summary=LATE)
    if is_late and result.outcome == "failed" and result.check in ("lint", "test"):
        return CheckResult(check=result.check, outcome="skipped", summary=LATE)
    return result


def _with_more(gate: GateInput, first: CheckResult, files: Sequence[str]) -> CheckResult:
    """Run more and more of these files, until one fails or the time is up."""
    clock, line = gate.commands.clock, gate.config.commands.test or ""
    run = gate.commands.including(gate.tree, line, gate.selection)
    if first.outcome == "failed" or not (run and run.results is not None):
        return first
    results, runs, size = [first], [run], FIRST_FILES
    while files and not (clock.is_up or runs[-1].cut_short):
        batch, files, size = files[:size], files[size:], 2 * size
        tested = test.check(_narrowed_to_failures(replace(gate, selection=dict.fromkeys(batch, ()))))
        assert tested.result
        results.append(_in_time(tested.result, is_late=clock.has_cut))
        runs.append(tested.head)
        if results[-1].outcome == "failed":
            return results[-1]
    return _summed_up(results, runs)


def _summed_up(results: list[CheckResult], runs: list[Run]) -> CheckResult:
    passed = {each.key for run in runs for each in run.passed}
    summary = f"{count(len(passed), 'test')} nearest to the change passed"
    red = [name for each in results for name in each.tests]
    unsettled = [each.id for run in runs for each in run.failed if each.id not in red]
    if unsettled:
        summary = f"{LATE} before `{unsettled[0]}`, which failed once, could be compared with the base"
        return CheckResult(check="test", outcome="skipped", summary=summary)
    if not passed:
        return CheckResult(check="test", outcome="skipped", summary="no test near the change ran")
    caveat = next((each.caveat for each in results if each.caveat), None)
    if red:
        summary += f", and {len(red)} failed before the change too"
    elif caveat:
        summary += ", some only when run again"
    return CheckResult(check="test", outcome="passed", summary=summary, caveat=caveat, tests=red)
