"""Temporary folders that a later run can remove if this one is killed."""

import contextlib
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from gitbeat.core.workspace.cleanup import remove, size_of
from gitbeat.core.workspace.locks import locked

_PREFIX, _LOCK = "gitbeat-", "scratch.lock"
_UNLOCKED_SECONDS = 60  # A folder's lock is taken just after its file is made.


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    # TemporaryDirectory's own cleanup changes modes through links in some versions of Python.
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
    try:
        with locked(folder / _LOCK):
            (folder / "tmp").mkdir()
            yield folder / "tmp"
    finally:
        with contextlib.suppress(OSError):
            remove(folder)


def remove_abandoned_scratch() -> int:
    """Remove this user's folders whose process is gone, and return their size in bytes."""
    freed = 0
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            if folder.lstat().st_uid != os.geteuid() or folder.is_symlink():
                continue
            if (folder / _LOCK).lstat().st_mtime < time.time() - _UNLOCKED_SECONDS:
                with locked(folder / _LOCK, wait=False) as is_abandoned:
                    if is_abandoned:
                        freed += size_of(folder)
                        remove(folder)
    return freed
