"""The gate for anyone's change: no plan, model or key. Every check runs, and every finding is only shown."""

from collections.abc import Collection

from gitbeat.core.gate import tampering
from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.run import FINDINGS, PERSON, run_gate
from gitbeat.core.log.shapes import REFUSABLE, CheckResult, Finding, Verdict
from gitbeat.core.workspace.preparation import lacks_builds
from gitbeat.core.workspace.sandbox import STEPS


def gate_anyone(gate: GateInput) -> Verdict:
    if gate.suite.runs and lacks_builds(gate.shell):
        gate.suite.baseline(gate.suite.diff.base)
    verdict = run_gate(gate, PERSON, keep_going=True)
    if step := next((result.check for result in verdict.checks if result.check in STEPS), None):
        gate.suite.line = None  # what the source shows is still worth telling
        unknown = CheckResult(
            check="proof", outcome="skipped", proof="unknown", summary=f"`commands.{step}` fails"
        )
        more = [*run_gate(gate, [tampering]).checks, unknown]
    else:
        more = run_gate(gate, FINDINGS).checks
    marked = [_waived(result) if result.check in gate.waived else result for result in more]
    return verdict.model_copy(update={"checks": [*verdict.checks, *marked]})


def _waived(result: CheckResult) -> CheckResult:
    findings = [
        each.model_copy(update={"standing": "waived"}) if each.kind in REFUSABLE else each
        for each in result.findings
    ]
    return result.model_copy(update={"findings": findings})


def objections(verdict: Verdict, accepted: Collection[str]) -> list[Finding]:
    return [
        each
        for each in verdict.findings
        if each.kind in REFUSABLE and each.kind not in accepted and each.standing != "waived"
    ]


def passes(verdict: Verdict, *, strict: bool, accepted: Collection[str] = ()) -> bool:
    is_unknown = verdict.proof and verdict.proof.proof == "unknown"
    return verdict.passed and not (strict and (is_unknown or objections(verdict, accepted)))
