"""Gates what a person pushed, or merges the base in."""

from dataclasses import replace

from gitbeat.core.heartbeat.actions.commit_plan import rendered
from gitbeat.core.heartbeat.actions.context import Context, Landing, Outcome
from gitbeat.core.heartbeat.checks import derived
from gitbeat.core.heartbeat.checks.judgement import Judgement
from gitbeat.core.log import events as ev
from gitbeat.core.log.facts import check_line
from gitbeat.core.log.state import FOR_A_PERSON
from gitbeat.core.markdown import code
from gitbeat.core.plan.base import hash_at
from gitbeat.core.plan.guard import guard_plan
from gitbeat.core.plan.source import PLANS
from gitbeat.core.text import listed
from gitbeat.core.workspace.version import InGit


def perform(context: Context) -> Outcome:
    head = context.state.branch.head
    if not head:
        return Outcome([ev.Synced(merged=context.base_head(), before_any_commit=True)])
    if context.state.branch.ungated_push:
        return _render(context, head) or _gate_push(context, head)
    return _merge(context, head)


def _render(context: Context, head: str) -> Outcome | None:
    """Commit a plan's derived files anew, since whoever edits it in a browser has no hooks."""
    store, name, planned = context.store, context.state.plan_name, context.state.planning.planned
    if not (planned and hash_at(store, head, name) == planned.plan_hash):
        return None
    tree = store.with_files(head, rendered(store, head, name, planned.plan))
    if tree == store.tree_of(head) or not guard_plan(InGit(store, head), f"{PLANS}/{name}"):
        return None
    commit = context.commit(tree, [head], "Render the edited plan")
    committed = ev.PlanCommitted(commit=commit, parent=head, plan_hash=planned.plan_hash)
    return Outcome(landing=Landing(commit, [committed]))


def _gate_push(context: Context, head: str) -> Outcome:
    """A red linter or suite is only a fact here. If it is still red at the release gate, it is repaired."""
    gate = context.gate_input(context.state.branch.start or head, context.store.tree_of(head))
    judgement = Judgement(gate, context.waived(pushed=True))
    judgement.run("secrets")
    judgement.add(derived.check(gate))
    judgement.run("lint", "test")
    verdict = judgement.verdict
    events: list[ev.Event] = [ev.PushGated(head=head, verdict=verdict)]
    if (failure := verdict.failure) and failure.check in FOR_A_PERSON:
        reason = f"What was pushed is kept, and fails {check_line(failure)}. Push a correction."
        events.append(ev.Escalated(cause="push", reason=reason, detail=failure.output, check=failure.check))
    return Outcome(events)


def _merge(context: Context, head: str) -> Outcome:
    store, base, name = context.store, context.base_head(), context.state.branch.base
    if store.is_ancestor(base, head):
        return Outcome([ev.Synced(merged=base)])
    tree, conflicts = store.merge(head, base)
    if protected := context.config.protected_among(conflicts):
        reason = f"{code(name)} conflicts in the protected {listed(map(code, protected))}. Merge it by hand."
        return Outcome([ev.Escalated(cause="push", reason=reason)])
    if conflicts:
        text = f"{code(name)} conflicts with the branch in {listed(map(code, conflicts))}."
        return Outcome([ev.FixRequested(cause="conflict", text=text, paths=conflicts, merge=base)])
    gate = replace(context.gate_input(head, tree), parents=[head, base])
    verdict, events = context.check(gate, "lint", "test"), []
    if (failure := verdict.failure) and not context.state.branch.fails_as_the_base_did(failure):
        on_base = context.check(context.gate_input(base, store.tree_of(base)), "test").failure
        if not on_base or on_base.signature != failure.signature:
            text = f"With {code(name)} merged in, the branch fails {check_line(failure)}."
            return Outcome([ev.FixRequested(cause="conflict", text=text, output=failure.output, merge=base)])
        events = [ev.BaseChecked(commit=base, result=on_base)]
    commit = context.commit(tree, [head, base], f"Merge {name}")
    return Outcome(events, landing=Landing(commit, [ev.Synced(merged=base, commit=commit, verdict=verdict)]))
