"""Keeps the threads up to date. Best-effort, and safe to repeat."""

import contextlib
import hashlib
import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from gitbeat.core.errors import GitbeatError, Unreachable
from gitbeat.core.heartbeat.forge import Forge, Refused, Remark, Thread
from gitbeat.core.heartbeat.now import Now
from gitbeat.core.heartbeat.report.compose import (
    gate_comment,
    gate_description,
    gate_state,
    line_comment,
    note_reply,
    notice_comment,
    status_comment,
    transfer_comment,
)
from gitbeat.core.heartbeat.report.markers import notice_key, own_comments
from gitbeat.core.heartbeat.report.pull import refreshed_body
from gitbeat.core.log import events as ev
from gitbeat.core.log.journal import Journal
from gitbeat.core.log.shapes import ReviewNote
from gitbeat.core.log.state import State
from gitbeat.core.log.task import Task
from gitbeat.core.verdict import Finding, Point

GATE_STATUS = "gitbeat/gate"

logger = logging.getLogger(__name__)


class Reporter:
    def __init__(self, forge: Forge, journal: Journal) -> None:
        self._forge = forge
        self._journal = journal
        self.failures: set[str] = set()  # of the latest telling, which tries all that is left again
        self._status: tuple[int, str] | None = None  # the status comment's id and body

    def tell(self, seen: Sequence[Thread]) -> bool:
        """False if GitHub was out of reach, so that trying again could help."""
        state, reached = self._journal.state, True
        self.failures = set()
        if seen[0].deleted:
            return True
        steps: dict[str | None, Callable[[], None]] = {None: partial(self._update_status, seen[0])}
        steps |= {key: partial(self._post_notice, key, notice) for key, notice in untold_notices(state)}
        steps |= {
            key: partial(self._post_reply, key, task, note) for key, task, note in untold_replies(state)
        }
        steps |= dict.fromkeys(stale_pull(state), self._refresh_pull)
        steps |= {key: partial(self._request_review, login) for key, login in unasked_reviewers(state)}
        steps |= dict.fromkeys(stale_draft(state), self._set_draft)
        steps |= dict.fromkeys(untold_gate(state), self._tell_gate)
        steps |= {key: partial(self._post_on_its_line, key, point) for key, point in untold_points(state)}
        if seen[0].moved_to is not None:  # the issue is another repository's now
            steps = {
                key: partial(self._post_transfer, key) for key in {"transferred"} - state.conversation.told
            }
        for key, step in steps.items():
            try:
                step()
            except GitbeatError as error:
                logger.warning("Could not tell the thread of %s: %s", state.item, error)
                self.failures.add(str(error))
                reached &= not isinstance(error, Unreachable)
                self._status = None
            else:
                if key:  # recorded, so that a comment that someone deletes does not come back
                    self._journal.record("tell", [ev.Told(key=key)])
        return reached

    def show(self, seen: Thread, now: Now) -> None:
        """During a long beat."""
        try:
            self._update_status(seen, now)
        except GitbeatError as error:
            logger.warning("Could not tell the thread of %s: %s", self._journal.item, error)
            self._status = None

    def _update_status(self, seen: Thread, now: Now | None = None) -> None:
        state = self._journal.state
        if not state.active:
            return
        body = status_comment(state, self._journal.events, now)
        if not self._status:
            known = own_comments(seen, state.item, self._forge).get("status") or self._posted(
                seen.number, "status"
            )
            self._status = (known.id, known.body) if known else (self._forge.post(seen.number, body), body)
        if self._status[1] != body:
            self._forge.edit(self._status[0], body)
            self._status = (self._status[0], body)

    def _post_notice(self, key: str, notice: ev.Event) -> None:
        """A reply goes where its command was given. Once there is a pull request, people look there."""
        state = self._journal.state
        number = (
            notice.where or (None if isinstance(notice, ev.PullOpened) else state.pull_number) or state.thread
        )
        if not number or own_comments(thread := self._forge.thread(number), state.item, self._forge).get(key):
            return
        asked = state.conversation.asked.get(notice.op) if isinstance(notice, ev.Answered) else None
        source, body = (asked or notice).source, notice_comment(state, notice, key)
        if inline := next((each for each in thread.remarks if each.position and each.source == source), None):
            self._forge.reply(number, inline.root, body)
        else:
            self._forge.post(number, body)
        waits = isinstance(notice, ev.Questioned | ev.ApprovalRequested | ev.Escalated)
        if waits and thread.remarks and not thread.watched:
            # A workflow's condition can see this, and so starts a job for a plain reply on this thread alone.
            with contextlib.suppress(GitbeatError):
                self._forge.react(thread.remarks[0])

    def _post_transfer(self, key: str) -> None:
        state = self._journal.state
        transferred = state.ended and state.ended.how == "transferred"
        if transferred and state.pull_number and not self._posted(state.pull_number, key):
            self._forge.post(state.pull_number, transfer_comment(state, key))

    def _post_reply(self, key: str, task: Task, note: ReviewNote) -> None:
        state = self._journal.state
        number = state.pull_number
        if not number or self._posted(number, key):
            return
        if not note.path:
            self._forge.post(number, note_reply(state, task, note, key))
        elif any(each.position and each.id == note.id for each in self._forge.thread(number).remarks):
            self._forge.reply(number, note.id, note_reply(state, task, note, key))

    def _request_review(self, login: str) -> None:
        assert self._journal.state.pull_number
        with contextlib.suppress(Refused):  # as it is for the pull request's own author
            self._forge.request_review(self._journal.state.pull_number, login)

    def _refresh_pull(self) -> None:
        state = self._journal.state
        assert state.branch.pull
        body = self._forge.thread(state.branch.pull.number).remarks[0].body
        if (fresh := refreshed_body(state, body, self._journal.head)) != body:
            self._forge.edit_pull(state.branch.pull.number, fresh)

    def _set_draft(self) -> None:
        state = self._journal.state
        assert state.branch.pull
        with contextlib.suppress(Refused):  # as it is where a repository has no drafts
            self._forge.set_draft(state.branch.pull.number, draft=bool(state.objections))

    def _post_on_its_line(self, key: str, point: Finding | Point) -> None:
        state, gated = self._journal.state, self._journal.state.pull_gate.result
        assert gated and point.path
        if not self._posted(gated.pull, key):
            # GitHub refuses a file that the pull request leaves alone. The gate's comment has the point too.
            with contextlib.suppress(Refused):
                body = line_comment(state, point, key)
                self._forge.comment_on_line(gated.pull, gated.head, point.path, point.line, body)

    def _tell_gate(self) -> None:
        """One comment is kept up to date."""
        state, gated = self._journal.state, self._journal.state.pull_gate.result
        assert gated
        body = gate_comment(state, gated)
        if not (known := self._posted(gated.pull, "gate")):
            self._forge.post(gated.pull, body)
        elif known.body != body:
            self._forge.edit(known.id, body)
        self._forge.set_status(
            gated.head, GATE_STATUS, state=gate_state(gated), description=gate_description(gated)
        )

    def _posted(self, number: int, key: str) -> Remark | None:
        """Looks again, since a post whose answer was lost may have landed."""
        return own_comments(self._forge.thread(number), self._journal.item, self._forge).get(key)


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
        if _current(notice, state) and (key := notice_key(state, notice)) not in state.conversation.told:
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


def _current(notice: ev.Event, state: State) -> bool:
    """Nobody is asked for what they have already given."""
    if isinstance(notice, ev.Questioned | ev.Escalated):
        return notice in (state.conversation.question, state.escalation) and not state.ended
    if isinstance(notice, ev.ApprovalRequested):
        last = [event for event in state.conversation.notices if isinstance(event, ev.ApprovalRequested)][-1]
        return notice is last and state.planning.approval_requested and state.phase == "awaiting_approval"
    if isinstance(notice, ev.PlanKept) and not notice.text:
        return state.phase == "awaiting_approval" and notice.plan_hash == state.planning.proposal
    return state.phase == "paused" if isinstance(notice, ev.Rewound) else True
