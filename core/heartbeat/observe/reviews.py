"""A pull request's review threads: which are open, and what each holds."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from gitbeat.core.heartbeat.commands.parse import split
from gitbeat.core.heartbeat.commands.prose import is_assent, only_introduces
from gitbeat.core.heartbeat.forge import Forge, Remark, Thread
from gitbeat.core.heartbeat.report.markers import is_marked
from gitbeat.core.heartbeat.suggestions import suggestion_in
from gitbeat.core.log.shapes import Quote, ReviewNote
from gitbeat.core.log.state import State
from gitbeat.core.text import clip

MAX_NOTE_CHARS = 4000
MAX_REPLIES = 30
MAX_HUNK_LINES = 40
REWRITTEN = "[edited after the command, and left out]"


def text_at(remark: Remark, command: Remark | None) -> str:
    """Return a comment's text, unless it is no longer what the command's author saw."""
    # GitHub's times are whole seconds, so an edit in the command's own second counts as later.
    edited = command and remark != command and remark.updated >= command.at and remark.updated > remark.at
    return REWRITTEN if edited else remark.body.replace("\r\n", "\n").strip()


def _is_a_point(first: Remark, review: int | None) -> bool:
    """Tell whether a comment asks for a change. A command does not, nor an outdated comment but for a suggestion."""
    assert first.position
    if first.position.reply_to or review not in (None, first.position.review):
        return False
    is_current = first.position.line is not None or (review and suggestion_in(first.body) is not None)
    return bool(is_current) and not (split(first.body).commands or is_marked(first.body))


def _names_its_author(text: str, remark: Remark) -> bool:
    """People shorten a bot's login, as from `coderabbitai[bot]` to CodeRabbit, or just say "the bot"."""
    login = remark.author.lower().removesuffix("[bot]")
    words = set(re.findall(r"[\w-]+", re.sub(r"@[\w-]*gitbeat\S*|\[bot\]", "", text.lower())))
    if not remark.by_app:
        return login in words
    is_shortened = any(len(word) > len("review") and login.startswith(word) for word in words)
    return is_shortened or not words.isdisjoint({login, "bot", "bots"})


@dataclass(frozen=True)
class Reviews:
    forge: Forge
    thread: Thread

    def untaken(self, state: State, review: int | None = None) -> list[Remark]:
        """Return the comments that begin a thread which no repair has taken."""
        firsts = (thread[0] for thread in self._threads.values())
        return [
            first
            for first in firsts
            if first.id not in state.repairs.notes_taken and _is_a_point(first, review)
        ]

    def by_others(self, state: State) -> list[Remark]:
        """Return the open threads of bots and strangers, which are taken only when a writer names them."""
        return [
            each for each in self.untaken(state) if not (self.is_by_a_writer(each) or self.is_resolved(each))
        ]

    def is_by_a_writer(self, remark: Remark) -> bool:
        return not remark.by_app and self.forge.can_write(remark.author)

    def named_notes(self, text: str, state: State) -> list[ReviewNote]:
        """Return the open threads of each reviewer whom the text names."""
        named = (first for first in self.untaken(state) if _names_its_author(text, first))
        return [self.note(first) for first in named if not self.is_resolved(first)]

    def open_notes(self, state: State, review: int | None = None) -> list[ReviewNote]:
        """Return the writers' threads that are neither taken nor resolved."""
        firsts = (first for first in self.untaken(state, review) if self.is_by_a_writer(first))
        return [self.note(first) for first in firsts if not self.is_resolved(first)]

    def whole(self, review: Remark, text: str, state: State) -> list[ReviewNote]:
        """Return a writer's review as notes: its own text, unless that says nothing more, and its open threads."""
        text = clip(text.replace("\r\n", "\n").strip(), MAX_NOTE_CHARS)
        own = [ReviewNote(id=review.id, author=review.author, path="", text=text)]
        threads = self.open_notes(state, review.id)
        has_point = text and (review.asks_for_changes or not is_assent(text))
        return threads if not has_point or (threads and only_introduces(text)) else own + threads

    def notes_for(self, command: Remark | None, text: str, state: State) -> list[ReviewNote]:
        """Return what `/beat fix` is about: its thread or review, its own text, or else all that is open."""
        if command and command.position:
            return [self.note(command, command)]
        if command and command.kind == "review":
            said = f"{split(command.body).before}\n{text}"
            return self.whole(command, said, state) or self.open_notes(state)
        return self.named_notes(text, state) if text else self.open_notes(state)

    def note(self, inline: Remark, command: Remark | None = None) -> ReviewNote:
        """Return the review thread that `inline` is in, up to the command. With no command, only writers are heard."""
        first, *later = self.around(inline)
        assert first.position
        if command:
            later = later[: later.index(command) + 1] if command in later else []
        said = [each for each in later if not is_marked(each.body)]
        said = [each for each in said if command or self.forge.can_write(each.author)]
        trusted = self.is_by_a_writer(first)
        is_disputed = any(not (is_assent(each.body) or split(each.body).commands) for each in said)
        header, *lines = first.position.hunk.split("\n")
        return ReviewNote(
            id=first.id,
            author=first.author,
            path=first.position.path,
            line=first.position.line,
            first_line=first.position.first_line,
            hunk=clip("\n".join([header, *lines[-MAX_HUNK_LINES:]]), MAX_NOTE_CHARS),
            text=clip(text_at(first, None if trusted else command), MAX_NOTE_CHARS),
            trusted=trusted,
            suggestion=suggestion_in(first.body) if trusted and not is_disputed else None,
            resolved=self.is_resolved(first),
            replies=[
                Quote(
                    author=each.author,
                    text=clip(text_at(each, command), MAX_NOTE_CHARS),
                    trusted=self.forge.can_write(each.author),
                )
                for each in said[-MAX_REPLIES:]
            ],
            earlier_replies=len(said[:-MAX_REPLIES]),
        )

    def around(self, inline: Remark) -> list[Remark]:
        """Return an inline comment's review thread, oldest first."""
        return self._threads[inline.root]

    def follows_the_bot(self, remark: Remark) -> bool:
        thread = self.around(remark) if remark.position else [remark]
        return remark != thread[0] and is_marked(thread[thread.index(remark) - 1].body)

    def is_resolved(self, inline: Remark) -> bool:
        return self.around(inline)[0].id in self._resolved

    @cached_property
    def _resolved(self) -> set[int]:
        return self.forge.resolved_threads(self.thread.number)

    @cached_property
    def _threads(self) -> dict[int, list[Remark]]:
        threads = defaultdict(list)
        for remark in self.thread.remarks:
            if remark.position:
                threads[remark.root].append(remark)
        return threads
