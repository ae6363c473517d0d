"""Tells which tracked files a command read and which folders it listed, by their access times."""

import contextlib
import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from gitbeat.core.workspace.listing import SUBMODULE, Listing

# A file system that saves on writes still updates an access time that is as old as this.
_LONG_AGO = 10**18  # nanoseconds, in the year 2001
_INDEX_LEAD_SECONDS = 2


@dataclass(frozen=True)
class Reads:
    files: set[str]
    folders: set[str]  # the root is the empty string
    is_seen: bool = True  # if not, the file system keeps no access times, and everything is listed


class Watch:
    """Make one just after a checkout, and ask it just after the command."""

    def __init__(self, root: Path, listing: Listing) -> None:
        self._root = root
        self._files = [path for path in listing.entries if listing.mode(path) != SUBMODULE]
        self._folders = ["", *listing.folders]
        self._can_see = keeps_access_times(root)
        if self._can_see:
            for path in (*self._files, *self._folders):
                set_back(root / path)
            # `git status` reads each file that is as new as the index.
            later = time.time() + _INDEX_LEAD_SECONDS
            os.utime(root / ".git" / "index", (later, later))

    def reads(self) -> Reads:
        if not self._can_see:
            return Reads(set(self._files), set(self._folders), is_seen=False)
        files = {path for path in self._files if was_read(self._root / path) or _is_linked(self._root / path)}
        return Reads(files, {path for path in self._folders if was_read(self._root / path)})


def keeps_access_times(place: Path) -> bool:
    with tempfile.TemporaryDirectory(dir=place) as name:
        folder, file = Path(name), Path(name, "file")
        file.write_text("text")
        set_back(folder)
        set_back(file)
        for each in folder.iterdir():
            each.read_bytes()
        return was_read(folder) and was_read(file)


def set_back(path: Path) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.utime(path, ns=(_LONG_AGO, path.lstat().st_mtime_ns), follow_symlinks=False)


def was_read(path: Path) -> bool:
    """One that was moved away counts as read."""
    try:
        return path.lstat().st_atime_ns != _LONG_AGO
    except OSError:
        return True


def _is_linked(file: Path) -> bool:
    """A hard link is a copy that takes no reading."""
    return file.lstat().st_nlink > 1
