"""Prunes every store under GITBEAT_HOME, for the server and the terminal alike."""

import contextlib
import time

from gitbeat.bot.settings import Settings
from gitbeat.bot.wiring import CLONE_RECORD, held_stores
from gitbeat.core.errors import GitbeatError
from gitbeat.core.heartbeat.prune import DAY, prune
from gitbeat.core.log.local_logs import local_heads, says_closed
from gitbeat.core.workspace.cleanup import remove, size_of
from gitbeat.core.workspace.disk import has_room
from gitbeat.core.workspace.locks import locked
from gitbeat.core.workspace.scratch import remove_abandoned_scratch
from gitbeat.core.workspace.store import Store
from gitbeat.core.workspace.worktree import TREES_LINK, is_ours


def prune_home(settings: Settings, days: float) -> tuple[int, list[str]]:
    """Return the bytes that were freed, and why any store was not finished."""
    freed, problems = remove_abandoned_scratch(), []
    for store in held_stores(settings):
        try:
            freed += prune(store, days)
            if store.root.parent == settings.home / "local":
                freed += _prune_local(store, days)
        except (GitbeatError, OSError) as error:
            problems.append(f"Could not finish pruning {store.root}: {error}")
    return freed, problems


def prune_when_due(settings: Settings) -> None:
    """Prune once a day, when the disk is full, and when a clone is gone. In a terminal, no server does it."""
    stamp = settings.home / "pruned"
    # A failure here must not hide the command's own result, and `gitbeat prune` reports it.
    with contextlib.suppress(GitbeatError, OSError):
        if not stamp.exists() and has_room(settings.home):
            stamp.touch()
        if not has_room(settings.home) or stamp.stat().st_mtime < time.time() - DAY:
            prune_home(settings, settings.gitbeat_keep_days)
            stamp.touch()
        for store in held_stores(settings):
            if _has_lost_its_clone(store) and not _has_open_items(store):
                _remove_if_idle(store)


def _prune_local(store: Store, days: float) -> int:
    """Remove a clone's store once it is unused, or else its old snapshots. The logs are in the clone."""
    # An agent's session that is still open needs the snapshot with which it began.
    before = time.time() - max(days, 1) * DAY
    is_unused = (store.root / "id").stat().st_mtime < before
    is_lost, has_open_items = _has_lost_its_clone(store), _has_open_items(store)
    if (is_lost and is_unused) or (not has_open_items and (is_lost or is_unused)):
        return _remove_if_idle(store)
    size = size_of(store.path / "objects")
    store.git("prune", f"--expire=@{int(before)} +0000")
    return max(size - size_of(store.path / "objects"), 0)


def _has_lost_its_clone(store: Store) -> bool:
    record = store.root / CLONE_RECORD
    return record.is_symlink() and not record.exists()


def _has_open_items(store: Store) -> bool:
    return not all(says_closed(store, head) for head in local_heads(store).values())


def _remove_if_idle(store: Store) -> int:
    with contextlib.ExitStack() as held:
        locks = [locked(store.root / "locks" / name, wait=False) for name in ("gate", "lent", "git")]
        if not all(map(held.enter_context, locks)):
            return 0
        trees = store.root / TREES_LINK
        folders = [trees.resolve(), store.root] if is_ours(trees) else [store.root]
        size = sum(map(size_of, folders))
        # Without its id, what a kill leaves of the store is not taken for a whole one.
        for path in (store.root / "id", store.path, *folders):
            remove(path)
    return size
