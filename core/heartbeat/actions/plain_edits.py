"""Makes the attempts that need no model: a suggestion, a backport, and a package's `update`."""

from gitbeat.core.errors import GitbeatError
from gitbeat.core.heartbeat.actions.attempts import carried_over
from gitbeat.core.heartbeat.actions.context import Context
from gitbeat.core.heartbeat.merging import cherry_pick
from gitbeat.core.heartbeat.suggestions import apply_suggestions
from gitbeat.core.languages import is_a
from gitbeat.core.languages.failures.excerpt import failure_excerpt
from gitbeat.core.log.task import Task
from gitbeat.core.markdown import code
from gitbeat.core.workspace.preparation import prepare
from gitbeat.core.workspace.repository import touched


def plain_edit(context: Context, task: Task, base: str) -> str | None:
    """Return the tree of such an attempt, if one is due. If the gate refuses it, the executor goes on from it."""
    store, fix = context.store, task.fix
    if task.package.update and task.package.update != task.updated_with:
        return _updated(context, task, task.package.update, base)
    if not fix or task.attempts:
        return None
    if fix.pick:
        return cherry_pick(store, fix.pick, base).tree
    if fix.cause == "suggestion":
        tree, applied = apply_suggestions(store, base, fix.notes)
        return tree if len(applied) == len(fix.notes) else None
    return None


def _updated(context: Context, task: Task, line: str, base: str) -> str:
    """The command has the network, so it runs on committed code, and on nothing that an executor left."""
    store, shell = context.store, context.shell("update")
    try:
        failure = prepare(shell, base, build=False)
        ran = failure or shell.run(line, "setup")
        written = shell.worktree.snapshot()
    finally:
        shell.worktree.hold(None)  # What it installed serves nobody else.
    if not ran.ok:
        what = "`commands.setup`" if failure else f"The update {code(line)}"
        raise GitbeatError(f"{what} {ran.ending}.\n{failure_excerpt(ran.output)}")
    kept = [path for path in touched(store.changes(base, written)) if is_a(path, "manifests", "locks")]
    start = carried_over(context, task, task.package, base) or store.tree_of(base)
    return store.restore(start, written, kept)
