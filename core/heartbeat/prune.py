"""Removes from a store's folder what no open item needs. It never touches a log, nor what is in use."""

import contextlib
import os
import re
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from gitbeat.core.log.fold import fold
from gitbeat.core.log.local_logs import local_heads, says_closed
from gitbeat.core.log.ref import UnreadableLog, read_events
from gitbeat.core.workspace.cleanup import remove
from gitbeat.core.workspace.git import FETCH_TIMEOUTS
from gitbeat.core.workspace.installs import Installs
from gitbeat.core.workspace.locks import locked
from gitbeat.core.workspace.packs import LENT, PACKS
from gitbeat.core.workspace.store import Store
from gitbeat.core.workspace.worktree import TREES_LINK, is_ours

DAY = 24 * 3600
_BY_ITEM = ("turns", "witnessed", "locks/items")
# What earlier releases kept, and the locks that they hold meanwhile.
_OUTDATED = ("work", "cache", "gate", "doctor", "pushed", "passed")
_THEIR_LOCKS = ("gate", "doctor", "pushes")
_KEPT = "refs/kept/"


def prune(store: Store, days: float) -> int:
    """Remove what is no longer needed and is older than `days`, and return how many bytes that was."""
    pruning = _Pruning(store, time.time() - days * DAY)
    with locked(store.root / "locks" / "prune"):
        # First, since it takes no room to do, and may give the room that the rest needs.
        pruning.gits_debris()
        heads = local_heads(store)
        still_open = {item: head for item, head in heads.items() if not says_closed(store, head)}
        pruning.outdated()
        pruning.items(but=set(still_open))
        pruning.caches(set(still_open))
        _keep_attempts(store, still_open.values())
        # Loose, a log takes some twenty times the room.
        settings = ("-c", "gc.auto=256", "-c", "gc.autoPackLimit=10", "-c", "gc.autoDetach=false")
        store.git.attempt(*settings, "gc", "--auto", "--quiet")
    return pruning.freed


class _Pruning:
    def __init__(self, store: Store, before: float) -> None:
        self.freed = 0
        self._store, self._root, self._before = store, store.root, before

    def gits_debris(self) -> None:
        """Remove what killed git commands left. While others run, it is known by being older than any command gets."""
        path, git = self._store.path, self._store.git
        assert git.in_use
        with locked(git.in_use, wait=False) as quiet:
            patterns = (
                "objects/*/tmp_*",
                "objects/pack/.tmp-*",
                "*.lock",
                "refs/**/*.lock",
                "fast_import_crash_*",  # of earlier releases
            )
            found = (file for pattern in patterns for file in path.glob(pattern))
            self._expire(found, time.time() - (0 if quiet else git.seconds * FETCH_TIMEOUTS + 60))

    def outdated(self) -> None:
        items = (f"items/{each.name}" for each in self._within("work"))
        if all(self._is_free(lock) for lock in (*_THEIR_LOCKS, *items)):
            self._expire((self._root / name for name in _OUTDATED), self._before)

    def items(self, but: set[str]) -> None:
        for item in {each.name for folder in _BY_ITEM for each in self._within(folder)} - but:
            paths = [self._root / folder / item for folder in _BY_ITEM]
            if max(map(_written, paths)) <= self._before:
                with locked(self._root / "locks" / "items" / item, wait=False) as alone:
                    self._remove(paths if alone else ())

    def caches(self, open_items: set[str]) -> None:
        """Open items keep the first worktree, the installs that serve them, and the last day's results."""
        installs, elsewhere = Installs(self._root), self._root / TREES_LINK
        with locked(self._root / "locks" / "lent", wait=False) as idle:
            results = (file for file in (self._root / "runs").rglob("*") if not file.is_dir())
            wanted = open_items or not idle
            self._expire(results, min(self._before, time.time() - DAY) if wanted else self._before)
            if not idle:
                return
            trees = [*self._within("trees"), *(elsewhere.iterdir() if is_ours(elsewhere) else ())]
            self._expire((each for each in trees if not (open_items and each.name == "0")), self._before)
            if is_ours(elsewhere) and not any(elsewhere.iterdir()):
                elsewhere.resolve().rmdir()
                elsewhere.unlink()
            installs.trim()
            serving = {each.name for each in installs.all() if open_items and each.scope in ("", *open_items)}
            self._expire(
                (each for each in self._within("installs") if each.name not in serving), self._before
            )
            self._expire(self._within(LENT), self._before)
            if not open_items:
                self._expire([self._root / PACKS], self._before)
                self._expire(self._store.path.glob("lfs/objects/*/*/*"), self._before)

    def _within(self, folder: str) -> list[Path]:
        return list((self._root / folder).glob("*"))

    def _is_free(self, lock: str) -> bool:
        if not (path := self._root / "locks" / lock).exists():
            return True
        with locked(path, wait=False) as free:
            return free

    def _expire(self, paths: Iterable[Path], before: float) -> None:
        self._remove([path for path in paths if _written(path) <= before])

    def _remove(self, paths: Iterable[Path]) -> None:
        for path in filter(os.path.lexists, paths):
            size = sum(each.st_blocks * 512 for each in _stats(path))
            # First, so that an install that is half gone is not taken for a whole one.
            if path.parent.name == "installs" and path.is_dir():
                remove(path / "install.json")
            remove(path)
            self.freed += size


def _keep_attempts(store: Store, heads: Iterable[str]) -> None:
    """git drops a tree that no ref reaches after two weeks, and the log has no patch of a large attempt."""
    trees = set()
    for head in heads:
        try:
            tasks = [task for task in fold(read_events(store, head)).tasks.values() if not task.commit]
        except UnreadableLog:
            continue
        results = (
            each for task in tasks for each in (task.result, task.last_failure and task.last_failure.result)
        )
        trees |= {each.tree for each in results if each and re.fullmatch("[0-9a-f]{40,64}", each.tree)}
    kept = set(store.git("for-each-ref", "--format=%(objectname)", _KEPT).split())
    lines = [f"delete {_KEPT}{tree}\n" for tree in kept - trees]
    lines += [f"update {_KEPT}{tree} {tree}\n" for tree in trees - kept if store.has(tree)]
    if lines:
        store.git("update-ref", "--stdin", stdin="".join(lines).encode())


def _written(path: Path) -> float:
    """Return when a path was last written. For a folder, that is the latest of itself and what it holds directly."""
    try:
        inside = list(path.iterdir()) if path.is_dir() and not path.is_symlink() else []
        return max(each.lstat().st_mtime for each in (path, *inside))
    except FileNotFoundError:
        return time.time() if os.path.lexists(path) else 0


def _stats(path: Path) -> Iterator[os.stat_result]:
    folders = [path]
    while folders:
        with contextlib.suppress(OSError):
            yield (found := folders.pop()).lstat()
            folders += [] if found.is_symlink() else found.iterdir()
