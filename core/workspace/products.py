"""Sorts what setup left into other people's packages, metadata, and what it may have made of the tree."""

import contextlib
import csv
import os
import posixpath
import stat
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from pathlib import Path

from gitbeat.core.languages.base import matches
from gitbeat.core.workspace import copying
from gitbeat.core.workspace.sandbox import CHECKOUT, HOME

_PACKAGES = f"""node_modules/ .yarn/ .pnp.* .pnpm-store/ vendor/ .bundle/ {HOME}/.*/ {HOME}/.* {HOME}/go/pkg/
    {HOME}/Library/"""
METADATA = """*.egg-info/ *.dist-info/ *.egg-link *.pth __pycache__/ _version.py __version__.py version.py
    _virtualenv.py .husky/ .pdm-build/ .pdm-python *.lock *-lock.* *.log"""
_INSTALLED_PROGRAMS = f"{HOME}/.cargo/bin/"
_SITE = "/site-packages/"


class Products:
    """Paths are from the area, which holds the checkout and HOME."""

    def __init__(self, area: Path, tops: Iterable[str]) -> None:
        self._area = area
        self.files: list[str] = []
        self._links: list[str] = []
        self._by_name: dict[str, list[tuple[str, int]]] = defaultdict(list)  # Each path has its size.
        for path, status in copying.walk(area, tops):
            if stat.S_ISLNK(status.st_mode):
                self._links.append(path)
            elif stat.S_ISREG(status.st_mode):
                self.files.append(path)
                self._by_name[posixpath.basename(path)].append((path, status.st_size))

    @cached_property
    def own(self) -> list[str]:
        """Return the files that no package manager is known to have put there."""
        environments = tuple(path.removesuffix("pyvenv.cfg") for path, _ in self._by_name["pyvenv.cfg"])
        recorded = self._recorded()

        def is_own(path: str) -> bool:
            if _SITE in path and path.startswith(environments):
                return path not in recorded
            if matches(path, _INSTALLED_PROGRAMS):
                return True
            return not (path.startswith(environments) or matches(path, _PACKAGES))

        return [path for path in self.files if is_own(path) and not matches(path, METADATA)]

    @cached_property
    def has_python_project(self) -> bool:
        """Return whether a Python project was installed from a folder, editable or not."""
        origins = (self._text(path) for path, _ in self._by_name["direct_url.json"])
        has_egg_info = any(".egg-info/" in path for path, _ in self._by_name["PKG-INFO"])
        return has_egg_info or any('"dir_info"' in origin for origin in origins)

    @property
    def has_python_environment(self) -> bool:
        return bool(self._by_name["RECORD"])

    @cached_property
    def linked(self) -> set[str]:
        """Return the paths in the checkout to which a link leads."""
        root = self._area.resolve() / CHECKOUT
        targets = (Path(os.path.realpath(self._area / link)) for link in self._links)
        return {target.relative_to(root).as_posix() for target in targets if target.is_relative_to(root)}

    def copies(self, tracked: Collection[str], read: Callable[[str], bytes | None]) -> dict[str, list[str]]:
        """Return the copies of each tracked file that has any under its own name. `read` gives its content."""
        found = {}
        for path in tracked:
            namesakes = self._by_name.get(posixpath.basename(path))
            if namesakes and (content := read(path)):
                alike = [name for name, size in namesakes if size == len(content)]
                alike = [name for name in alike if not matches(name, "*.dist-info/ *.egg-info/")]
                if same := [name for name in alike if self._bytes(name) == content]:
                    found[path] = same
        return found

    def _recorded(self) -> set[str]:
        """Return the files that Python's installers list as theirs."""
        found = set()
        for record, _ in self._by_name["RECORD"]:
            site = posixpath.dirname(posixpath.dirname(record))
            with contextlib.suppress(csv.Error):
                found |= {f"{site}/{row[0]}" for row in csv.reader(self._text(record).splitlines()) if row}
        return found

    def _text(self, path: str) -> str:
        return self._bytes(path).decode(errors="replace")

    def _bytes(self, path: str) -> bytes:
        with contextlib.suppress(OSError):
            return (self._area / path).read_bytes()
        return b""
