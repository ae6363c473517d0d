"""Removes what a command left in a folder that would block or mislead whoever comes next."""

import contextlib
import os
import stat
import subprocess
from collections.abc import Collection
from pathlib import Path

from gitbeat.core.paths import with_folders
from gitbeat.core.workspace.folders import contents, open_up
from gitbeat.core.workspace.listing import SUBMODULE, Listing

_MAX_PATH = 3500  # This leaves room for one more name within the kernel's limit.
_DOT_GITS = [f".{g}{i}{t}" for g in "gG" for i in "iI" for t in "tT"]


def clear_special_files(root: Path) -> list[Path]:
    """Delete FIFOs and sockets, on which git would wait for ever. Return each nested `.git`."""
    nested, prefixes = [], [""]
    while prefixes:
        prefix = prefixes.pop()
        if len(os.fsencode(f"{root}/{prefix}")) > _MAX_PATH:
            remove(root / prefix)
            continue
        found = contents(root, prefix)
        prefixes += [f"{path}/" for path in found.folders]
        for path in found.special:
            (root / path).unlink()
        if prefix:
            paths = (prefix + name for name in _DOT_GITS)
            nested += [root / path for path in paths if path in found.files or path in found.folders]
    return nested


def clear_untracked(root: Path, tracked: Listing, kept: Collection[str], mode: int) -> None:
    """Remove all but what is `kept` and the files at tracked paths, and give folders their `mode` back."""
    entered, spared = tracked.folders | with_folders(each.rpartition("/")[0] for each in kept), set(kept)
    waiting = [("", False)]
    while waiting:
        prefix, is_kept = waiting.pop()
        found = contents(root, prefix)
        if found.mode != mode and not is_kept:
            (root / prefix).chmod(mode)
        strays = [*found.files.difference(tracked.entries)]
        for path in found.folders:
            if tracked.mode(path) == SUBMODULE:
                open_up(root / path)
                remove(root / path / ".git")
            elif path in entered and path not in tracked.entries:
                waiting.append((f"{path}/", is_kept or path in spared))
            else:
                strays.append(path)
        for path in strays:
            is_in_the_way = path in tracked.entries or path in tracked.folders
            if is_in_the_way or not (is_kept or path in spared):
                remove(root / path)
        for path in found.special:
            (root / path).unlink()


def size_of(path: Path) -> int:
    """Return the bytes that a folder takes on its disk."""
    size = 0
    for folder, folders, files in os.walk(path):
        for name in (*folders, *files):
            with contextlib.suppress(OSError):
                size += Path(folder, name).lstat().st_blocks * 512
    return size


def remove(path: Path) -> None:
    """Delete a file or folder, also one that a toolchain made read-only."""
    try:
        _remove(path)
    except (RecursionError, OSError):
        if not _is_folder(path):
            raise
        # These two reach any depth, and follow no link.
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, str(path.absolute())], capture_output=True, check=False)
        if path.exists():
            raise


def _remove(path: Path) -> None:
    if not _is_folder(path):
        path.unlink(missing_ok=True)
        return
    path.chmod(stat.S_IRWXU)
    for child in path.iterdir():
        _remove(child)
    path.rmdir()


def _is_folder(path: Path) -> bool:
    return not path.is_symlink() and path.is_dir()
