"""Lists a folder. Most of a worktree's folders never change, and their ctime shows that in one call."""

import os
import stat
import time
from pathlib import Path
from typing import NamedTuple

from gitbeat.core.recent import Recent

REMEMBERED_PATHS = 100_000
_SECOND = 10**9


class Contents(NamedTuple):
    """These are paths from the root."""

    mode: int  # This is the folder's own, as it was found.
    files: set[str]  # Links are among these.
    folders: set[str]
    special: set[str]  # These are FIFOs, sockets and devices.


_known: Recent[tuple[tuple[int, int, int], Contents]] = Recent(REMEMBERED_PATHS)


def contents(root: Path, prefix: str) -> Contents:
    """List the folder, opening it up if a command has locked it. `prefix` is empty, or ends in a slash."""
    folder = f"{root}/{prefix}"
    now, status = time.time_ns(), os.lstat(folder)
    # Any new, removed or renamed entry moves a folder's ctime, which no command can set back.
    stamp = (status.st_dev, status.st_ino, status.st_ctime_ns)
    if (known := _known.get((folder, prefix))) and known[0] == stamp:
        return known[1]
    open_up(folder)
    found = Contents(stat.S_IMODE(status.st_mode), set(), set(), set())
    for entry in os.scandir(folder):
        if entry.is_file(follow_symlinks=False) or entry.is_symlink():
            found.files.add(prefix + entry.name)
        else:
            (found.folders if entry.is_dir() else found.special).add(prefix + entry.name)
    # A second change within one tick of the file system's clock would get the same ctime.
    tick = _SECOND // 20 if status.st_ctime_ns % _SECOND else 2 * _SECOND
    if status.st_ctime_ns + tick < now:
        _known.put((folder, prefix), (stamp, found), 5 + sum(map(len, found[1:])))
    return found


def open_up(folder: Path | str) -> None:
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        Path(folder).chmod(stat.S_IRWXU)
