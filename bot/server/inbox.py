"""Keeps a delivery's wake until the queue on SQLite has it. That takes one writer, and running wakes write too."""

import json
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from gitbeat.bot.github.router import Wake

CLEAR_SECONDS = 2


class Inbox:
    def __init__(self, home: Path) -> None:
        self._database = sqlite3.connect(home / "inbox.sqlite", check_same_thread=False, isolation_level=None)
        self._database.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA wal_autocheckpoint=100;"
            "CREATE TABLE IF NOT EXISTS wakes (id INTEGER PRIMARY KEY, wake TEXT, delay REAL)"
        )
        self._turn = threading.Lock()
        self._arrived = threading.Event()
        self._cleared = time.monotonic()
        left = self._database.execute("SELECT id, wake, delay FROM wakes ORDER BY id")
        self._waiting = deque((number, Wake.stored(json.loads(wake)), delay) for number, wake, delay in left)
        self._last_taken: int | None = None
        self.is_stuck = False  # the queue has refused the oldest

    def add(self, wake: Wake, delay: float | None) -> None:
        with self._turn:
            row = self._database.execute(
                "INSERT INTO wakes VALUES (NULL, ?, ?)", (json.dumps(asdict(wake)), delay)
            )
            self._waiting.append((row.lastrowid, wake, delay))
        self._arrived.set()

    def hand_over(self, put: Callable[[Wake, float | None], None]) -> None:
        """Waits a while for wakes. Each stays until `put` has returned for it, and one may be put twice."""
        self._arrived.wait(CLEAR_SECONDS)
        self._arrived.clear()
        while self._waiting:
            try:
                put(*self._waiting[0][1:])
            except Exception:
                self.is_stuck = True
                raise
            self.is_stuck = False
            self._last_taken = self._waiting.popleft()[0]
        # Seldom, since deliveries wait for this write.
        if self._last_taken and time.monotonic() > self._cleared + CLEAR_SECONDS:
            with self._turn:
                self._database.execute("DELETE FROM wakes WHERE id <= ?", (self._last_taken,))
            self._last_taken, self._cleared = None, time.monotonic()
