"""Migrates the inbox, in which release 2951bf9 kept wakes before its queue had them."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from gitbeat.bot.github.router import Wake


def migrate_inbox(home: Path, put: Callable[[Wake], None]) -> None:
    """Queue each wake that the inbox holds, and only then remove it."""
    if not (home / "inbox.sqlite").exists():
        return
    with closing(sqlite3.connect(home / "inbox.sqlite")) as inbox:
        for (wake,) in inbox.execute("SELECT wake FROM wakes ORDER BY id"):
            put(Wake.stored(json.loads(wake)))
    for path in home.glob("inbox.sqlite*"):
        path.unlink()
