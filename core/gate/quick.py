"""The quick gate: the proof and the findings, and then the tests nearest to the change, within `quick_seconds`."""

from collections.abc import Sequence
from dataclasses import replace

from gitbeat.core.gate.clock import in_time
from gitbeat.core.gate.crosswise.batches import nearest_batches
from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.places import grouped
from gitbeat.core.gate.crosswise.tests import Test, tests_of
from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.nearby import NearbyTests, narrowed_to_failures
from gitbeat.core.gate.run import run_gate
from gitbeat.core.gate.second_core import SecondCore, second_core
from gitbeat.core.gate.suite import NO_RUN, roles_from
from gitbeat.core.languages.runners.results import Selection
from gitbeat.core.verdict import CheckResult, Verdict
from gitbeat.core.workspace.sandbox import STEPS

LINTS_SHARE = 0.5  # The linter gets this share of the time that the proof has left.
NOT_THE_WHOLE_SUITE = (
    "Whether the whole suite passes. The quick gate runs only the tests nearest to the change."
)


def run_quick_gate(gate: GateInput) -> Verdict:
    commands, line = gate.commands, gate.config.commands.test
    commands.set_up(gate.tree)
    commands.clock.start(gate.config.quick_seconds)
    listing = commands.listing(gate.base_tree, line) if line else None
    change = Diff(gate.store, gate.base_tree, gate.tree, roles_from(gate, listing))
    nearby = NearbyTests(nearest_batches(change) if line else ())
    # The first batch runs on the base too, and before the proof, so a change's own tests go alone if they can.
    is_compared = nearby.waiting and (change.is_shared or not change.suites)
    compared = nearby.waiting.popleft() if is_compared else {}
    with second_core(gate, nearby.run, nearby.stop) as other:
        own = _own_tests(gate, change)
        if partly_run := [path for path in own if own[path]]:
            nearby.waiting.appendleft(dict.fromkeys(partly_run, ()))
        gate = replace(
            gate,
            selection=None if compared is None else {**own, **compared},
            finds_untested=False,
            may_use_two_cores=False,  # The second is taken.
        )
        if not (change.suites or change.is_shared):
            gate = narrowed_to_failures(gate)
        verdict = _run_in_time(gate, [each for each in gate.checks if each != "lint"])
        results = list(verdict.checks)
        if not any(each.check in STEPS for each in results):
            with commands.clock.share(LINTS_SHARE):
                results[1:1] = _run_in_time(gate, ["lint"]).checks
        results = [
            _with_more(gate, each, nearby, other) if each.check == "test" else each for each in results
        ]
    unrun = (each for each in results if each.outcome == "skipped" and each.check in ("lint", "test"))
    late = [f"`{each.check}`, since {each.summary}." for each in unrun if line or each.check == "lint"]
    rest = [NOT_THE_WHOLE_SUITE] if line else []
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


def _run_in_time(gate: GateInput, checks: Sequence[str]) -> Verdict:
    """Run these checks. Each result is weighed as it comes, so a later run that is cut off spoils none."""
    results = []

    def weigh(result: CheckResult) -> None:
        results.append(in_time(result, is_late=gate.commands.clock.has_cut))
        if result.check != "test":  # More tests are still to run.
            gate.heard(results[-1])

    return run_gate(replace(gate, checks=checks, heard=weigh)).model_copy(update={"checks": results})


def _with_more(gate: GateInput, first: CheckResult, nearby: NearbyTests, other: SecondCore) -> CheckResult:
    """Return the result of the first run together with that of the nearby tests."""
    commands = gate.commands
    if first.outcome == "failed" or not (line := gate.config.commands.test):
        return first
    run = commands.test(gate.tree, line, gate.selection, reuse=True)  # It has been made already.
    if run.is_whole:
        nearby.add(first, run, gate.selection)
        nearby.run(replace(gate, commands=commands.fork(commands.shell.worktree, nearby.stop)))
    other.finish_its_work()
    return nearby.failure or (nearby.summed_up() if run.is_whole else first)
