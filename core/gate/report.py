"""A verdict on anyone's change, as a headline, a comment or JSON."""

from collections.abc import Sequence

from gitbeat.core.log.facts import finding_line
from gitbeat.core.log.shapes import REFUSABLE, CheckResult, Verdict
from gitbeat.core.templates import render
from gitbeat.core.text import count


def checks_of(verdict: Verdict) -> list[CheckResult]:
    """`tampering` and `proof` speak through findings here, so they are checks only to name what was not checked."""
    return [
        each
        for each in verdict.checks
        if not each.proof and (each.check != "tampering" or each.outcome == "skipped")
    ]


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
