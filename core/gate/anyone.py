"""The gate for anyone's change: no plan, model or key. Every check runs, and every finding is only shown."""

from collections.abc import Collection, Sequence

from gitbeat.core.gate import tampering
from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.run import FINDINGS, PERSON, run_gate
from gitbeat.core.log.facts import finding_line
from gitbeat.core.log.shapes import REFUSABLE, CheckResult, Finding, Verdict
from gitbeat.core.templates import render
from gitbeat.core.text import count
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


def checks_of(verdict: Verdict) -> list[CheckResult]:
    """`tampering` and `proof` speak through findings here, so they are checks only to name what was not checked."""
    return [
        each
        for each in verdict.checks
        if not each.proof and (each.check != "tampering" or each.outcome == "skipped")
    ]


def objections(verdict: Verdict, accepted: Collection[str]) -> list[Finding]:
    return [
        each
        for each in verdict.findings
        if each.kind in REFUSABLE and each.kind not in accepted and each.standing != "waived"
    ]


def passes(verdict: Verdict, *, strict: bool, accepted: Collection[str] = ()) -> bool:
    is_unknown = verdict.proof and verdict.proof.proof == "unknown"
    return verdict.passed and not (strict and (is_unknown or objections(verdict, accepted)))


def headline(verdict: Verdict) -> str:
    assert verdict.proof
    if failed := [each.check for each in verdict.checks if each.outcome == "failed"]:
        return f"Fails {', '.join(failed)}"
    proof = {"not_needed": "No code changed", "unknown": "Proof unknown"}.get(
        str(verdict.proof.proof), str(verdict.proof.proof).capitalize()
    )
    waived = sum(each.standing == "waived" for each in verdict.findings)
    if left := len(verdict.findings) - waived:
        return f"{proof}, with {count(left, 'finding')} to look at"
    return (
        f"{proof}, with {count(waived, 'finding')} waived" if waived else f"{proof}, with nothing to look at"
    )


def markdown(head: str, verdict: Verdict | None, problem: str = "", notes: Sequence[str | None] = ()) -> str:
    """For a comment, or a job's summary."""
    if not verdict:
        return render("gate/layouts/ungated.md", head=head, problem=problem)
    values = {
        "checks": checks_of(verdict),
        "headline": headline(verdict),
        "findings": verdict.findings,
        "notes": notes,
    }
    return render(
        "gate/layouts/comment.md",
        head=head,
        verdict=verdict,
        refusable=REFUSABLE,
        finding_line=finding_line,
        **values,
    )


def as_json(verdict: Verdict, head: str, *, passed: bool) -> dict[str, object]:
    assert verdict.proof
    fields = {"check", "outcome", "summary", "caveat", "output", "tests"}
    return {
        "base": verdict.base,
        "head": head,
        "passed": passed,
        "checks": [each.model_dump(include=fields) for each in checks_of(verdict)],
        "proof": verdict.proof.proof,
        "proof_summary": verdict.proof.summary,
        "proving_tests": verdict.proof.tests,
        "findings": [
            each.model_dump(exclude={"standing", "reason"}) | {"test": next(iter(each.tests), None)}
            for each in verdict.findings
        ],
    }
