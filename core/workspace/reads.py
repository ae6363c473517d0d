"""Tells which tracked files a command read and which folders it listed, by their access times."""

import contextlib
import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from gitbeat.core.workspace.copying import walk
from gitbeat.core.workspace.listing import SUBMODULE, Listing

# A file system that saves on writes still updates an access time that is as old as this.
_LONG_AGO = 10**18  # This is in nanoseconds, and lies in the year 2001.
_INDEX_LEAD_SECONDS = 2


@dataclass(frozen=True)
class Reads:
    files: set[str]
    folders: set[str]  # The root is the empty string.
    is_seen: bool = True  # If not, the file system keeps no access times, and everything is listed.


class ReadWatch:
    """Make one just after a checkout, and ask it just after the command."""

    def __init__(self, root: Path, listing: Listing) -> None:
        self._root = root
        self._files = [path for path in listing.entries if listing.mode(path) != SUBMODULE]
        self._folders = ["", *listing.folders]
        self._times = self._modified_times()
        self._can_see = keeps_access_times(root)
        if self._can_see:
            for path in (*self._files, *self._folders):
                set_back(root / path)
            # `git status` reads each file that is as new as the index.
            later = time.time() + _INDEX_LEAD_SECONDS
            os.utime(root / ".git" / "index", (later, later))

    def written(self) -> set[str]:
        """Return the files that were written and are still there, even if their content is the same."""
        return {
            path for path, modified in self._modified_times().items() if modified != self._times.get(path)
        }

    def _modified_times(self) -> dict[str, int]:
        return {path: status.st_mtime_ns for path, status in walk(self._root, self._files)}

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
    """Return whether the path was read since it was set back, or was moved away."""
    try:
        return path.lstat().st_atime_ns != _LONG_AGO
    except OSError:
        return True


def _is_linked(file: Path) -> bool:
    """Return whether the file has a hard link, which is a copy that takes no reading."""
    return file.lstat().st_nlink > 1
