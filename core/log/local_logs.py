"""The logs that a store holds, read without asking its remote."""

import contextlib
import os
from datetime import UTC, datetime
from functools import lru_cache

from gitbeat.core.log.ref import LOGS
from gitbeat.core.workspace.store import MIRROR, Store

FETCHED = MIRROR + LOGS.removeprefix("refs/")


def fetch_logs(store: Store) -> dict[str, str]:
    heads = store.fetch(LOGS)
    (store.root / "fetched").touch()
    return heads


def fetched_at(store: Store) -> datetime | None:
    """Return when the remote last listed every log."""
    try:
        return datetime.fromtimestamp((store.root / "fetched").stat().st_mtime, UTC)
    except FileNotFoundError:
        return None


def last_moved(store: Store) -> float:
    """Return when any log last changed, from the times of the folders in which git moves refs."""
    latest = 0.0
    for place in (LOGS, FETCHED, "packed-refs", "reftable"):
        with contextlib.suppress(FileNotFoundError):
            latest = max(latest, os.stat(f"{store.path}/{place}").st_mtime)  # noqa: PTH116 - for each page
    return latest


def local_heads(store: Store) -> dict[str, str]:
    """Return each item's head: the fetched one, unless this disk's own has gone on from there."""
    heads: dict[str, str] = {}
    # Sorted by name, so our own come first.
    for line in store.git("for-each-ref", "--format=%(objectname) %(refname)", LOGS, FETCHED).splitlines():
        head, _, ref = line.partition(" ")
        item = ref.removeprefix(LOGS).removeprefix(FETCHED)
        if item not in heads or (heads[item] != head and not _follows(store, heads[item], head)):
            heads[item] = head
    return heads


def says_closed(store: Store, head: str) -> bool:
    """Tell whether a log's STATE.yaml says that it is closed, without parsing it, which would be slow."""
    return b"\nphase: closed\n" in (store.read(head, "STATE.yaml") or b"")


@lru_cache(maxsize=4096)
def _follows(store: Store, newer: str, older: str) -> bool:
    return store.is_ancestor(older, newer)
