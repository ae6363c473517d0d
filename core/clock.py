"""The time by GitHub's clock, once GitHub has told it. This machine's may be wrong, or may jump."""

import time
from datetime import UTC, datetime

# A reply's time is in whole seconds, and takes a while to arrive.
TOLERANCE_SECONDS = 5

_origin: float | None = None  # the true time at which the monotonic clock stood at zero


def now() -> datetime:
    return datetime.fromtimestamp(time.time() if _origin is None else _origin + time.monotonic(), UTC)


def set_to(told: datetime) -> None:
    global _origin
    ours = now()
    is_right = abs((ours - told).total_seconds()) < TOLERANCE_SECONDS
    _origin = (ours if is_right else told).timestamp() - time.monotonic()
