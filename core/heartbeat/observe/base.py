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
    if not (pull and state.branch.head) or pull.base == state.branch.base:
        return []
    base = heads.branch(pull.base)
    return [ev.Retargeted(base=pull.base, start=base and store.merge_base(state.branch.head, base))]


def base_moves(state: State, store: Store, heads: Heads) -> list[ev.Event]:
    branch = state.branch
    base = heads.branch(branch.base) if branch.base else None
    if not (base and branch.head and branch.start) or base == branch.start or branch.adopted:
        return []
    pending = [task for task in state.tasks.values() if not task.commit]
    merging = any(task.fix and task.fix.merge for task in pending) or any(
        each.merge for each in state.repairs.requests
    )
    if merging or branch.wants_merge or store.merge_base(base, branch.head) in (base, None):
        return []
    _, conflicts = store.merge(branch.head, base)
    owned = Scope(path for task in pending for path in task.package.owned_files)
    drift = [path for path in touched(store.changes(branch.start, base)) if path in owned]
    return (
        [ev.BaseMoved(commit=base, conflicts=conflicts[:100], drift=drift[:100])]
        if conflicts or drift
        else []
    )
