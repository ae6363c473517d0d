"""Anyone who can push can write a log. What was not written on this disk is borne out, or done again."""

import hashlib
from collections.abc import Iterator, Sequence

from gitbeat.core.errors import UsageError
from gitbeat.core.heartbeat.commands.parse import parse, split
from gitbeat.core.heartbeat.forge import Forge, Remark, Thread
from gitbeat.core.heartbeat.heads import Heads
from gitbeat.core.heartbeat.planning.amendments import plan_waits
from gitbeat.core.heartbeat.planning.approval import planned
from gitbeat.core.heartbeat.report.markers import is_marked, notice_key, own_comments
from gitbeat.core.heartbeat.report.tell import stale_pull, untold_gate
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.log import events as ev
from gitbeat.core.log.fold import fold
from gitbeat.core.log.journal import Journal
from gitbeat.core.log.state import State
from gitbeat.core.problems import Invalid

Leave = ev.Approved | ev.Waived  # what only a person can give


def foreign_verdicts(journal: Journal) -> Iterator[ev.Doubted]:
    """Those that are about to be committed or published."""
    state, ours = journal.state, journal.witness
    if state.ended:
        return
    if (task := state.task) and task.verdict and task.verdict not in ours:
        yield ev.Doubted(what="gate", task=task.id)
    unpublished = (state.thread and not state.pull_number) or stale_pull(state)
    if unpublished and state.branch.release and state.branch.release not in ours:
        yield ev.Doubted(what="release")
    if untold_gate(state) and state.pull_gate.result and state.pull_gate.result not in ours:
        yield ev.Doubted(what="pull_gate")


def unchecked(journal: Journal) -> list[tuple[Leave | ev.Planned, ev.Doubted]]:
    """On GitHub, what the work still rests on, each with the doubt that would take it back."""
    state, planning = journal.state, journal.state.planning
    if not state.thread or state.ended:
        return []
    pending = [task for task in state.tasks.values() if not task.commit]
    found: list[tuple[Leave | ev.Planned | None, ev.Doubted]] = [
        *((each, ev.Doubted(what="waiver", of=each.seq)) for each in state.conversation.waivers),
        *((task.approval, ev.Doubted(what="approval", task=task.id)) for task in pending),
    ]
    if any(not task.fix for task in pending) and not planning.approval_reason:
        found.append(
            (planning.approval, ev.Doubted(what="approval"))
            if planning.is_approved
            else (planning.planned, ev.Doubted(what="plan"))
        )
    return [(event, doubt) for event, doubt in found if event and event not in journal.witness]


def unfounded(
    runner: Runner, journal: Journal, heads: Heads, threads: Sequence[Thread]
) -> Iterator[ev.Doubted]:
    assert runner.forge
    for event, doubt in unchecked(journal):
        if isinstance(event, ev.Planned):
            if reason := _policy(event, runner, journal, heads):
                yield doubt.model_copy(update={"reason": reason})
                continue
        elif not _was_given(event, journal.state, runner.forge, threads):
            yield doubt
            continue
        journal.witness.add([event])


def leave_key(leave: Leave) -> str:
    """Marks the comment that a terminal posts for it."""
    terms = leave.model_dump_json(include={"plan_hash", "check", "task", "head"})
    return f"{leave.type}-{hashlib.sha256(terms.encode()).hexdigest()[:32]}"


def _policy(event: ev.Planned, runner: Runner, journal: Journal, heads: Heads) -> str | None:
    before = fold(journal.events[: event.seq - 1])
    files = runner.store.files(journal.state.branch.head or heads.base(runner.default_branch()))
    try:
        again = planned(event.plan, event.actor, event.plan_base_commit, files, before, heads.config())
    except Invalid:
        return None  # no work is done until the config is mended
    return plan_waits(again, before, files) if event.amends and before.task else again.needs_approval


def _was_given(leave: Leave, state: State, forge: Forge, threads: Sequence[Thread]) -> bool:
    plan = state.planning.planned
    if isinstance(leave, ev.Approved) and plan and plan.plan_hash == leave.plan_hash != plan.plan.hash():
        return False
    ours = {key: each for thread in threads for key, each in own_comments(thread, state.item, forge).items()}
    if leave_key(leave) in ours:
        return True
    remark = next(
        (each for thread in threads for each in thread.remarks if each.source == leave.source), None
    )
    if not (remark and remark.author == leave.actor.name and _says(remark, leave)):
        return False
    if isinstance(leave, ev.Approved):
        # An approval answers the request that stands last above it, and no later one.
        # Times are in whole seconds, so ids break the tie.
        above = [
            (each.at, each.id, key)
            for key, each in ours.items()
            if key.startswith("approval_requested-") and (each.at, each.id) < (remark.at, remark.id)
        ]
        last = max(above)[2] if above else None
        requests = (each for each in state.conversation.notices if isinstance(each, ev.ApprovalRequested))
        if last not in [notice_key(state, each) for each in requests if each.plan_hash == leave.plan_hash]:
            return False
    return forge.can_write(remark.author)


def _says(remark: Remark, leave: Leave) -> bool:
    wanted = ("waive", leave.check) if isinstance(leave, ev.Waived) else ("approve", "")
    for typed in [] if is_marked(remark.body) else split(remark.body).commands:
        try:
            command = parse(typed, remark.author)
        except UsageError:
            continue
        if (command.verb, (command.check or "").lower()) == wanted:
            return True
    return False
