"""What a command can leave in a folder that would block or mislead whoever comes next."""

import os
import stat
import subprocess
from collections.abc import Collection
from pathlib import Path

from gitbeat.core.paths import with_folders
from gitbeat.core.workspace.listing import Listing

_MAX_PATH = 3500  # leaves room for one more name within the kernel's limit


def clear_special_files(root: Path) -> list[Path]:
    """Delete FIFOs and sockets, on which git would wait for ever. Returns each nested `.git`."""
    nested, folders = [], [str(root)]
    while folders:
        folder = folders.pop()
        if len(os.fsencode(folder)) > _MAX_PATH:
            remove(Path(folder))
            continue
        _open_up(folder)
        for entry in list(os.scandir(folder)):
            if entry.is_file(follow_symlinks=False):  # asked first, since nearly all are
                pass
            elif entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)
            elif not entry.is_symlink():
                Path(entry.path).unlink()
            if entry.name.lower() == ".git" and folder != str(root):
                nested.append(Path(entry.path))
    return nested


def clear_untracked(root: Path, tracked: Listing, kept: Collection[str]) -> None:
    """Leaves the tracked paths, for git to put right, and what is `kept`. It asks only folders for their type."""
    entered, spared = tracked.folders | with_folders(each.rpartition("/")[0] for each in kept), set(kept)
    folders = [""]
    while folders:
        prefix = folders.pop()
        _open_up(root / prefix)
        names = os.listdir(root / prefix)  # noqa: PTH208 - Path is slow here
        strays = [path for name in names if (path := prefix + name) not in tracked.entries]
        for path in strays:
            if path in entered and _is_folder(root / path):
                if path not in spared:
                    folders.append(f"{path}/")
                elif path in tracked.folders:
                    clear_special_files(root / path)
            elif path not in spared:
                remove(root / path)
        # git opens these, and would wait for ever on a FIFO.
        for file in (
            root / prefix / name for name in (".gitattributes", ".gitignore", ".gitmodules") if name in names
        ):
            if not (file.is_symlink() or file.is_file()):
                remove(file)
    for path in tracked.submodules:
        if _is_folder(root / path):
            _open_up(root / path)
            remove(root / path / ".git")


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


def _open_up(folder: Path | str) -> None:
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        Path(folder).chmod(stat.S_IRWXU)
