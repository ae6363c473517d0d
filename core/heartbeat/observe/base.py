"""A moved base matters when it conflicts with the branch, or changes what is still to be worked on."""

from collections.abc import Sequence

from gitbeat.core.heartbeat.forge import Thread
from gitbeat.core.heartbeat.heads import Heads
from gitbeat.core.log import events as ev
from gitbeat.core.log.state import State
from gitbeat.core.paths import Scope
from gitbeat.core.workspace.repository import touched
from gitbeat.core.workspace.store import Store


def retargeting(state: State, store: Store, heads: Heads, threads: Sequence[Thread]) -> list[ev.Event]:
    pull = threads[-1].pull if threads else None
    if not (pull and state.head) or pull.base == state.base:
        return []
    base = heads.branch(pull.base)
    return [ev.Retargeted(base=pull.base, start=base and store.merge_base(state.head, base))]


def base_moves(state: State, store: Store, heads: Heads) -> list[ev.Event]:
    base = heads.branch(state.base) if state.base else None
    if not (base and state.head and state.start) or base == state.start or state.adopted:
        return []
    pending = [task for task in state.tasks.values() if not task.commit]
    merging = any(task.fix and task.fix.merge for task in pending) or any(
        each.merge for each in state.fix_requests
    )
    if merging or state.wants_merge or store.merge_base(base, state.head) in (base, None):
        return []
    _, conflicts = store.merge(state.head, base)
    owned = Scope(path for task in pending for path in task.package.owned_files)
    drift = [path for path in touched(store.changes(state.start, base)) if path in owned]
    return (
        [ev.BaseMoved(commit=base, conflicts=conflicts[:100], drift=drift[:100])]
        if conflicts or drift
        else []
    )
