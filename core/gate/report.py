"""A verdict on anyone's change, as a headline, a comment or JSON."""

from collections.abc import Sequence

from gitbeat.core.markdown import code
from gitbeat.core.templates import render
from gitbeat.core.text import count, one_line
from gitbeat.core.verdict import MAX_TESTS, CheckResult, Finding, Verdict, finding_line

_PROOFS = {
    "proved": "Proved",
    "not_needed": "No code changed",
    "unproved": "Not proved",
    "unknown": "Proof unknown",
}
RESULTS = {
    "proves": "fails without the change, and passes with it",
    "passes": "passes with and without the change",
    "fails": "fails",
    "skipped": "is skipped",
    "not_collected": "is not run by the test command",
    "cannot_fail": "has no assertion that can fail",
}
_LONG_COMMAND = 50  # characters


def checks_of(verdict: Verdict) -> list[CheckResult]:
    """Return the checks to show. One that speaks through findings is shown only if it was skipped."""
    return [
        each
        for each in verdict.checks
        if not each.proof and (each.check not in ("tampering", "review") or each.outcome == "skipped")
    ]


def headline(verdict: Verdict) -> str:
    assert verdict.proof
    if failed := [each.check for each in verdict.checks if each.outcome == "failed"]:
        return f"Fails {', '.join(failed)}"
    findings = [each for each in _by_weight(verdict) if each.standing != "waived"]
    if findings and findings[0].refuses:
        title, more = findings[0].title, count(len(findings) - 1, "more finding")
        return f"Needs a look: {title[0].lower()}{title[1:]}" + (f", and {more}" if findings[1:] else "")
    proof = _PROOFS[str(verdict.proof.proof)]
    if findings:
        return f"{proof}, with {count(len(findings), 'finding')} to look at"
    if verdict.findings:
        return f"{proof}, with {count(len(verdict.findings), 'finding')} waived"
    if verdict.proof.proof in ("unproved", "unknown"):
        return f"{proof}: {verdict.proof.summary}"
    if verdict.review and verdict.review.points:
        return f"{proof}, with {count(len(verdict.review.points), 'opinion')} of the reviewer"
    if not_checked(verdict):
        return f"{proof}, but not everything was checked"
    is_quiet = not (verdict.support or any(each.change != "added" for each in verdict.tests))
    return f"{proof}, with nothing to look at" if is_quiet else f"{proof}, with no finding"


def not_checked(verdict: Verdict) -> list[str]:
    review = verdict.review
    ending = [f"The review did not come to its end: {review.problem}"] if review and review.problem else []
    return [*verdict.not_checked, *ending, *(review.not_reached if review else ())]


def layout_values(verdict: Verdict) -> dict[str, object]:
    """Return what every layout of a verdict needs. A check that had nothing to check is left out."""
    checks = [
        each.model_copy(update={"summary": _without_a_long_command(each)})
        for each in checks_of(verdict)
        if each.outcome != "skipped" and (each.outcome != "passed" or each.check != "derived")
    ]
    return {
        "verdict": verdict,
        "headline": headline(verdict),
        "checks": checks,
        "findings": _by_weight(verdict),
        "not_checked": not_checked(verdict),
        "is_clear": _is_clear(verdict),
        "results": RESULTS,
        "finding_line": finding_line,
    }


def markdown(head: str, verdict: Verdict | None, problem: str = "", notes: Sequence[str | None] = ()) -> str:
    """Return the text of a comment, or of a job's summary."""
    if not verdict:
        return render("gate/layouts/ungated.md", head=head, problem=problem)
    return render("gate/layouts/comment.md", head=head, notes=notes, **layout_values(verdict))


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
            each.model_dump(exclude={"standing", "reason", "only_shown"})
            | {"tests": each.tests[:MAX_TESTS], "test": next(iter(each.tests), None), "refuses": each.refuses}
            for each in verdict.findings
        ],
        "not_checked": not_checked(verdict),
        **verdict.model_dump(include={"tests", "support", "review"}),
    }


def _is_clear(verdict: Verdict) -> bool:
    is_proved = verdict.proof and verdict.proof.proof in ("proved", "not_needed")
    has_opinions = verdict.review and verdict.review.points
    return bool(is_proved and not (verdict.findings or not_checked(verdict) or has_opinions))


def _by_weight(verdict: Verdict) -> list[Finding]:
    return sorted(verdict.findings, key=lambda each: not each.refuses)


def _without_a_long_command(result: CheckResult) -> str:
    line = result.command or ""
    is_long = len(line) > _LONG_COMMAND and result.outcome == "passed"
    return result.summary.replace(code(one_line(line)), "the command") if is_long else result.summary
