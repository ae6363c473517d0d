"""What a command can leave in a folder that would block or mislead whoever comes next."""

import os
import stat
import subprocess
from pathlib import Path

_MAX_PATH = 3500  # leaves room for one more name within the kernel's limit


def clear_special_files(root: Path) -> list[Path]:
    """Delete FIFOs and sockets, on which git would wait for ever. Returns each nested `.git`."""
    nested, folders = [], [str(root)]
    while folders:
        folder = folders.pop()
        if len(os.fsencode(folder)) > _MAX_PATH:
            remove(Path(folder))
            continue
        if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
            Path(folder).chmod(stat.S_IRWXU)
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


def remove(path: Path) -> None:
    """Delete a file or folder, also one that a toolchain made read-only."""
    try:
        _remove(path)
    except (RecursionError, OSError):
        if path.is_symlink() or not path.is_dir():
            raise
        # These two reach any depth, and follow no link.
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, str(path.absolute())], capture_output=True, check=False)
        if path.exists():
            raise


def _remove(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    path.chmod(stat.S_IRWXU)
    for child in path.iterdir():
        _remove(child)
    path.rmdir()
