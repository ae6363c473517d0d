"""A full disk is an outage: it is no fault of an item's, and it leaves no file half written."""

import errno
import os
import re
import tempfile
from pathlib import Path

from gitbeat.core.errors import Unreachable

# A disk is full with less than this, or than a fiftieth of a small one. That leaves room to record what was spent.
SPARE_BYTES, SPARE_FILES = 64 * 2**20, 1000
_NEARLY = 8  # A disk is nearly full with less than this many times as much.
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_SAYS_NO_ROOM = re.compile("no space left on device|disk quota exceeded|ENOSPC", re.IGNORECASE)


class DiskFull(Unreachable):
    def __init__(self, place: Path) -> None:
        super().__init__(f"The disk that holds {place} is full. Make room, as with `gitbeat prune`.")
        self.place = place


def require_room(folder: Path, failure: BaseException | None = None, *, output: str = "") -> None:
    """Raise if the folder or the temporary files have no room.

    A write that failed may have given its room back, so the `failure` or a failed command's `output` counts too.
    """
    places = (folder, Path(tempfile.gettempdir()))
    says_so = bool(_SAYS_NO_ROOM.search(f"{output} {failure or ''}"))
    for place in places:
        if _is_full(place) or (says_so and is_nearly_full(place)):
            raise DiskFull(place) from failure
    if isinstance(failure, OSError) and failure.errno in _NO_ROOM:
        raise DiskFull(folder) from failure


def has_room(folder: Path) -> bool:
    try:
        require_room(folder)
    except DiskFull:
        return False
    return True


def is_nearly_full(folder: Path) -> bool:
    return _is_full(folder, _NEARLY)


def write_whole(path: Path, text: str) -> None:
    """Write the file, which keeps what it had, or stays absent, unless all of `text` is written."""
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".draft-")
    try:
        with os.fdopen(handle, "w") as file:
            file.write(text)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _is_full(folder: Path, margin: int = 1) -> bool:
    try:
        disk = os.statvfs(folder)
        # A quota shows only in a write.
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"x")
    except OSError as error:
        return error.errno in _NO_ROOM
    few_blocks = disk.f_bavail < margin * min(SPARE_BYTES // disk.f_frsize, disk.f_blocks // 50)
    return few_blocks or disk.f_favail < margin * min(SPARE_FILES, disk.f_files // 50)
