"""The server's workers. A wake needs one only for long work, so a command that needs no model never waits."""

import threading

from gitbeat.bot.github.router import Wake
from gitbeat.core.heartbeat.runner import Workers

WORKERS = 8


class WorkerSlots:
    """The line is not kept on disk: each item's log says that work is due, and a sweep finds it."""

    def __init__(self, size: int = WORKERS) -> None:
        self._size = size
        self._working: set[str] = set()
        self._line: dict[str, Wake] = {}  # oldest first
        self._lock = threading.Lock()

    @property
    def room(self) -> int:
        return self._size - len(self._working)

    def take(self, wake: Wake) -> bool:
        with self._lock:
            if self.room:
                self._working.add(wake.key)
            if wake.key in self._working:
                self._line.pop(wake.key, None)
            else:
                self._line.setdefault(wake.key, wake)
            return wake.key in self._working

    def is_in_line(self, wake: Wake) -> bool:
        return wake.key in self._line

    def release(self, wake: Wake) -> None:
        with self._lock:
            self._working.discard(wake.key)

    def call_next(self) -> list[Wake]:
        """Take from the line the wakes that there is room for now."""
        with self._lock:
            return [self._line.pop(key) for key in list(self._line)[: self.room]]


class SlotsForWake(Workers):
    def __init__(self, slots: WorkerSlots, wake: Wake) -> None:
        self._slots = slots
        self._wake = wake

    def is_in_line(self, thread: int | None) -> bool:
        return self._slots.is_in_line(Wake(self._wake.repo, thread))

    def take(self) -> bool:
        return self._slots.take(self._wake)
