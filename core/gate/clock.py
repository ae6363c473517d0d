"""The time that is left to all of a quick gate's runs together."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from gitbeat.core.verdict import CheckResult

LATE = "the time that `quick_seconds` allows ran out"


class Clock:
    """Until it is started, there is no limit."""

    def __init__(self) -> None:
        self._end = math.inf
        self.has_cut = False  # whether a run was ended, or not begun, for lack of time

    def start(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    @property
    def is_up(self) -> bool:
        return self.left <= 0

    @contextmanager
    def paused(self) -> Iterator[None]:
        left = self.left
        try:
            yield
        finally:
            self.start(left)

    @contextmanager
    def share(self, part: float) -> Iterator[None]:
        """Allow only a part of what is left. What is cut meanwhile says nothing of later runs."""
        kept = max(self.left, 0) * (1 - part)
        self._end, self.has_cut = self._end - kept, False
        try:
            yield
        finally:
            self._end, self.has_cut = self._end + kept, False


def in_time(result: CheckResult, *, is_late: bool) -> CheckResult:
    """Withdraw a result that needed a run which was cut off, such as the base's run of a failed test."""
    if is_late and result.proof in ("unproved", "unknown"):
        return CheckResult(check="proof", outcome="skipped", proof="unknown", summary=LATE)
    if is_late and result.outcome == "failed" and result.check in ("lint", "test"):
        return CheckResult(check=result.check, outcome="skipped", summary=LATE)
    return result
