"""Spaces the wakes of threads that are flooded. One wake reads all that came before it, so nothing is missed."""

import threading
from collections import deque
from dataclasses import dataclass, field

from gitbeat.core.recent import Recent

FLOOD_DELIVERIES, FLOOD_SECONDS = 5, 5.0  # more than so many, within so long
MIN_DELAY, MAX_DELAY = 3.0, 30.0
GAP_SECONDS = 0.5  # between the wakes of all flooded threads together


@dataclass
class _Thread:
    deliveries: deque[float] = field(default_factory=lambda: deque(maxlen=FLOOD_DELIVERIES))
    due: float = 0.0


class Pace:
    def __init__(self) -> None:
        self._threads: Recent[_Thread] = Recent(1000)
        self._last_due = 0.0
        self._lock = threading.Lock()

    def delay(self, key: str, now: float) -> float | None:
        """Return how long the wake of a delivery that has just come should wait."""
        with self._lock:
            self._threads.put(key, thread := self._threads.get(key) or _Thread())
            earlier = thread.deliveries
            is_flooded = len(earlier) == FLOOD_DELIVERIES and now - earlier[0] < FLOOD_SECONDS
            earlier.append(now)
            if not is_flooded:
                return None
            if thread.due <= now:
                turn = max(self._last_due + GAP_SECONDS, now + MIN_DELAY)
                thread.due = self._last_due = min(turn, now + MAX_DELAY)
            return thread.due - now
