"""Keeps what `commands.setup` installed where no command can write it, and copies it into each worktree."""

import contextlib
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from gitbeat.core.workspace import copying
from gitbeat.core.workspace.cleanup import remove
from gitbeat.core.workspace.disk import write_whole
from gitbeat.core.workspace.locks import locked
from gitbeat.core.workspace.sources import Sources

# The newest few are kept, and any that was used lately.
KEPT, LATELY_SECONDS = 2, 3600
VARIANTS = 4  # One state of the manifests in one scope has at most this many, each from other sources.


@dataclass(frozen=True)
class Install:
    keys: list[str]  # It serves these states of the manifests.
    scope: str  # This says who may use it, and is empty for everyone.
    tree: str  # It was made from this tree.
    with_locks: str  # This is that tree, with the lock files as setup left them.
    after_setup: str  # This is that tree, with every tracked file as setup left it.
    rewritten: list[str]  # Setup builds these tracked files, such as a committed bundle.
    paths: list[str]  # These start from the folder that holds the checkout and HOME.
    binaries: list[str]  # These are the repository's own compiled modules, from its root.
    sources: Sources
    unaccepted: dict[str, bool]  # These paths differ from the trusted commit's, and setup read the true ones.
    unfetched: list[str]  # Setup found these submodules empty.
    has_builds: bool = False  # It holds the compilers' caches too.
    name: str = ""


class Installs:
    def __init__(self, root: Path) -> None:
        self._folder = root / "installs"
        self._lock = root / "locks" / "installs"
        self.used: set[str] = set()  # This run has taken the installs with these names.

    def all(self) -> Iterator[Install]:
        """Yield the installs, the one that was used last first."""
        for folder in self._by_use():
            # It may be going, a full disk may have cut it off, or an earlier release may have written it.
            with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
                fields = json.loads((folder / "install.json").read_bytes())
                yield Install(**fields | {"sources": Sources(**fields["sources"])})

    def use(self, install: Install) -> None:
        self.used.add(install.name)
        with contextlib.suppress(FileNotFoundError):
            os.utime(self._folder / install.name)

    def save(self, install: Install, source: Path, is_replaced: Callable[[Install], bool]) -> Install:
        """Store the install. Others for the same manifests go if it replaces them, or if there are too many."""
        self._folder.mkdir(exist_ok=True)
        with locked(self._lock, shared=True):
            folder = Path(tempfile.mkdtemp(dir=self._folder))
            saved = replace(install, name=folder.name)
            (folder / "files").mkdir()
            copying.restore(source, folder / "files", install.paths, {})
            alike = [old for old in self.all() if old.scope == install.scope and install.keys[0] in old.keys]
            for rank, old in enumerate(alike, 1):
                if rank >= VARIANTS or is_replaced(old):
                    self.retire(old)
            write_whole(folder / "install.json", json.dumps(asdict(saved)))
        self.use(saved)
        self.trim()
        return saved

    def copy(self, install: Install, target: Path, known: copying.Stamps) -> copying.Stamps:
        with locked(self._lock, shared=True):
            os.utime(self._folder / install.name)
            return copying.restore(self._folder / install.name / "files", target, install.paths, known)

    def forget(self, scope: str) -> None:
        for each in self.all():
            if each.scope == scope:
                self.retire(each)
        self.trim()

    def trim(self) -> None:
        with locked(self._lock, wait=False) as held:
            folders = self._by_use() if held else []
            whole = [each for each in folders if (each / "install.json").exists()]
            for folder in folders:
                is_recent = time.time() - folder.stat().st_mtime < LATELY_SECONDS
                if folder not in whole or not (is_recent or folder in whole[:KEPT]):
                    remove(folder / "install.json")
                    remove(folder)

    def _by_use(self) -> list[Path]:
        times = {}
        for folder in self._folder.glob("*"):
            with contextlib.suppress(FileNotFoundError):
                times[folder] = folder.stat().st_mtime
        return sorted(times, key=times.__getitem__, reverse=True)

    def retire(self, install: Install) -> None:
        remove(self._folder / install.name / "install.json")
