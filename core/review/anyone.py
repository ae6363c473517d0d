"""Adds the review to the verdict on anyone's change."""

from gitbeat.core.agents.loop import Agent
from gitbeat.core.gate.input import GateInput
from gitbeat.core.review.reviewer import Brief, review_change
from gitbeat.core.verdict import CheckResult, Verdict


def reviewed(verdict: Verdict, gate: GateInput, agent: Agent, request: str) -> Verdict:
    found = review_change(agent, gate, Brief(request, verdict.tests, verdict.findings))
    problem = found.review.problem or ("not all of its claims could be tried" if found.has_untried else None)
    check = CheckResult(
        check="review",
        outcome="skipped" if problem else "passed",
        summary=problem or "",
        findings=found.findings,
    )
    return verdict.model_copy(update={"checks": [*verdict.checks, check], "review": found.review})
