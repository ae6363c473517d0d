"""What `commands.setup` installed, kept where no command can write it, and copied into each worktree."""

import contextlib
import json
import os
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from gitbeat.core.workspace import copying
from gitbeat.core.workspace.debris import remove
from gitbeat.core.workspace.disk import write_whole
from gitbeat.core.workspace.locks import locked

# The newest few are kept, and any that was used lately.
KEPT, LATELY_SECONDS = 2, 3600


@dataclass(frozen=True)
class Install:
    keys: list[str]  # the states of the manifests that it serves
    scope: str  # who may use it; empty for everyone
    tree: str  # that it was made from
    with_locks: str  # that tree, with the lock files as setup left them
    paths: list[str]  # from the folder that holds the checkout and HOME
    binaries: list[str]  # the repository's own compiled modules among them, from its root
    has_builds: bool = False  # it holds the compilers' caches too
    name: str = ""


class Installs:
    def __init__(self, root: Path) -> None:
        self._folder = root / "installs"
        self._lock = root / "locks" / "installs"

    def all(self) -> Iterator[Install]:
        for file in self._folder.glob("*/install.json"):
            # It may be going, or a full disk may have cut it off.
            with contextlib.suppress(OSError, ValueError):
                yield Install(**json.loads(file.read_bytes()))

    def find(self, key: str, scope: str) -> Install | None:
        return next((each for each in self.all() if key in each.keys and each.scope in ("", scope)), None)

    def save(self, install: Install, source: Path) -> Install:
        """It replaces any other for the same manifests."""
        self._folder.mkdir(exist_ok=True)
        with locked(self._lock, shared=True):
            folder = Path(tempfile.mkdtemp(dir=self._folder))
            saved = replace(install, name=folder.name)
            (folder / "files").mkdir()
            copying.restore(source, folder / "files", install.paths, {})
            for old in self.all():
                if old.scope == install.scope and install.keys[0] in old.keys:
                    self._retire(old)
            write_whole(folder / "install.json", json.dumps(asdict(saved)))
        self.trim()
        return saved

    def copy(self, install: Install, target: Path, known: copying.Stamps) -> copying.Stamps:
        with locked(self._lock, shared=True):
            os.utime(self._folder / install.name)
            return copying.restore(self._folder / install.name / "files", target, install.paths, known)

    def forget(self, scope: str) -> None:
        for each in self.all():
            if each.scope == scope:
                self._retire(each)
        self.trim()

    def trim(self) -> None:
        with locked(self._lock, wait=False) as held:
            folders = sorted(self._folder.glob("*"), key=lambda each: -each.stat().st_mtime) if held else []
            whole = [each for each in folders if (each / "install.json").exists()]
            for folder in folders:
                is_recent = time.time() - folder.stat().st_mtime < LATELY_SECONDS
                if folder not in whole or not (is_recent or folder in whole[:KEPT]):
                    remove(folder / "install.json")
                    remove(folder)

    def _retire(self, install: Install) -> None:
        remove(self._folder / install.name / "install.json")
