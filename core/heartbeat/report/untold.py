"""Finds what the threads have not been told yet. Each thing has a key, which the log records once it is told."""

import hashlib
from collections.abc import Iterator

from gitbeat.core.heartbeat.report.markers import notice_key
from gitbeat.core.log import events as ev
from gitbeat.core.log.shapes import ReviewNote
from gitbeat.core.log.state import State
from gitbeat.core.log.task import Task
from gitbeat.core.verdict import Finding, Point


def has_untold(state: State) -> bool:
    untold = (
        untold_notices,
        untold_replies,
        stale_pull,
        stale_draft,
        unasked_reviewers,
        untold_gate,
        untold_points,
    )
    return any(any(each(state)) for each in untold)


def untold_notices(state: State) -> Iterator[tuple[str, ev.Event]]:
    for notice in state.conversation.notices:
        if is_current(notice, state) and (key := notice_key(state, notice)) not in state.conversation.told:
            yield key, notice


def untold_replies(state: State) -> Iterator[tuple[str, Task, ReviewNote]]:
    """Each review comment gets the commit, or the reason that there is none."""
    stuck = [state.task] if state.task and state.task.stuck and state.escalation else []
    done = [task for task in state.tasks.values() if task.commit]
    settled = {"done": done, "declined": state.repairs.declined, "stuck": stuck}
    for how, tasks in settled.items():
        for task in tasks:
            for note in task.fix.notes if task.fix else []:
                if (key := f"reply-{note.id}-{task.id}-{how}") not in state.conversation.told:
                    yield key, task, note


def unasked_reviewers(state: State) -> Iterator[tuple[str, str]]:
    """Once their comments are dealt with and the whole branch has passed, it is their turn again."""
    if state.phase != "done" or state.ended or not state.pull_number:
        return
    for task in [*state.tasks.values(), *state.repairs.declined]:
        notes = task.fix.notes if task.fix and task.fix.v > 1 else []  # format 1 would be asked long after
        for login in sorted({note.author for note in notes if note.trusted}):
            if (key := f"review-{task.id}-{login}") not in state.conversation.told:
                yield key, login


def stale_pull(state: State) -> list[str]:
    branch, gated = state.branch, state.pull_gate.result
    if not (branch.pull and branch.release and state.is_finished):
        return []
    waivers = (each for each in state.conversation.waivers if each.check == "review" and not each.head)
    reviews = [gated] if gated and gated.verdict and gated.verdict.review else []
    latest = max(each.seq for each in (branch.release, *waivers, *reviews))
    return (
        [key] if latest > branch.pull.seq and (key := f"pull-{latest}") not in state.conversation.told else []
    )


def stale_draft(state: State) -> list[str]:
    """Only a change in whether a point stands is told, so that what a person chose since is left alone."""
    turns = sum(key.startswith("draft-") for key in state.conversation.told)
    pull = state.branch.pull
    is_stale = pull and state.is_finished and (pull.draft + turns) % 2 != bool(state.objections)
    return [f"draft-{turns}"] if is_stale and not state.ended else []


def untold_points(state: State) -> Iterator[tuple[str, Finding | Point]]:
    """Each point of `/beat review` that has a place gets a comment there, once for each commit."""
    if not ((gated := state.pull_gate.result) and gated.verdict and gated.verdict.review):
        return
    points: list[Finding | Point] = [each for each in gated.verdict.findings if each.source]
    for point in (each for each in (*points, *gated.verdict.review.points) if each.path):
        words = f"{gated.head} {point.model_dump_json(include={'path', 'line', 'source', 'text'})}"
        if (key := f"point-{hashlib.sha256(words.encode()).hexdigest()[:10]}") not in state.conversation.told:
            yield key, point


def untold_gate(state: State) -> list[str]:
    gated = state.pull_gate.result
    return [key] if gated and (key := f"gate-{gated.seq}") not in state.conversation.told else []


def is_current(notice: ev.Event, state: State) -> bool:
    """Nobody is asked for what they have already given."""
    if isinstance(notice, ev.Questioned | ev.Escalated):
        return notice in (state.conversation.question, state.escalation) and not state.ended
    if isinstance(notice, ev.ApprovalRequested):
        last = [event for event in state.conversation.notices if isinstance(event, ev.ApprovalRequested)][-1]
        return notice is last and state.planning.approval_requested and state.phase == "awaiting_approval"
    if isinstance(notice, ev.PlanKept) and not notice.text:
        return state.phase == "awaiting_approval" and notice.plan_hash == state.planning.proposal
    return state.phase == "paused" if isinstance(notice, ev.Rewound) else True
