"""Copies installed files, and later puts back only those that were touched."""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from gitbeat.core.workspace.cleanup import remove
from gitbeat.core.workspace.folders import open_up

# The keys are relative paths, parents first. A file's stamp holds its ctime, which no command can set back.
Stamps = dict[str, str]


def stamps(root: Path, tops: Iterable[str]) -> Stamps:
    """Return the stamps of everything there, and make it fit to be copied and removed."""
    found = {}
    for name, status in walk(root, tops):
        needed = stat.S_IRWXU if stat.S_ISDIR(status.st_mode) else stat.S_IRUSR
        if not (stat.S_ISDIR(status.st_mode) or stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)):
            remove(root / name)
        elif status.st_mode & needed == needed:
            found[name] = stamp(status)
        else:
            (root / name).chmod(stat.S_IMODE(status.st_mode) | needed)
            found[name] = stamp((root / name).lstat())
    return found


def restore(source: Path, target: Path, tops: list[str], known: Mapping[str, str]) -> Stamps:
    """Make `tops` in `target` what they are in `source`. `known` is what this returned the last time, if anything."""
    for top in tops:
        for parent in reversed(Path(top).parents[:-1]):
            make_folder(target / parent)
    intact = {}
    for name, status in walk(target, tops):
        if known.get(name) == stamp(status):
            intact[name] = known[name]
        else:
            remove(target / name)
    names = list(known) or [name for name, _ in walk(source, tops)]
    copies: dict[int, str] = {}
    for name in names:
        if name not in intact:
            _copy(f"{source}/{name}", f"{target}/{name}", copies)
    return {name: intact.get(name) or stamp(os.lstat(f"{target}/{name}")) for name in names}


def make_folder(path: Path) -> None:
    """Make a real folder, even where a command may have left a link that leads out."""
    if path.is_symlink() or not path.is_dir():
        remove(path)
        path.mkdir()
    else:
        open_up(path)


def walk(root: Path, tops: Iterable[str]) -> Iterator[tuple[str, os.stat_result]]:
    """Yield each path with its status. The caller may remove or open up a folder before it is entered."""
    waiting = list(tops)
    while waiting:
        name = waiting.pop()
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            status = os.lstat(f"{root}/{name}")
            yield name, status
            if stat.S_ISDIR(status.st_mode):
                waiting += [f"{name}/{entry.name}" for entry in os.scandir(f"{root}/{name}")]


def stamp(status: os.stat_result) -> str:
    return str(status.st_mode) if stat.S_ISDIR(status.st_mode) else f"{status.st_ino} {status.st_ctime_ns}"


def _copy(source: str, target: str, copies: dict[int, str]) -> None:
    """Copy one entry. Files that are linked to each other, as by uv and pnpm, stay so."""
    status = os.lstat(source)
    if stat.S_ISDIR(status.st_mode):
        Path(target).mkdir(stat.S_IMODE(status.st_mode))
    elif stat.S_ISLNK(status.st_mode):
        Path(target).symlink_to(Path(source).readlink())
    elif (first := copies.setdefault(status.st_ino, target)) != target:
        os.link(first, target)
    else:
        with open(source, "rb", 0) as old, open(target, "xb", 0) as new:  # noqa: PTH123 - Path is slow here
            try:  # This shares blocks where the file system can.
                while os.copy_file_range(old.fileno(), new.fileno(), 1 << 30):
                    pass
            except (AttributeError, OSError):
                shutil.copyfileobj(old, new)
            os.fchmod(new.fileno(), stat.S_IMODE(status.st_mode))
            os.utime(new.fileno(), ns=(status.st_atime_ns, status.st_mtime_ns))
