"""Anyone's change, with no plan, model or key. Every check runs, and a person decides about the findings."""

from collections.abc import Collection

from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.quick import run_quick_gate
from gitbeat.core.gate.run import run_gate
from gitbeat.core.heartbeat.checks import derived
from gitbeat.core.heartbeat.checks.judgement import settled
from gitbeat.core.languages.runners import is_one_runner
from gitbeat.core.verdict import CheckResult, Finding, Verdict
from gitbeat.core.workspace.preparation import lacks_builds


def gate_anyone(gate: GateInput, *, quickly: bool = False) -> Verdict:
    shell, line = gate.commands.shell, gate.config.commands.test
    # An unknown runner would run the whole suite when asked for a listing, for which the quick gate has no time.
    if line and (is_one_runner(line) or not quickly) and lacks_builds(shell):
        shell.doing("the base's tests are being compiled, for this gate and later ones")
        gate.commands.list_tests(gate.store.tree_of(shell.trusted), line)
    regenerated = list(derived.check(gate))
    verdict = run_quick_gate(gate) if quickly else run_gate(gate)
    checks = [verdict.checks[0], *regenerated, *verdict.checks[1:]]
    return with_waivers(verdict.model_copy(update={"checks": checks}), ())


def with_waivers(verdict: Verdict, waived: Collection[str]) -> Verdict:
    marked = [_with_findings_waived(each) if each.check in waived else each for each in verdict.checks]
    return verdict.model_copy(update={"checks": [settled(each, waived) for each in marked]})


def _with_findings_waived(result: CheckResult) -> CheckResult:
    findings = [
        each.model_copy(update={"standing": "waived"}) if each.refuses else each for each in result.findings
    ]
    is_unknown = _is_unknown(result)
    return result.model_copy(
        update={"findings": findings, "outcome": "waived" if is_unknown else result.outcome}
    )


def objections(verdict: Verdict, accepted: Collection[str] = ()) -> list[Finding]:
    """Return the findings that `--strict` fails on. One is accepted by its kind, or by all of its tests."""
    # A row of a table stands for its test.
    tests = {*accepted, *(each.partition("[")[0] for each in accepted)}
    refusing = (each for each in verdict.findings if each.refuses and each.standing != "waived")
    return [
        each
        for each in refusing
        if each.kind not in accepted and not (each.tests and tests.issuperset(each.tests))
    ]


def unknowns(verdict: Verdict, accepted: Collection[str] = ()) -> list[CheckResult]:
    """Return a proof that is unknown and a review that did not end, unless somebody has accepted that."""
    return [each for each in verdict.checks if _is_unknown(each) and each.check not in accepted]


def _is_unknown(result: CheckResult) -> bool:
    return result.outcome == "skipped" and (result.proof == "unknown" or result.check == "review")


def awaiting_a_waiver(verdict: Verdict) -> list[str]:
    """Return the checks that keep `--strict` from passing, though they did not fail."""
    found = objections(verdict)
    checks = [result.check for result in verdict.checks if any(each in found for each in result.findings)]
    return list(dict.fromkeys([*checks, *(each.check for each in unknowns(verdict))]))


def passes(
    verdict: Verdict, *, strict: bool, accepted: Collection[str] = (), require_proof: bool = False
) -> bool:
    if require_proof and verdict.proof and verdict.proof.proof not in ("proved", "not_needed"):
        return False
    return verdict.passed and not (strict and (unknowns(verdict, accepted) or objections(verdict, accepted)))
