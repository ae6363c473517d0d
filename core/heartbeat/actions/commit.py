"""Commits the very tree that the gate passed, and debriefs the op."""

from gitbeat.core.heartbeat.actions.attempts import ELSEWHERE, candidate
from gitbeat.core.heartbeat.actions.context import Context, Landing, Outcome
from gitbeat.core.log import events as ev
from gitbeat.core.log.facts import REPAIR_CAUSES
from gitbeat.core.log.shapes import Debrief
from gitbeat.core.templates import render
from gitbeat.core.workspace.repository import touched


def perform(context: Context) -> Outcome:
    state, task, store = context.state, context.state.task, context.store
    assert task and task.packet and task.result and task.verdict
    assert task.verdict.passed and task.verdict.base == state.branch.tip
    base, tree = task.verdict.base, task.verdict.tree
    report, executor = task.result.report, task.result.actor.name
    if not (candidate(context, task.packet, task.result) and store.has(tree)):
        return Outcome([ev.Discarded(task=task.id, reason=ELSEWHERE)])
    # No gate looks at the commits below, so they must be the branch's or the base's.
    if not state.branch.head and not store.is_ancestor(base, context.base_head()):
        return Outcome(
            [ev.Discarded(task=task.id, reason="the base does not hold the commit that it began on")]
        )
    if task.fix and task.fix.merge and not store.is_ancestor(task.fix.merge, context.base_head()):
        reason = (
            f"{task.id} merges {task.fix.merge[:7]}, which the base does not hold. Merge the base by hand."
        )
        return Outcome([ev.Escalated(cause="push", reason=reason)])
    # What a merge brings from the base is not the repair's doing.
    changed = touched(store.changes(context.start_of(task) if task.fix and task.fix.merge else base, tree))
    cause = REPAIR_CAUSES[task.fix.cause] if task.fix else ""
    title = report.subject or task.package.title
    message = render(
        "heartbeat/actions/commit.md",
        item=state.item,
        task=task,
        title=title,
        changed=changed,
        cause=cause,
        executor=executor,
    )
    commit = context.commit(tree, [base, task.fix.merge] if task.fix and task.fix.merge else [base], message)
    events: list[ev.Event] = [ev.Committed(task=task.id, commit=commit, tree=tree, executor=executor)]
    if op := state.accounting.op_of(task):
        debrief = Debrief(
            intent=op.intent,
            change_surface=changed,
            actions=[report.summary] if report.summary else [],
            decisions=report.decisions,
            follow_ups=report.open_risks,
        )
        events.append(
            ev.OpFinished(op=op.op, task=task.id, outcome="done", evidence_ref=commit, debrief=debrief)
        )
    return Outcome(landing=Landing(commit, events))
