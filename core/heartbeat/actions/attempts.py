"""Finds an attempt's tree. Another runner may not have it, and rebuilds it from the patch in the log."""

from gitbeat.core.heartbeat.actions.context import Context
from gitbeat.core.log.events import Implemented, PacketGenerated
from gitbeat.core.log.task import Task
from gitbeat.core.workspace import lfs

ELSEWHERE = "its changes are on another runner's disk"


def candidate(context: Context, packet: PacketGenerated, result: Implemented) -> str | None:
    """Rebuilt from the log's patch if need be. One that was redacted, is too large or adds to LFS cannot be."""
    if (
        not context.store.has(packet.base)
        and context.start_of(context.state.tasks[packet.task]) != packet.base
    ):
        return None
    if not context.store.has(result.tree):
        patch = context.read(packet.patch_file)
        if not patch or context.store.apply(packet.base, patch) != result.tree:
            return None
        if not all(
            lfs.is_stored(context.store.path, oid)
            for oid in lfs.pointers(context.store, packet.base, result.tree)
        ):
            return None
    return result.tree


def last_diff(context: Context, task: Task) -> str:
    failure = task.last_failure
    tree = failure and candidate(context, failure.packet, failure.result)
    return context.store.patch(failure.packet.base, tree).decode(errors="replace") if failure and tree else ""
