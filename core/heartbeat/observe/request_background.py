"""What a request points at: the thread above it and the issues that it links, as they stood at the time."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from gitbeat.core.heartbeat.commands.parse import split
from gitbeat.core.heartbeat.forge import Forge, Refused, Remark, Thread
from gitbeat.core.heartbeat.observe.links import issue_links
from gitbeat.core.heartbeat.observe.reviews import Reviews, text_at
from gitbeat.core.heartbeat.report.markers import is_marked, read_marker
from gitbeat.core.log.shapes import Background, Quote, ReviewNote
from gitbeat.core.log.state import State
from gitbeat.core.markdown import code
from gitbeat.core.text import clip, count, listed, one_line

MAX_LINKS = 5
MAX_DIFF_CHARS = 12_000
MAX_OWN = 10  # older comments of whoever gives the command: "the value from my comment above"


@dataclass(frozen=True)
class Bounds:
    comments: int
    each: int  # characters
    total: int


OWN_THREAD, LINKED = Bounds(30, 20_000, 80_000), Bounds(10, 6000, 12_000)


@dataclass
class Gathering:
    """Gathers one request's background. What the item's log already holds is not quoted again."""

    forge: Forge
    reviews: Reviews
    state: State
    command: Remark | None  # None for one from a terminal, which is given now
    is_question: bool = False
    _quotes: list[Quote] = field(default_factory=list)
    _left_out: list[str] = field(default_factory=list)

    def whole(self, text: str, notes: Sequence[ReviewNote] = ()) -> Background:
        """Quote the whole thread. `text` is the command's own, and `notes` are the review threads that go with it."""
        self._quote_above(notes, only_writers=False)
        return self.links(text, notes)

    def of_writers(self, text: str) -> Background:
        """Quote only writers, since the work may have been approved without a stranger's later words."""
        self._quote_above((), only_writers=True)
        return self.links(text)

    def links(self, text: str, notes: Sequence[ReviewNote] = ()) -> Background:
        """Quote what the request links to. Links count in anyone's issue, but not in a stranger's comment."""
        texts = [text, *(each.text for each in Background(notes=notes).voices if each.trusted)]
        texts += [each.text for each in self._quotes if each.key.startswith("issue:")]
        texts += [each.text for each in reversed(self._quotes) if each.trusted]
        links = issue_links(texts, self.reviews.thread.url)
        own = (self.reviews.thread.number, self.state.thread, self.state.pull_number)
        numbers = [each for each in links if isinstance(each, int) and each not in own]
        for number in numbers[:MAX_LINKS]:
            self._quote_linked(number)
        if more := [f"#{number}" for number in numbers[MAX_LINKS:]]:
            self._left_out.append(f"{listed(more)} (only {MAX_LINKS} links are followed)")
        if foreign := [each for each in links if isinstance(each, str)]:
            self._left_out.append(f"{listed(map(code, foreign))} (in another repository)")
        return Background(quotes=self._quotes, notes=notes, left_out=self._left_out)

    def only(self, remarks: Sequence[Remark]) -> Background:
        self._quote(self.reviews.thread, remarks[:MAX_OWN], OWN_THREAD)
        return Background(quotes=self._quotes, left_out=self._left_out)

    def _quote_above(self, notes: Sequence[ReviewNote], *, only_writers: bool) -> None:
        thread, noted = self.reviews.thread, {note.id for note in notes if note.path}
        remarks = list(thread.remarks)
        above = remarks[: remarks.index(self.command) + 1] if self.command else remarks
        above = [each for each in above if not (each.position and each.root in noted)]
        self._quote(thread, above, OWN_THREAD, only_writers=only_writers)

    def _quote_linked(self, number: int) -> None:
        try:
            thread = self.forge.linked(number)
        except Refused as refusal:
            why = "deleted" if refusal.status == 410 else "it does not exist, or the bot may not read it"
            self._left_out.append(f"#{number} ({why})")
            return
        if not thread.remarks:
            self._left_out.append(f"#{number} (moved to another repository)")
            return
        known = [each for each in thread.remarks if not self.command or each.at <= self.command.at]
        if known:
            self._quote(thread, known, LINKED)
            if thread.is_pull:
                self._quote_diff(thread)
        else:
            self._left_out.append(f"#{number} (opened after the command)")

    def _quote_diff(self, thread: Thread) -> None:
        author, key = thread.remarks[0].author, f"diff:{thread.number}"
        if key in self._quoted:
            return
        try:
            diff = clip(self.forge.diff(thread.number), MAX_DIFF_CHARS)
        except Refused:
            self._left_out.append(f"the diff of #{thread.number} (the bot may not read it)")
            return
        about, trusted = f"the diff of #{thread.number}", self.forge.can_write(author)
        self._quotes.append(Quote(author=author, text=diff, trusted=trusted, about=about, key=key))

    def _quote(
        self, thread: Thread, remarks: Sequence[Remark], bounds: Bounds, *, only_writers: bool = False
    ) -> None:
        written = [each for each in remarks if each.kind == "issue" or _has_words(each)]
        written = [
            each for each in written if not is_marked(each.body) or self._is_an_earlier_answer(thread, each)
        ]
        chosen: dict[str, Quote] = {}
        room = bounds.total
        for remark in self._by_priority(written, bounds):
            quote = self._as_quote(thread, remark, bounds)
            if len(quote.text) <= room:
                chosen[remark.source], room = quote, room - len(quote.text)
        new = [
            each
            for remark in written
            if (each := chosen.get(remark.source)) and each.text and (each.trusted or not only_writers)
            if each.key not in self._quoted and (remark.kind == "issue" or remark.source not in self._quoted)
        ]
        self._quotes += new
        if new and (missing := thread.unread + len(written) - len(chosen)):
            self._left_out.append(f"{count(missing, 'older comment')} of #{thread.number}")

    def _is_an_earlier_answer(self, thread: Thread, remark: Remark) -> bool:
        """An item that ended with no change left an answer, which the next request may be about."""
        _, key = read_marker(remark, self.forge) or ("", "")
        return thread is self.reviews.thread and key.startswith("concluded-")

    @cached_property
    def _quoted(self) -> set[str]:
        said = self.state.conversation
        return said.quoted | said.quoted_in_asks if self.is_question else said.quoted

    def _by_priority(self, written: Sequence[Remark], bounds: Bounds) -> Iterator[Remark]:
        comments = [each for each in written if each.kind != "issue"]
        yield from (each for each in written[:1] if each.kind == "issue")
        latest, older = comments[-bounds.comments :], comments[: -bounds.comments]
        own = [each for each in older if self.command and each.author == self.command.author][-MAX_OWN:]
        by = self.command and self.command.author
        yield from sorted([*own, *latest], key=lambda each: each.author == by)[::-1]

    def _as_quote(self, thread: Thread, remark: Remark, bounds: Bounds) -> Quote:
        command = self.command
        # A command's own text reaches the planner as the operator's.
        text = text_at(remark, command)
        if remark == command:
            said = split(remark.body)
            text = said.before if said.commands else ""
        if remark.kind == "issue":
            title, text = thread.title, text if remark == command else remark.body
            if command and remark != command and remark.updated >= command.at and not thread.is_pull:
                title, text = self.forge.issue_as_of(thread.number, command.at)
            if remark.source in self._quoted:  # it held a command, and comes again only if it was edited
                text = split(text).before
            text = f"{title}\n\n{text}".strip()
        text = clip(text.replace("\r\n", "\n"), bounds.each)
        about = "" if thread is self.reviews.thread else f"in #{thread.number}"
        if place := remark.position:
            about = f"on {one_line(place.path)}{f':{place.line}' if place.line else ''}"
            if self.reviews.is_resolved(remark):
                about += ", resolved"
        digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
        # The bot's own answer may repeat a stranger's words, but the request has those too, with their label.
        trusted = is_marked(remark.body) or self.forge.can_write(remark.author)
        return Quote(
            author=remark.author, text=text, trusted=trusted, about=about, key=f"{remark.source}/{digest}"
        )


def _has_words(remark: Remark) -> bool:
    """Tell whether a remark says anything. A label does not, and nor does a bare command."""
    return not re.fullmatch(r"(/beat(\s+\w+)?)?", remark.body.strip(), re.IGNORECASE)
