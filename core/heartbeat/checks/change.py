"""Fails when nothing changed."""

from collections.abc import Iterator

from gitbeat.core.heartbeat.checks.attempt import Attempt
from gitbeat.core.verdict import CheckResult, check_result


def check(attempt: Attempt) -> Iterator[CheckResult]:
    yield check_result("change", None if attempt.changes or attempt.gate.parents else "nothing changed")
