"""Fails when it touches `.gitbeat/`, workflows, `.env` files, keys or the repository's `protected` globs."""

from collections.abc import Iterator

from gitbeat.core.heartbeat.checks.attempt import Attempt
from gitbeat.core.markdown import code
from gitbeat.core.text import listed
from gitbeat.core.verdict import CheckResult, check_result
from gitbeat.core.workspace.repository import touched


def check(attempt: Attempt) -> Iterator[CheckResult]:
    paths = attempt.gate.config.protected_among(touched(attempt.changes))
    yield check_result("protected", f"changed protected files: {listed(map(code, paths))}" if paths else None)
