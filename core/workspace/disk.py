"""A full disk is an outage: it is no fault of an item's, and it leaves no file half written."""

import errno
import os
import tempfile
from pathlib import Path

from gitbeat.core.errors import Unreachable

# Full is less than this, or than a fiftieth of a small disk, so that there is still room to record what was spent.
SPARE_BYTES, SPARE_FILES = 64 * 2**20, 1000
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


class DiskFull(Unreachable):
    def __init__(self, place: Path) -> None:
        super().__init__(f"The disk that holds {place} is full. Make room, as with `gitbeat prune`.")


def require_room(folder: Path, failure: BaseException | None = None) -> None:
    """There, and for temporary files. A write that failed may have given its room back, so `failure` counts too."""
    if isinstance(failure, OSError) and failure.errno in _NO_ROOM:
        raise DiskFull(folder) from failure
    for place in (folder, Path(tempfile.gettempdir())):
        if _is_full(place):
            raise DiskFull(place)


def has_room(folder: Path) -> bool:
    try:
        require_room(folder)
    except DiskFull:
        return False
    return True


def write_whole(path: Path, text: str) -> None:
    """The file keeps what it had, or stays absent, unless all of `text` is written."""
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".draft-")
    try:
        with os.fdopen(handle, "w") as file:
            file.write(text)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _is_full(folder: Path) -> bool:
    try:
        disk = os.statvfs(folder)
        # A quota shows only in a write.
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"x")
    except OSError as error:
        return error.errno in _NO_ROOM
    few_blocks = disk.f_bavail < min(SPARE_BYTES // disk.f_frsize, disk.f_blocks // 50)
    return few_blocks or disk.f_favail < min(SPARE_FILES, disk.f_files // 50)
