"""Reading which files the tests loaded. The command could write there too, so none of it is trusted.

Each runner's record names a file in `loads/`, to which all its processes append JSON lines:
`["module", PATH]` or `["read", PATH]`, with an absolute path as the command sees it.
"""

import json
import os
from collections.abc import Collection, Iterator
from pathlib import Path

from gitbeat.core.languages.runners.records import MAX_BYTES, open_regular
from gitbeat.core.languages.runners.results import TestResult
from gitbeat.core.mount import Mount

MAX_PATHS = 300_000
_LINE_BYTES = 30_000
_MAX_LINKS = 40
_ONLY_MODULES_IN = frozenset({"node_modules", "site-packages", "dist-packages", ".pytest_cache"})


def read_loads(
    folder: Path, names: Collection[str], results: list[TestResult], root: Path, mount: Mount
) -> frozenset[str] | None:
    """Return the files that these records list, or None if one is missing, damaged or too large."""
    links = _Links(mount)
    try:
        found = {(kind, links.resolve(mount.outward(path))) for kind, path in _entries(folder, names)}
        test_files = {links.resolve(f"{root}/{each.path}") for each in results if each.path and each.names}
    except (OSError, ValueError, RecursionError):
        return None
    # A test whose own file was not seen ran in a process that was not watched.
    if not test_files <= {path for _, path in found}:
        return None
    own = f"{folder.resolve()}/"
    kept = (_kept(kind, path, root) for kind, path in found if not path.startswith(own))
    return frozenset(filter(None, kept))


def _kept(kind: str, path: str, root: Path) -> str:
    """Return the name under which a file counts, or nothing if it does not."""
    relative = path.removeprefix(f"{root}/")
    if relative == path:
        return path if kind == "module" else ""
    if kind != "module" and not _ONLY_MODULES_IN.isdisjoint(relative.split("/")):
        return ""
    # A reporter also tells of folders, and of attempts that failed.
    return relative if os.path.isfile(path) else ""  # noqa: PTH113


def _entries(folder: Path, names: Collection[str]) -> Iterator[tuple[str, str]]:
    for line in _distinct_lines(folder / "loads", names):
        match json.loads(line):
            case ["module" | "read" as kind, str(path)] if path.startswith("/"):
                # Tests try names that no file can have.
                if "\0" not in path and path.encode(errors="replace").decode() == path:
                    yield kind, path
            case _:
                raise ValueError("The line names no file.")


def _distinct_lines(folder: Path, names: Collection[str]) -> set[bytes]:
    if folder.is_symlink() or any("/" in name for name in names):
        raise ValueError("The record lies elsewhere.")
    lines: set[bytes] = set()
    size = 0
    for name in names:
        with open_regular(folder / name) as file:
            while line := file.readline(_LINE_BYTES):
                lines.add(line)
                size += len(line)
                if size > MAX_BYTES or len(lines) > MAX_PATHS or not line.endswith(b"\n"):
                    raise ValueError("The record is too large, or cut off.")
    return lines


class _Links:
    """Follows symbolic links as the command did, since a link may hold a path of the sandbox."""

    def __init__(self, mount: Mount) -> None:
        self.mount = mount
        self.known = {"": ""}

    def resolve(self, path: str, followed: int = 0) -> str:
        if path not in self.known:
            if len(self.known) > 4 * MAX_PATHS:
                raise ValueError("The record names too many folders.")
            above, _, name = path.rpartition("/")
            self.known[path] = self._step(self.resolve(above, followed), name, followed)
        return self.known[path]

    def _step(self, folder: str, name: str, followed: int) -> str:
        if name in ("", "."):
            return folder
        if name == "..":
            return folder.rpartition("/")[0]
        path = f"{folder}/{name}"
        try:
            target = self.mount.outward(os.readlink(path))  # noqa: PTH115
        except OSError:
            return path
        if followed >= _MAX_LINKS:
            return path
        return self.resolve(target if target.startswith("/") else f"{folder}/{target}", followed + 1)
