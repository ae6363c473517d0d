"""Tries another command than the suite against the same change, as a plan's criterion is tried."""

from dataclasses import replace

from gitbeat.core.gate import test
from gitbeat.core.gate.crosswise.comparison import Comparison
from gitbeat.core.gate.experiments import table
from gitbeat.core.gate.experiments.outcomes import WHOLE_SUITE
from gitbeat.core.gate.experiments.runner import Experimenter
from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.proving import Proving, prove, prove_by_exit_code
from gitbeat.core.gate.run import compare
from gitbeat.core.gate.runs import Run
from gitbeat.core.gate.suite import NO_RUN, roles_from
from gitbeat.core.languages import read


def prove_command(gate: GateInput, run: Run) -> Proving:
    """Tell whether a command needs the change. `run` is its pass on the change."""
    if run.unreadable or (run.ran_no_test and not run.results):
        return Proving("unknown", run.unreadable or "no test ran")
    if is_skipped_only_here(gate, run):
        return Proving("unknown", "its tests are skipped on this machine")
    diff = compare(gate, test.check(gate).head, run).diff
    runner = Experimenter(Comparison.of(gate, diff, NO_RUN, run))
    if run.results is None:
        tests, proving = [WHOLE_SUITE], prove_by_exit_code(runner)
        # On the base it may fail only because a new test or script is not there yet.
        is_comparable = not diff.new_cases and all(path in diff.before for path in diff.test_files)
        is_comparable &= not (diff.code and diff.test_files)
    else:
        tests = [each for each in runner.comparison.tests if each.passes_now]
        proving, is_comparable = prove(runner, tests), not diff.code
    if proving.proof == "unproved" and is_comparable and runner.run("", table.MENDED_CHECKS, tests).concluded:
        return replace(proving, proof="proved", summary="it fails on the base and passes with the change")
    return proving


def is_skipped_only_here(gate: GateInput, run: Run) -> bool:
    """Return whether every test of the run was skipped, and none of them on every machine."""
    if not run.results or run.passed or run.failed:
        return False
    roles, names = roles_from(gate, run), {each.names[-1] for each in run.results if each.names}
    files = gate.store.read_many(gate.tree, list(roles.seen.collected))
    cases = (case for file in files.items() for case in roles.cases_in(read(*file)))
    return not any(case.is_always_skipped for case in cases if case.name in names)
