"""What the remarks on a thread ask of the bot."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Literal

from gitbeat.core import clock
from gitbeat.core.heartbeat.commands.parse import split
from gitbeat.core.heartbeat.commands.prose import NAME, is_assent, is_question, mentions, starts_with_mention
from gitbeat.core.heartbeat.forge import Forge, Remark, Thread
from gitbeat.core.heartbeat.observe.reviews import Reviews
from gitbeat.core.heartbeat.report.markers import is_marked, notice_key, own_comments, read_marker
from gitbeat.core.log.events import Acknowledged, Answered, Event
from gitbeat.core.log.shapes import ReviewNote
from gitbeat.core.log.state import State
from gitbeat.core.recent import Recent

# An older command is history: installing the bot must not start last year's work.
HORIZON = timedelta(days=3)
# Another bot may hold a person's account, and answer every answer.
MAX_PLAIN = 10
# Each author costs a request, so on a flooded thread only the end is heard. Commands are heard anywhere.
MAX_HEARD = 200

# Of a remark that holds no command. All but `relayed`, the reporter's answer, are a writer's.
Meaning = Literal["answer", "relayed", "feedback", "assent", "mention", "hint", "enough"]

logger = logging.getLogger(__name__)

# A remark that gets no answer is met again at every wake, and must cost no request. No command is judged by these.
_recalled: Recent[bool] = Recent(100_000)


def names_the_bot(body: str, forge: Forge) -> bool:
    """Only an App's own name counts: a token may be a person's, and then so are the mentions of its login."""
    named = mentions(body)
    if not named or NAME in named:
        return bool(named)
    account = forge.account()
    return bool(account and account.name.lower() in {f"{name}[bot]" for name in named - {"github-actions"}})


@dataclass(frozen=True)
class Listener:
    forge: Forge
    thread: Thread

    @cached_property
    def reviews(self) -> Reviews:
        return Reviews(self.forge, self.thread)

    def commands_in(self, remark: Remark, state: State) -> list[str]:
        """Return the commands that this remark holds and that the item has not answered yet, as typed."""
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

    def review_in(self, remark: Remark, state: State) -> list[ReviewNote]:
        """Return the text and the comments of a writer's new review, if it wants the bot's work changed."""
        is_new = remark.kind == "review" and self._is_new(remark, state) and not remark.by_app
        if not (is_new and self._is_bots_pull(state)):
            return []
        firsts = self.reviews.untaken(state, remark.id)
        insists = remark.asks_for_changes and bool(remark.body.strip())

        def wants() -> bool:
            return self.forge.can_write(remark.author) and (
                insists or not all(map(self.reviews.is_resolved, firsts))
            )

        if not ((insists or firsts) and self._recall(f"wants {len(firsts)}", remark, wants)):
            return []
        return self.reviews.whole(remark, remark.body, state)

    def meaning_of(self, remark: Remark, state: State) -> Meaning | None:
        """Say what a plain remark is, or None if it is not for the bot, is answered, or is not its author's to say."""
        if remark.source not in self._recent or not self._is_unanswered(remark, state):
            return None
        meaning = self._to_a_wait(remark, state) or self._to_the_bot(remark, state)
        if not meaning or (run := self._plain_run(remark, state)) > MAX_PLAIN:
            return None
        # The question says that `/beat run your answer` will do, and a reporter may take it at its word.
        if not all(
            meaning == "answer" and re.match(r"\s*run\s", each) for each in split(remark.body).commands
        ):
            return None
        if not self._recall("writer", remark, lambda: self.forge.can_write(remark.author)):
            # One that an attempt raised is about approved work, which only a writer may steer.
            question, by_reporter = (
                state.conversation.question,
                remark.author == self.thread.remarks[0].author,
            )
            if not (meaning == "answer" and question and not question.task and by_reporter):
                return None
            meaning = "relayed"
        return "enough" if run == MAX_PLAIN else meaning

    def and_later(self, remark: Remark, state: State) -> list[Remark]:
        """Return the remark, and what its author has added since."""
        later = self.thread.remarks[self._recent[remark.source] :]
        return [each for each in later if each.author == remark.author and self._is_unanswered(each, state)]

    def _to_a_wait(self, remark: Remark, state: State) -> Meaning | None:
        question, body = state.conversation.listening, remark.body
        wait = state.escalation or question or state.planning.shown
        if state.ended or not wait or not (wait is question or self._is_new(remark, state)):
            return None
        if not self._is_below(remark, wait, state):
            return None
        to_another = starts_with_mention(body) and not self._names_the_bot(remark)
        if question:
            return None if to_another and is_question(body) else "answer"
        if to_another:
            return None
        if state.escalation or state.paused or state.planning.repair:
            # People may discuss a stop at length, and need telling only once.
            hints = (each for each in state.conversation.notices if isinstance(each, Acknowledged))
            is_told = any(each.reply == "hint" and each.seq > wait.seq for each in hints)
            return None if is_told or self._names_the_bot(remark) else "hint"
        return "assent" if is_assent(body) else "feedback"

    def _to_the_bot(self, remark: Remark, state: State) -> Meaning | None:
        if not self._is_new(remark, state) or self._goes_with_its_review(remark, state):
            return None
        named = self._names_the_bot(remark)
        reviews_it = remark.kind == "review" and self._is_bots_pull(state)
        if not (
            named or reviews_it or self.reviews.follows_the_bot(remark) or self._answers_back(remark, state)
        ):
            return None
        if not self.thread.open and not named:
            return None
        # Thanks cost nothing, but a yes to the bot's question is an answer.
        only_agrees = is_assent(remark.body) or (remark.approves and not (named or is_question(remark.body)))
        return None if only_agrees and not self._answers_back(remark, state) else "mention"

    def _answers_back(self, remark: Remark, state: State) -> bool:
        """Tell whether it is the next word of someone whose mention got a question in return."""
        notices = (each for each in reversed(state.conversation.notices) if isinstance(each, Answered))
        last = next(notices, None)
        if not (last and last.asks_back and last.where == self.thread.number):
            return False
        asked = list(state.conversation.asked.values())[-1]
        is_theirs = asked.op == last.op and asked.actor.name == remark.author
        return is_theirs and not starts_with_mention(remark.body) and self._is_below(remark, last, state)

    def _names_the_bot(self, remark: Remark) -> bool:
        def ask() -> bool:
            return not named.isdisjoint(self._own_logins) or names_the_bot(remark.body, self.forge)

        named = mentions(remark.body)
        return bool(named) and self._recall("names", remark, ask)

    @cached_property
    def _own_logins(self) -> set[str]:
        """Return the logins that have spoken here as the bot, and never as a person."""
        remarks = self.thread.remarks
        people = {each.author for each in remarks if each.body.strip() and not is_marked(each.body)}
        logins = {each.author for each in remarks if read_marker(each, self.forge)} - people
        return {login.lower().removesuffix("[bot]") for login in logins}

    def _plain_run(self, remark: Remark, state: State) -> int:
        """Count the remarks in a row above this one that were answered and held no command."""
        run = 0
        for each in reversed(self.thread.remarks[: self._recent[remark.source]]):
            if each.source in state.conversation.sources:
                if split(each.body).commands:
                    break
                run += 1
        return run

    def _recall(self, question: str, remark: Remark, ask: Callable[[], bool]) -> bool:
        key = hash((question, self.thread.url, remark))
        if (answer := _recalled.get(key)) is None:
            _recalled.put(key, answer := ask())
        return answer

    def _goes_with_its_review(self, remark: Remark, state: State) -> bool:
        place = remark.position
        if not place or place.reply_to:
            return False
        return self._is_bots_pull(state) or f"review:{place.review}" in state.conversation.sources

    def _is_bots_pull(self, state: State) -> bool:
        return bool(state.branch.pull and state.branch.pull.number == self.thread.number and not state.ended)

    def _is_new(self, remark: Remark, state: State) -> bool:
        is_recent = remark.at >= clock.now() - HORIZON or remark.source in state.conversation.to_hear_again
        return is_recent and remark.source not in state.conversation.sources

    def _is_unanswered(self, remark: Remark, state: State) -> bool:
        by_a_person = not (remark.by_app or is_marked(remark.body))
        return by_a_person and bool(remark.body.strip()) and remark.source not in state.conversation.sources

    def _is_below(self, remark: Remark, notice: Event, state: State) -> bool:
        if remark.kind != "comment":
            return False
        if state.item not in self._posted:
            self._posted[state.item] = own_comments(self.thread, state.item, self.forge)
        posted = self._posted[state.item].get(notice_key(state, notice))
        return remark.id > posted.id if posted else remark.at > notice.at

    @cached_property
    def _posted(self) -> dict[str, dict[str, Remark]]:
        return {}

    @cached_property
    def _recent(self) -> dict[str, int]:
        """Return each recent remark's place on the thread, by its source."""
        return {each.source: place for place, each in list(enumerate(self.thread.remarks))[-MAX_HEARD:]}
