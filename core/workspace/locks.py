"""File locks. The system frees them when their process dies, so none is ever left stale."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def locked(path: Path, *, wait: bool = True, shared: bool = False) -> Iterator[bool]:
    """Yield whether the lock is held, which it always is after waiting. Its holder may delete the file."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
    while True:
        with path.open("ab", buffering=0) as file:
            try:
                fcntl.flock(
                    file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB)
                )
                held = True
            except BlockingIOError:
                held = False
            if not held or not _was_deleted(path, os.fstat(file.fileno())):
                yield held
                return


def _was_deleted(path: Path, opened: os.stat_result) -> bool:
    try:
        return not (opened.st_nlink or os.path.samestat(opened, path.stat()))
    except FileNotFoundError:
        return True
