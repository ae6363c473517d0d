"""Keeps the threads up to date. Best-effort, and safe to repeat."""

import contextlib
import logging
from collections.abc import Callable, Sequence
from functools import partial

from gitbeat.core.errors import GitbeatError, Unreachable
from gitbeat.core.heartbeat.forge import Forge, Refused, Remark, Thread
from gitbeat.core.heartbeat.report import untold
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
from gitbeat.core.heartbeat.report.markers import own_comments
from gitbeat.core.heartbeat.report.pull import refreshed_body
from gitbeat.core.log import events as ev
from gitbeat.core.log.journal import Journal
from gitbeat.core.log.shapes import ReviewNote
from gitbeat.core.log.task import Task
from gitbeat.core.verdict import Finding, Point

GATE_STATUS = "gitbeat/gate"

logger = logging.getLogger(__name__)


class Teller:
    def __init__(self, forge: Forge, journal: Journal) -> None:
        self._forge = forge
        self._journal = journal
        self.failures: set[str] = set()  # of the latest telling, which tries all that is left again
        self._statuses: dict[int, tuple[int, str]] = {}  # the id and body of each thread's status comment

    def tell(self, seen: Sequence[Thread]) -> bool:
        """Tell the threads what is new. Return false if GitHub was out of reach, so that trying again could help."""
        state, reached = self._journal.state, True
        self.failures = set()
        if seen[0].deleted:
            return True
        steps: dict[str | None, Callable[[], None]] = {None: partial(self._update_status, seen)}
        steps |= {
            key: partial(self._post_notice, key, notice) for key, notice in untold.untold_notices(state)
        }
        steps |= {
            key: partial(self._post_reply, key, task, note)
            for key, task, note in untold.untold_replies(state)
        }
        steps |= dict.fromkeys(untold.stale_pull(state), self._refresh_pull)
        steps |= {key: partial(self._request_review, login) for key, login in untold.unasked_reviewers(state)}
        steps |= dict.fromkeys(untold.stale_draft(state), self._set_draft)
        steps |= dict.fromkeys(untold.untold_gate(state), self._tell_gate)
        steps |= {
            key: partial(self._post_on_its_line, key, point) for key, point in untold.untold_points(state)
        }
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
                self._statuses.clear()
            else:
                if key:  # recorded, so that a comment that someone deletes does not come back
                    self._journal.record("tell", [ev.Told(key=key)])
        return reached

    def _update_status(self, seen: Sequence[Thread]) -> None:
        """Keep the status comment up to date, on the item's thread and on its pull request."""
        state = self._journal.state
        if not state.active:
            return
        ours = [each for each in state.orders if each in self._journal.written_here]
        if (budget := state.accounting.budget) and budget in self._journal.written_here:
            ours.append(budget)
        body = status_comment(state, self._journal.events, ours)
        for number in dict.fromkeys(filter(None, (seen[0].number, state.pull_number))):
            if number not in self._statuses:
                threads = (thread for thread in seen if thread.number == number)
                known = [own_comments(thread, state.item, self._forge).get("status") for thread in threads]
                posted = next(filter(None, known), None) or self._posted(number, "status")
                if not posted and state.conclusion:
                    continue  # The conclusion's own comment says it all.
                self._statuses[number] = (
                    (posted.id, posted.body) if posted else (self._forge.post(number, body), body)
                )
            comment, shown = self._statuses[number]
            if shown != body:
                self._forge.edit(comment, body)
                self._statuses[number] = (comment, body)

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
        asks_back = isinstance(notice, ev.Answered) and notice.asks_back
        if (waits or asks_back) and thread.remarks and not thread.watched:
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
        """Keep the gate's one comment and its commit status up to date."""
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
        """Look for our comment again, since a post whose answer was lost may have landed."""
        return own_comments(self._forge.thread(number), self._journal.item, self._forge).get(key)
