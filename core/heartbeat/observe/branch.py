"""What people do to the work branch. Their commits are always kept."""

import re

from gitbeat.core.heartbeat.heads import Heads
from gitbeat.core.heartbeat.planning.approval import planned
from gitbeat.core.heartbeat.planning.objections import rewrites
from gitbeat.core.log import events as ev
from gitbeat.core.log.ops import abandon
from gitbeat.core.log.shapes import Actor
from gitbeat.core.log.state import State
from gitbeat.core.plan.base import hash_at, plan_base_commit
from gitbeat.core.plan.source import load_plan, plan_path
from gitbeat.core.plan.validate import readiness
from gitbeat.core.text import listed, one_line
from gitbeat.core.workspace.store import Store
from gitbeat.core.yamlfile import Invalid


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
        _pushed(store, branch.head or start, head, start),
        *_edited_plan(state, store, heads, branch.head or start, head),
    ]


def first_sight(store: Store, head: str, base: str) -> ev.Pushed:
    start = store.merge_base(head, base) or base
    return _pushed(store, start, head, start)


def _pushed(store: Store, old: str, head: str, start: str) -> ev.Pushed:
    authors = store.git.records("log", "-z", "--format=%an", head, "--not", old, start)
    actor = Actor(role="operator", name=one_line(listed(dict.fromkeys(authors), 3)) or None)
    return ev.Pushed(actor=actor, commit=head, start=start, commits=len(authors))


def _still_held(state: State, store: Store, start: str, head: str) -> dict[str, str]:
    """A rebase keeps our trailers, and a squash keeps the tree."""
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
