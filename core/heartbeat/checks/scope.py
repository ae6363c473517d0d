"""Fails when a path is outside `owned_files`: either side of a rename, a mode or a symlink too."""

from collections.abc import Iterator

from gitbeat.core.heartbeat.checks.attempt import Attempt
from gitbeat.core.markdown import code
from gitbeat.core.text import listed
from gitbeat.core.verdict import CheckResult, check_result
from gitbeat.core.workspace.repository import touched


def check(attempt: Attempt) -> Iterator[CheckResult]:
    owned = attempt.package.owned
    outside = [
        path for path in attempt.gate.config.held_to_scope(touched(attempt.changes)) if path not in owned
    ]
    yield check_result(
        "scope", f"changed outside its scope: {listed(map(code, outside))}" if outside else None
    )
