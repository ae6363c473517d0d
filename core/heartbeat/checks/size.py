"""Fails when the diff is over three times `estimated_diff`, where that is given, and over 200 lines."""

from collections.abc import Iterator

from gitbeat.core.heartbeat.checks.attempt import Attempt
from gitbeat.core.verdict import CheckResult, check_result

FACTOR, FLOOR = 3, 200


def check(attempt: Attempt) -> Iterator[CheckResult]:
    if estimate := attempt.package.estimated_diff:
        counts = attempt.gate.store.changed_lines(attempt.gate.base, attempt.gate.tree)
        lines = sum(counts[path] for path in attempt.gate.config.held_to_scope(counts))
        over = lines > max(FACTOR * estimate, FLOOR)
        yield check_result(
            "size", f"{lines} lines changed, where the plan expected about {estimate}" if over else None
        )
