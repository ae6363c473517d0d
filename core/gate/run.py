"""The gate: one function from a change to a verdict."""

import threading

from gitbeat.core.gate import lint, proof, secrets, tampering, test
from gitbeat.core.gate.crosswise.comparison import Comparison
from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.tests import Test
from gitbeat.core.gate.experiments.runner import Experimenter
from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.listing import blind_spots, changed_support, changed_tests
from gitbeat.core.gate.runs import Run
from gitbeat.core.gate.second_core import second_core
from gitbeat.core.gate.suite import NO_RUN, foreseen_run, roles_from, run_on_base
from gitbeat.core.gate.wrong_copy import require_sight
from gitbeat.core.languages import is_code
from gitbeat.core.verdict import CheckResult, Verdict
from gitbeat.core.workspace.sandbox import STEPS


def run_gate(gate: GateInput) -> Verdict:
    """Run the checks that are asked for. A finding fails none of them: that is for the caller to decide."""
    results = _told(gate, secrets.check(gate) if "secrets" in gate.checks else None)
    not_checked = [f"Secrets: {each.summary}." for each in results if each.outcome == "skipped"]
    if "lint" in gate.checks:
        gate.announce("lint")
        results += _told(gate, lint.check(gate))
    verdict = Verdict(base=gate.base, tree=gate.tree, checks=[])
    if not {"test", "tampering", "proof"}.isdisjoint(gate.checks):
        gate.announce("test")
        # Where setup or the build has failed, only the source can still tell something.
        step = next((step for step in STEPS for each in results if each.check == step), None)
        if gate.may_use_two_cores and not step:
            _run_the_suite_and_rehearse(gate)
        tested = test.Tested(None, Run("", 1, "failed", step=step)) if step else test.check(gate)
        results += _told(gate, tested.result if "test" in gate.checks else None)
        if "tampering" in gate.checks:
            verdict = _judge_the_tests(gate, tested)
    not_checked += [*verdict.not_checked, *gate.commands.unfetched.values()]
    return verdict.model_copy(update={"checks": [*results, *verdict.checks], "not_checked": not_checked})


def compare(gate: GateInput, head: Run, *others: Run) -> Comparison:
    """Run the base and compare it with `head`. Other runs on the change may show more files to be tests."""
    base = run_on_base(gate, head)
    diff = Diff(gate.store, gate.base_tree, gate.tree, roles_from(gate, head, base, *others))
    return Comparison.of(gate, diff, base, head)


def require_a_suite_that_sees(gate: GateInput, head: Run) -> None:
    """Raise if the suite, whose run is `head`, tests some other copy of any of the code."""
    diff = Diff(gate.store, gate.tree, gate.tree, roles_from(gate, head))
    sources = [path for path in gate.store.files(gate.tree) if is_code(path) and diff.roles.is_source(path)]
    require_sight(Experimenter(Comparison(gate, diff, NO_RUN, head, [])), sources)


def _told(gate: GateInput, result: CheckResult | None) -> list[CheckResult]:
    if result:
        gate.heard(result)
    return [result] if result else []


def _run_the_suite_and_rehearse(gate: GateInput) -> None:
    """Run the whole suite. Meanwhile a second core makes the runs that are to follow if the suite passes."""
    if not (line := gate.config.commands.test):
        return
    with second_core(gate, _rehearse, threading.Event()) as other:
        if gate.commands.test(gate.tree, line, reuse=True).ok:
            other.finish_its_run()


def _rehearse(gate: GateInput) -> None:
    """Judge the change as if each of its tests had passed. Only the runs are kept, and nothing that is concluded."""
    if head := foreseen_run(gate):
        runner = Experimenter(compare(gate, head))
        told = {each.test for each in tampering.evidence_of(runner)}
        proof.check(runner, is_red=False, told=told)


def _judge_the_tests(gate: GateInput, tested: test.Tested) -> Verdict:
    is_red = bool(tested.head.step or (tested.result and tested.result.outcome == "failed"))
    gate.announce("tampering")
    comparison = compare(gate, tested.head)
    runner = Experimenter(comparison)
    unseen = [] if is_red else require_sight(runner, comparison.diff.code)
    evidence = tampering.evidence_of(runner)
    checks = _told(gate, tampering.result_of(comparison, evidence))
    results: dict[Test, str] = {}
    if "proof" in gate.checks:
        gate.announce("proof")
        # One edit is one finding, so a test that has one already gets no other.
        result, results = proof.check(runner, is_red=is_red, told={each.test for each in evidence})
        checks += _told(gate, result)
    return Verdict(
        base=gate.base,
        tree=gate.tree,
        checks=checks,
        tests=changed_tests(comparison, results),
        support=changed_support(comparison),
        not_checked=[*blind_spots(comparison), *unseen, *runner.not_checked],
    )
