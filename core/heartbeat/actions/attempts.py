"""Finds an attempt's tree. Another runner may not have it, and rebuilds it from the patch in the log."""

from gitbeat.core.gate.secrets import added_secrets
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.log.events import Implemented, PacketGenerated
from gitbeat.core.log.shapes import Actor, Report
from gitbeat.core.log.task import Task
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.workspace import lfs
from gitbeat.core.workspace.repository import touched

ELSEWHERE = "its changes are on another runner's disk"
MAX_PATCH_BYTES = 1_000_000


def attempt_made(
    context: Context, packet: PacketGenerated, tree: str, actor: Actor, report: Report
) -> Outcome:
    """Record an attempt with its patch, so that a runner on another disk can judge the same tree."""
    patch = context.store.patch(packet.base, tree, "--binary", "--full-index")
    files = (
        {packet.patch_file: patch.decode(errors="surrogateescape")} if len(patch) <= MAX_PATCH_BYTES else {}
    )
    result = Implemented(actor=actor, task=packet.task, attempt=packet.attempt, tree=tree, report=report)
    return Outcome([result], files)


def candidate(context: Context, packet: PacketGenerated, result: Implemented) -> str | None:
    """Return an attempt's tree, rebuilt from its patch if need be. A redacted, oversized or LFS patch gives none."""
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


def last_tree(context: Context, task: Task) -> str | None:
    """Return the refused attempt's tree, unless it changed nothing, holds a secret or touches a protected file."""
    if not (failure := task.last_failure):
        return None
    store, base = context.store, failure.packet.base
    tree = candidate(context, failure.packet, failure.result)
    changed = touched(store.changes(base, tree)) if tree else []
    if not (tree and changed) or context.config.protected_among(changed):
        return None
    return None if added_secrets(store, base, tree, context.runner.redact.known) else tree


def carried_over(context: Context, task: Task, package: WorkPackage, base: str) -> str | None:
    """Return the tree that a retry starts from: the last attempt's changes within `package`'s scope, on `base`."""
    if task.start_clean or not (task.last_failure and (tree := last_tree(context, task))):
        return None
    store, old = context.store, task.last_failure.packet.base
    tree = store.restore(tree, old, outside(context, package, old, tree))
    if old != base:
        if task.fix and task.fix.merge:
            return None
        tree, conflicts = store.merge(base, store.commit(tree, [old], "candidate"))
        if conflicts:
            return None
    return None if tree == store.tree_of(base) else tree


def with_review_tests(context: Context, task: Task, tree: str) -> str:
    """Put the review's tests in as they were written. One that the linter has refused may be restyled."""
    refusals = "".join(each.check.output for each in task.failures if each.check.check == "lint")
    present = context.store.listing(tree).entries
    tests = task.review_tests.items()
    fixed = {path: source.encode() for path, source in tests if not (path in refusals and path in present)}
    return context.store.with_files(tree, fixed) if fixed else tree


def outside(context: Context, package: WorkPackage, base: str, tree: str) -> list[str]:
    """Return the changed paths that the check `scope` would refuse."""
    changed, owned = touched(context.store.changes(base, tree)), package.owned
    return [path for path in context.config.held_to_scope(changed) if path not in owned]


def last_diff(context: Context, task: Task) -> str:
    failure = task.last_failure
    tree = failure and candidate(context, failure.packet, failure.result)
    return context.store.patch(failure.packet.base, tree).decode(errors="replace") if failure and tree else ""
