"""Decides what each remark on a thread means. Only people with write permission command the bot."""

import logging
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from gitbeat.core.heartbeat.commands.parse import split
from gitbeat.core.heartbeat.forge import Forge, Remark, Thread
from gitbeat.core.heartbeat.report.markers import is_marked, notice_key, own_comments
from gitbeat.core.log.shapes import Quote, ReviewNote
from gitbeat.core.log.state import State
from gitbeat.core.text import clip

# An older command is history: installing the bot must not start last year's work.
HORIZON = timedelta(days=3)
MAX_QUOTES = 30
MAX_QUOTE_CHARS = 20_000

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Listener:
    forge: Forge
    thread: Thread

    def commands_in(self, remark: Remark, state: State) -> list[str]:
        """The commands that this remark holds and that the item has not answered yet, as typed."""
        if not self._is_new(remark, state):
            return []
        if is_marked(remark.body):
            # Opening a tracking issue is the command to run its plan.
            return ["run"] if remark.kind == "issue" and state.plan_folder else []
        commands = split(remark.body).commands
        if commands and not self.forge.can_write(remark.author):
            logger.info(
                "#%s: ignored a command from %s, who has no write permission", remark.thread, remark.author
            )
            return []
        return commands

    def review_in(self, remark: Remark, state: State) -> list[ReviewNote] | None:
        """For a writer's new review that wants something changed, its inline comments."""
        if remark.kind != "review" or not self._is_new(remark, state) or remark.by_app:
            return None
        notes = self.open_notes(state, review=remark.id)
        return notes if (notes or remark.asks_for_changes) and self.forge.can_write(remark.author) else None

    def open_notes(self, state: State, review: int | None = None) -> list[ReviewNote]:
        """Writers' inline comments that no repair has taken. A reply, a command or an outdated one is none."""
        return [
            _note(remark)
            for remark in self.thread.remarks
            if remark.position and remark.position.line is not None and not remark.position.reply_to
            if review in (None, remark.position.review) and remark.id not in state.repairs.notes_taken
            if not split(remark.body).commands and self.forge.can_write(remark.author)
        ]

    def notes_for(self, command: Remark | None, text: str, state: State) -> list[ReviewNote]:
        """What `/beat fix` is about: the comment that it answers, its own text, or else all that is open."""
        if command and command.position:
            inline = {each.id: each for each in self.thread.remarks if each.position}
            return [_note(inline.get(command.position.reply_to or 0, command))]
        if command and command.kind == "review":
            return self.open_notes(state, review=command.id) or ([] if text else self.open_notes(state))
        return [] if text else self.open_notes(state)

    def _is_new(self, remark: Remark, state: State) -> bool:
        return remark.source not in state.conversation.sources and remark.at >= datetime.now(UTC) - HORIZON

    def answers_question(self, remark: Remark, state: State) -> bool:
        """A writer's plain reply below the planner's question is its answer."""
        question = state.conversation.listening
        if not question or remark.kind != "comment" or remark.source in state.conversation.sources:
            return False
        asked = own_comments(self.thread, state.item, self.forge).get(notice_key(state, question))
        below = remark.id > asked.id if asked else remark.at > question.at
        plain = not is_marked(remark.body) and not split(remark.body).commands
        return below and plain and not remark.by_app and self.forge.can_write(remark.author)

    def quotes(self, command: Remark | None, state: State) -> list[Quote]:
        """What the planner has not seen of the thread, as it stood at the command (None: now)."""
        remarks = list(self.thread.remarks)
        before = remarks[: remarks.index(command) + 1] if command else remarks
        if state.conversation.quoted_up_to is not None:
            heard = [n for n, remark in enumerate(before) if remark.source == state.conversation.quoted_up_to]
            before = before[heard[0] + 1 :] if heard else before[-1:] if command else []
        written = [remark for remark in before if remark.kind != "label" and not is_marked(remark.body)]
        written = written[:1] + written[1:][-MAX_QUOTES:]
        quotes = [(remark, self._as_of(remark, command)) for remark in written]
        return [
            Quote(
                author=remark.author,
                text=clip(text.replace("\r\n", "\n"), MAX_QUOTE_CHARS),
                trusted=self.forge.can_write(remark.author),
            )
            for remark, text in quotes
            if text
        ]

    def _as_of(self, remark: Remark, command: Remark | None) -> str:
        # GitHub's times are whole seconds, so an edit in the command's own second counts as later.
        edited = command is not None and remark != command and remark.updated >= command.at
        # A command's own text reaches the planner as the operator's.
        body = split(remark.body).before if remark == command else remark.body
        if remark.kind != "issue":
            rewritten = edited and remark.updated > remark.at
            return "[edited after the command, and left out]" if rewritten else body.strip()
        title = self.thread.title
        if command and edited and not self.thread.pull:
            title, body = self.forge.issue_as_of(self.thread.number, command.at)
        return f"{title}\n\n{body}".strip()


def _note(remark: Remark) -> ReviewNote:
    assert remark.position
    text = clip(remark.body.replace("\r\n", "\n"), 4000)
    return ReviewNote(
        id=remark.id, author=remark.author, path=remark.position.path, line=remark.position.line, text=text
    )
