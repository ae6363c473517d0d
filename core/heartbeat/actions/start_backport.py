"""Finds what a merged pull request changed, and asks for that on another branch, or says why not."""

from itertools import takewhile

from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.forge import Missing, Pull
from gitbeat.core.heartbeat.heads import branch_ref
from gitbeat.core.heartbeat.locating import new_branch
from gitbeat.core.heartbeat.merging import cherry_pick
from gitbeat.core.log import events as ev
from gitbeat.core.log.shapes import CherryPick
from gitbeat.core.markdown import code
from gitbeat.core.text import listed, one_line
from gitbeat.core.workspace.repository import touched


def perform(context: Context) -> Outcome:
    asked, store, forge = context.state.backport, context.store, context.runner.forge
    assert asked and forge
    try:
        thread = forge.thread(asked.pull)
    except Missing:
        thread = None
    if not (thread and thread.pull and (merged := thread.pull.merge_commit)):
        return _refused(f"#{asked.pull} is not a merged pull request.")
    if not (target := context.heads.branch(asked.base)):
        return _refused(f"There is no branch {code(asked.base)}. Give `/beat backport` one that exists.")
    if not store.has(merged):
        store.fetch(branch_ref(""))
    if not store.has(merged):
        return _refused(f"No branch holds {merged[:7]} any more, as which #{asked.pull} was merged.")
    pick = CherryPick(
        pull=asked.pull, title=one_line(thread.title), old=_before(context, thread.pull, merged), new=merged
    )
    result = cherry_pick(store, pick, target)
    changed = touched(store.changes(target, result.tree))
    if store.is_ancestor(merged, target) or not (changed or result.conflicts):
        return _refused(f"{code(asked.base)} already has the change of #{asked.pull}.")
    if protected := context.config.protected_among(changed):
        return _refused(
            f"#{asked.pull} changes the protected {listed(map(code, protected))}. Backport it by hand."
        )
    request = ev.FixRequested(
        actor=asked.actor,
        cause="backport",
        text=f"Backport #{asked.pull} to {code(asked.base)}.",
        paths=sorted({*changed, *result.conflicts}),
        pick=pick,
        needs_approval=asked.needs_approval,
    )
    return Outcome([new_branch(context.heads, context.state.item, asked.base), request])


def _refused(reason: str) -> Outcome:
    return Outcome([ev.Concluded(kind="no_backport", text=reason)])


def _before(context: Context, pull: Pull, merged: str) -> str:
    """Return the commit that the base had before the merge. A rebase adds several, which keep their authors' dates."""

    def latest(head: str, number: int) -> list[list[str]]:
        lines = context.store.git("log", "--first-parent", f"-{number}", "--format=%P%x00%at %ae %s", head)
        return [line.split("\0") for line in lines.split("\n")]

    head, number = context.heads.of_pull(pull.number), max(pull.commits, 1)
    own = {mark for _, mark in latest(head, number)} if head else set()
    landed = latest(merged, number)
    rebased = list(takewhile(lambda commit: commit[1] in own, landed))
    parents, _ = (rebased or landed[:1])[-1]
    return parents.split()[0]
