"""Has the executor work on each packet that has no result, each in its own worktree, and takes the trees."""

from dataclasses import replace
from functools import partial

from gitbeat.core.agents.command import CommandFailed
from gitbeat.core.agents.executor import implement
from gitbeat.core.agents.tools import EDITING
from gitbeat.core.agents.workbench import ExecutorsToolbox, set_up_for, unfinished
from gitbeat.core.background import in_parallel
from gitbeat.core.heartbeat.actions.attempts import (
    ELSEWHERE,
    attempt_made,
    carried_over,
    outside,
    with_review_tests,
)
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.actions.revising import lesson
from gitbeat.core.log.events import Discarded, Escalated
from gitbeat.core.log.shapes import Actor, Report
from gitbeat.core.log.task import Task
from gitbeat.core.paths import is_glob
from gitbeat.core.workspace.preparation import prepare
from gitbeat.core.workspace.repository import touched
from gitbeat.core.workspace.shell import Shell


def perform(context: Context) -> Outcome:
    tasks = [task for task in context.state.tasks.values() if task.packet and not task.result]

    def attempt(task: Task) -> None:
        context.keep(_attempt(context, task, context.shell(f"executor {task.id}")))

    try:
        in_parallel([partial(attempt, task) for task in tasks[: context.runner.parallel]])
    finally:
        context.worktrees.installs.forget(unfinished(context.state.item))
    return Outcome()


def _attempt(context: Context, task: Task, shell: Shell) -> Outcome:
    packet, store = task.packet, context.store
    assert packet
    if not store.has(packet.base) and context.start_of(task) != packet.base:
        return Outcome([Discarded(task=task.id, reason=ELSEWHERE)])
    start = (
        carried_over(context, task, task.bound, packet.base)
        if packet.continues
        else store.tree_of(packet.base)
    )
    if not start:
        return Outcome([Discarded(task=task.id, reason=ELSEWHERE)])
    start = with_review_tests(context, task, start)
    failure = prepare(shell, packet.base)
    if failure and failure.step == "setup" and task.fix and task.fix.merge:
        # Conflict markers can break setup, so the executor works with what this side installs.
        failure = prepare(shell, context.tip)
        shell.worktree.reset(packet.base)
    # A build that fails may be the very thing to mend.
    if failure and failure.step == "setup":
        reason = f"`commands.setup` {failure.ending}."
        return Outcome([Escalated(cause="error", reason=reason, detail=failure.output[-3000:])])
    planned = [entry for entry in task.bound.owned.entries if not is_glob(entry)]

    def trees() -> tuple[str, str]:
        whole = shell.worktree.snapshot(planned)
        changed = touched(store.changes(packet.base, whole))
        barred = {*outside(context, task.bound, packet.base, whole), *context.config.protected_among(changed)}
        return whole, store.restore(whole, packet.base, sorted(barred))

    toolbox = ExecutorsToolbox(shell, packet.base, trees=trees)
    if not shell.commands.setup:
        toolbox = replace(toolbox, tools=EDITING)
    if packet.continues:
        set_up_for(toolbox, start, start)
    elif shell.commands.build or task.review_tests:
        shell.worktree.reset(packet.base, start)
    agent = context.agent("executor", context.executor_for(task), toolbox, task.id)
    agent = replace(agent, shown=context.images(of_questions=False))
    text, learned = (context.read(packet.file) or b"").decode(errors="replace"), ""
    comments = [note.criterion for note in task.fix.notes] if task.fix else []
    # A merge, a backport and the planner's own package have titles that say what they change.
    is_unnamed = bool(
        task.fix and not (task.fix.merge or task.fix.pick or any(each.package for each in task.requests))
    )
    try:
        report, learned = implement(
            agent, text, is_retry=bool(task.last_failure), comments=comments, names_its_commit=is_unnamed
        )
        tree = shell.worktree.snapshot(planned)
    except CommandFailed as error:
        tree = shell.worktree.snapshot(planned)
        if tree == start:
            # A usage limit, say. No attempt is spent on that.
            reason = f"{error.summary} It changed nothing."
            return Outcome([Escalated(cause="agent", reason=reason, detail=error.output)])
        report = Report(summary=error.output)
    executor = Actor(role="executor", name=agent.model.label)
    made = attempt_made(context, packet, tree, executor, report)
    return replace(made, events=[*made.events, *lesson(executor, learned)])
