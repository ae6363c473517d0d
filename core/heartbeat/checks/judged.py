"""Fails when, for a criterion with no `verify`, the planner's model does not clearly say yes to the diff."""

from collections.abc import Iterator

from gitbeat.core.heartbeat.checks.attempt import Attempt
from gitbeat.core.verdict import CheckResult


def check(attempt: Attempt, tree: str, *, is_waived: bool) -> Iterator[CheckResult]:
    criteria = [criterion for criterion in attempt.package.criteria if criterion.kind == "judged"]
    if is_waived:
        for criterion in criteria:
            yield CheckResult(check="judged", outcome="failed", summary="not judged", criterion=criterion.id)
    elif criteria and attempt.judge:
        attempt.gate.announce("judged")
        yield from attempt.judge(criteria, tree)
