"""What people do to the work branch and its base. Their commits are always kept."""

import re
from collections.abc import Sequence

from gitbeat.core.heartbeat.forge import Thread
from gitbeat.core.heartbeat.heads import Heads
from gitbeat.core.heartbeat.planning.approval import planned
from gitbeat.core.heartbeat.planning.objections import rewrites
from gitbeat.core.log import events as ev
from gitbeat.core.log.ops import abandon
from gitbeat.core.log.shapes import Actor
from gitbeat.core.log.state import State
from gitbeat.core.paths import WORKFLOWS, Scope
from gitbeat.core.plan.base import hash_at, plan_base_commit
from gitbeat.core.plan.source import load_plan, plan_path
from gitbeat.core.plan.validate import readiness
from gitbeat.core.problems import Invalid
from gitbeat.core.workspace.repository import touched
from gitbeat.core.workspace.store import Store


def branch_moves(state: State, store: Store, heads: Heads) -> list[ev.Event]:
    branch = state.branch
    if not branch.name or (head := heads.branch(branch.name)) == branch.head:
        return []
    base = heads.branch(branch.base)
    if not head:
        # With no pull request to say so, a branch that is gone and whose head the base holds was merged.
        merged = base and branch.head and not state.thread and store.is_ancestor(branch.head, base)
        return [ev.Ended(how="merged") if merged else ev.Rewound()]
    start = (base and store.merge_base(head, base)) or branch.start or head
    if branch.head and not store.is_ancestor(branch.head, head):
        return [ev.Rewound(commit=head, start=start, kept=_still_held(state, store, start, head))]
    return [
        heads.pushed(branch.head or start, head, start),
        *_edited_plan(state, store, heads, branch.head or start, head),
    ]


def _still_held(state: State, store: Store, start: str, head: str) -> dict[str, str]:
    """Return our commits that a rewritten branch holds. A rebase keeps our trailers, and a squash the tree."""
    ours = state.branch.head
    squashed = ours and store.has(ours) and store.tree_of(ours) == store.tree_of(head)
    kept = dict.fromkeys(state.done, head) if squashed else {}
    for record in store.git.records("log", "-z", "--reverse", "--format=%H%n%B", f"{start}..{head}"):
        for name in re.findall(rf"Gitbeat-Task: {re.escape(state.item)} (\S+)", record):
            kept[name] = record.partition("\n")[0]
    return {name: commit for name, commit in kept.items() if name in state.done}


def _edited_plan(state: State, store: Store, heads: Heads, old: str, head: str) -> list[ev.Event]:
    planning = state.planning
    path = plan_path(state.plan_name)
    content = store.read(head, path)
    if state.branch.adopted or content is None or content == store.read(old, path):
        return []
    files = store.files(head)
    try:
        config, source = heads.config(), load_plan(content, path)
        if source.plan.hash() == hash_at(store, old, state.plan_name) and not state.escalation:
            return []
        source.require([*readiness(source.plan, files, config, state.done), *rewrites(state, source.plan)])
    except Invalid as invalid:
        reason = f"The plan pushed in {head[:7]} cannot be used. Push a corrected one."
        return [ev.Escalated(cause="push", reason=reason, detail=str(invalid))]
    base = plan_base_commit(store, head, state.plan_name, source.plan.hash())
    event = planned(source.plan, Actor(role="operator"), base, files, state, config)
    # Editing a plan that waits is not approving it.
    waited = planning.planned.needs_approval if planning.planned and planning.approval_reason else None
    waits = event.needs_approval or waited
    event = event.model_copy(update={"needs_approval": waits, "seen": state.conversation.last_heard})
    return [*abandon(state, [package.id for package in source.plan.work_packages]), event]


def retargeting(state: State, store: Store, heads: Heads, threads: Sequence[Thread]) -> list[ev.Event]:
    pull = threads[-1].pull if threads else None
    if not (pull and state.branch.head) or pull.merged or pull.base == state.branch.base:
        return []
    base = heads.branch(pull.base)
    return [ev.Retargeted(base=pull.base, start=base and store.merge_base(state.branch.head, base))]


def base_moves(state: State, store: Store, heads: Heads, threads: Sequence[Thread]) -> list[ev.Event]:
    """Report a move of the base that conflicts with the branch, or changes what is still to be worked on."""
    branch = state.branch
    base = heads.branch(branch.base) if branch.base else None
    outdated = outdated_workflows(state, store, heads, branch.start) if branch.start else []
    if base and outdated and not branch.wants_merge:
        return [ev.BaseMoved(commit=base, drift=outdated[:100])]
    # GitHub starts no workflow while it sees a conflict, even one that git here does not.
    return move_to_merge(state, store, base, anyway=in_conflict(threads))


def move_to_merge(state: State, store: Store, base: str | None, *, anyway: bool) -> list[ev.Event]:
    """Report a base that has to be merged in. Git alone tells this, so it costs no request."""
    branch = state.branch
    if not (base and branch.head and branch.start) or base == branch.start or branch.adopted:
        return []
    if state.is_merging or branch.wants_merge or store.merge_base(base, branch.head) in (base, None):
        return []
    pending = [task for task in state.tasks.values() if not task.commit]
    _, conflicts = store.merge(branch.head, base)
    owned = Scope(path for task in pending for path in task.package.owned_files)
    drift = [path for path in touched(store.changes(branch.start, base)) if path in owned]
    moved = ev.BaseMoved(commit=base, conflicts=conflicts[:100], drift=drift[:100])
    return [moved] if conflicts or drift or anyway else []


def in_conflict(threads: Sequence[Thread]) -> bool:
    return any(thread.pull and thread.pull.conflicts for thread in threads)


def outdated_workflows(state: State, store: Store, heads: Heads, start: str) -> list[str]:
    """GitHub takes a new branch that holds a workflow's older form for an edit of it, and refuses the bot's push."""
    base = heads.branch(state.branch.base) if state.thread and not state.branch.head else None
    changed = touched(store.changes(start, base)) if base and base != start else []
    return [path for path in changed if path.startswith(f"{WORKFLOWS}/")]


def ungated_head(state: State, heads: Heads, threads: Sequence[Thread]) -> list[ev.Event]:
    """With `gate_pulls`, ask for each new head of the pull request to be gated once the bot's own work is done."""
    pull = threads[-1].pull if threads and threads[-1].open else None
    if not pull or pull.from_fork or state.phase in ("planning", "working"):
        return []
    last, head = state.pull_gate.request, heads.branch(pull.branch)
    if not head or (last and last.head == head):
        return []
    try:
        return [heads.gate_request(pull)] if heads.config().gate_pulls else []
    except Invalid:
        return []  # the status `gitbeat/plans` says why
