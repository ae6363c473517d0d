"""Looks at the remote and the threads, and appends what is new. A webhook only says when to look."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import replace

from gitbeat.core.errors import GitbeatError, Unreachable
from gitbeat.core.heartbeat.commands.handler import Command, CommandHandler
from gitbeat.core.heartbeat.commands.parse import parse
from gitbeat.core.heartbeat.decide import decide
from gitbeat.core.heartbeat.forge import Forge, Missing, Remark, Thread
from gitbeat.core.heartbeat.heads import Heads
from gitbeat.core.heartbeat.observe.branch import base_moves, branch_moves, retargeting, ungated_head
from gitbeat.core.heartbeat.observe.ci import ci_results, failures_meant_by
from gitbeat.core.heartbeat.observe.listen import Listener, Meaning
from gitbeat.core.heartbeat.observe.request_background import Gathering
from gitbeat.core.heartbeat.observe.verify_log import LogCheck, Permission, permission_key
from gitbeat.core.heartbeat.report.compose import terminal_comment
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.log import events as ev
from gitbeat.core.log.fold import fold
from gitbeat.core.log.journal import Journal
from gitbeat.core.log.ops import orphans
from gitbeat.core.log.shapes import Actor
from gitbeat.core.log.state import State
from gitbeat.core.text import clip, one_line

logger = logging.getLogger(__name__)


class Observer:
    """Observes one item. `opening` is its first event, appended with the first command if it has no log yet."""

    def __init__(self, runner: Runner, journal: Journal, opening: ev.Opened) -> None:
        self.heads = Heads(runner, journal)
        self.threads: list[Thread] = []  # the item's own, then its pull request's
        self.next_item_wanted = False  # a run was asked for after this item ended
        self._runner = runner
        self._journal = journal
        self._opening = opening

    def observe(self) -> None:
        store, forge = self._runner.store, self._runner.forge
        self.heads.refresh()
        numbers = [self._state.thread, self._state.branch.pull and self._state.branch.pull.number]
        self.threads = [self._read(forge, number) for number in numbers if number] if forge else []
        self._record("observe", _endings(self._state, self.threads))
        self._record("observe", self._renaming())
        if not self._state.ended:
            if self.threads and (doubts := [*self._log_check().permissions(), *self._log_check().budget()]):
                self._journal.record("observe", doubts)
            self._record("observe", retargeting(self._state, store, self.heads, self.threads))
            self._record("observe", branch_moves(self._state, store, self.heads))
        remarks = [(listener, remark) for listener in self._listeners() for remark in listener.thread.remarks]
        for listener, remark in sorted(remarks, key=lambda pair: pair[1].at):
            self._hear(listener, remark)
            if self.next_item_wanted:
                return
        if not self._state.ended:
            self._record("observe", base_moves(self._state, store, self.heads, self.threads))
            self.observe_ci()
            self._record("observe", ungated_head(self._state, self.heads, self.threads))
        self._record("observe", orphans(self._state))

    def verify_orders(self) -> None:
        """Take back the orders that nothing vouches for, and look for what truly stands behind them."""
        while self.threads and (doubts := self._log_check().orders()):
            self._journal.record("observe", doubts)
            if not self._log_check().orders():
                self.observe()

    def _log_check(self) -> LogCheck:
        return LogCheck(self._runner, self._journal, self.heads, self.threads)

    def observe_ci(self) -> None:
        if forge := self._runner.forge:
            self._record(
                "observe", ci_results(self._state, self._runner.store, forge, self.heads, self.threads)
            )

    def submit(self, command: Command) -> None:
        """Carry out a command from the terminal. No thread remembers it, so it is pushed at once."""
        self.observe()
        if listeners := self._listeners():
            _require_open(listeners[0].thread, command, self._state)
            listener = listeners[-1] if command.verb == "fix" else listeners[0]
            command = self._with_background(listener, None, command)
        if events := self._events_for(command):
            self._put_on_record(events)
            self._journal.publish(command.verb, self._opened(command.title) + events)

    def _put_on_record(self, events: Sequence[ev.Event]) -> None:
        """Other runners believe a comment. With none at work, the status will vouch for all but a permission."""
        state, forge = self._state, self._runner.forge
        number = state.pull_number or state.thread
        permission = next((each for each in events if isinstance(each, Permission)), None)
        if not (forge and number and (permission or state.accounting.claim)):
            return
        given = [self._journal.redacted(event) for event in events]
        told = permission or next((each for each in given if each.actor.role == "operator"), given[-1])
        key = permission_key(permission) if permission else f"terminal-{state.seq}"
        if permission or not isinstance(told, ev.Paused | ev.Ended):
            forge.post(number, self._runner.redact(terminal_comment(state, told, key, given)))

    @property
    def _state(self) -> State:
        return self._journal.state if self._journal.events else fold([self._opening])

    def _read(self, forge: Forge, number: int) -> Thread:
        try:
            return forge.thread(number)
        except Missing:
            # An issue that was here has gone where the bot cannot see. A pull request cannot move.
            if not self._state.seq or number == self._state.pull_number:
                raise
            return Thread(number, "", open=False, remarks=[], moved_to="")

    def _renaming(self) -> list[ev.Event]:
        title = self._runner.redact(one_line(self.threads[0].title)) if self.threads else ""
        return (
            [ev.Renamed(title=title)]
            if self._state.seq and title not in ("", self._state.present_title)
            else []
        )

    def _listeners(self) -> list[Listener]:
        forge = self._runner.forge
        # Once the item is over, its pull request is like anyone's.
        heard = self.threads[:1] if self._state.ended else self.threads
        return [Listener(forge, thread) for thread in heard] if forge else []

    def _hear(self, listener: Listener, remark: Remark) -> None:
        state, operator = self._state, Actor(role="operator", name=remark.author)
        if typed := listener.commands_in(remark, state):
            self._react(listener, remark)
            for line in typed:
                self._obey(listener, remark, line)
        elif notes := listener.review_in(remark, state):
            text = _words(remark)
            background = Gathering(listener.forge, listener.reviews, state, remark).links(text, notes)
            request = ev.FixRequested(actor=operator, cause="review", text=text, **dict(background))
            self._record("review", [request], remark)
        elif meaning := listener.meaning_of(remark, state):
            self._react(listener, remark)
            if meaning == "mention":
                self._obey(listener, remark, None)
            else:
                self._record("reply", [_response(listener, remark, meaning, state)], remark)

    def _obey(self, listener: Listener, remark: Remark, typed: str | None) -> None:
        """With nothing typed, the remark is a mention, which the planner makes sense of."""
        state, operator = self._state, Actor(role="operator", name=remark.author)
        try:
            mention = Command("ask", remark.author, _words(remark), plain=True)
            command = mention if typed is None else parse(typed, remark.author)
            if command.starts_work and command.base and listener.thread.pull and listener.thread.pull.merged:
                command = Command("backport", command.by, command.base, budget=command.budget)
            _require_open(listener.thread, command, state)
            is_another_backport = command.verb == "backport" and state.backport and not state.ended
            if is_another_backport and remark.source not in state.conversation.sources:
                if decide(state).action:
                    return  # It is heard once the backport at hand has come to rest.
                if state.is_finished:
                    self._record("observe", [ev.Ended(how="replaced")])
                    state = self._state
            if command.opens_item and state.ended:
                if remark.source in state.conversation.sources:
                    raise GitbeatError(
                        "This comment ended the item. Give the next command in a comment of its own."
                    )
                self.next_item_wanted = True
                return
            if command.text or not (state.conversation.request and command.starts_work):
                command = self._with_background(listener, remark, command)
            events = self._events_for(command) or [ev.Acknowledged(actor=operator, reply="status")]
        except Unreachable:
            raise
        except GitbeatError as error:
            events = [ev.Acknowledged(actor=operator, reply="refusal", text=str(error))]
        self._record("command", events, remark)

    def _with_background(self, listener: Listener, remark: Remark | None, command: Command) -> Command:
        if not command.opens_item or command.verb in ("sync", "gate", "backport"):
            return command
        reviews, state = listener.reviews, self._state
        if command.verb == "fix":
            notes = reviews.notes_for(remark, command.text, state)
        elif remark and remark.position:
            notes = [reviews.note(remark, remark)]
        else:
            notes = reviews.named_notes(command.text, state) if command.plain else []
        is_question = command.verb in ("ask", "review") and not command.plain
        gathering = Gathering(listener.forge, reviews, state, remark, is_question)
        # At a terminal nobody has the thread before their eyes, so only the first request brings it.
        gather = gathering.whole if remark or not (state.active or command.verb == "fix") else gathering.links
        background = gather(command.text, notes)
        command = replace(command, thread=remark.thread if remark else None)
        pull = self.threads[-1].pull
        if (command.verb == "fix" or command.plain) and pull and not (pull.from_fork or pull.merged):
            # The planner picks for itself what a mention is about, and a bare `/beat fix` takes what there is.
            about = None if command.plain or not (command.text or notes) else command.text
            failures = failures_meant_by(about, listener.forge, self.heads.base(pull.branch))
            background = background.model_copy(update={"ci": failures})
        if command.verb == "fix" and not (command.text or notes):
            command = replace(
                command, other_reviewers=sorted({each.author for each in reviews.by_others(state)})
            )
        return replace(command, background=background)

    def _events_for(self, command: Command) -> list[ev.Event]:
        own_pull, pull = (self.threads[at].pull if self.threads else None for at in (0, -1))
        return CommandHandler(self._runner, self.heads, self._state, command, own_pull, pull).events()

    def _record(self, subject: str, events: Sequence[ev.Event], remark: Remark | None = None) -> None:
        if not events:
            return
        # Two runners that see the same thing name it alike, so that it counts once after a lost race.
        seen = f"seen:{hashlib.sha256(events[0].model_dump_json().encode()).hexdigest()[:12]}"
        cause = {"source": remark.source, "where": remark.thread} if remark else {"source": seen}
        self._journal.record(subject, self._opened() + [event.model_copy(update=cause) for event in events])

    def _opened(self, title: str = "") -> list[ev.Event]:
        title = one_line(self.threads[0].title if self.threads else title)
        return [] if self._journal.events else [self._opening.model_copy(update={"title": title})]

    def _react(self, listener: Listener, remark: Remark) -> None:
        try:
            listener.forge.react(remark)
        except GitbeatError as error:
            logger.warning("No reaction on %s: %s", remark.source, error)


def _words(remark: Remark) -> str:
    return clip(remark.body.replace("\r\n", "\n").strip(), 20_000)


def _response(listener: Listener, remark: Remark, meaning: Meaning, state: State) -> ev.Event:
    operator, text = Actor(role="operator", name=remark.author), _words(remark)
    gathering = Gathering(listener.forge, listener.reviews, state, remark)
    match meaning:
        case "answer":
            return ev.Replied(actor=operator, text=text, **dict(gathering.of_writers(text)))
        case "feedback":
            return ev.Replied(actor=operator, text=text, on_plan=True, **dict(gathering.whole(text)))
        case "relayed":
            answer = replace(gathering, command=None).only(listener.and_later(remark, state))
            return ev.Relayed(**dict(answer))
        case "assent" if not state.needs_plan:
            return ev.PlanKept(plan_hash=state.planning.proposal)
    return ev.Acknowledged(actor=operator, reply="enough" if meaning == "enough" else "hint")


def _require_open(thread: Thread, command: Command, state: State) -> None:
    if not command.opens_item or (thread.open and not thread.moved_to):
        return
    if thread.moved_to:
        raise GitbeatError(f"#{thread.number} is now {thread.moved_to}. Give the command there.")
    if not (thread.pull and thread.pull.merged):
        raise GitbeatError(f"#{thread.number} is closed. Reopen it, and give the command again.")
    if not (command.verb == "backport" or command.plain or (state.backport and not state.ended)):
        raise GitbeatError(
            f"#{thread.number} is merged. `/beat backport BRANCH` carries it over to another branch. "
            "For other work, open an issue."
        )


def _endings(state: State, threads: Sequence[Thread]) -> list[ev.Event]:
    if not state.seq:
        return []
    if state.ended:
        pull = state.branch.pull
        by_its_pull = pull and state.ended.how == "closed" and state.ended.where == pull.number
        return [ev.Reopened()] if by_its_pull and all(thread.open for thread in threads) else []
    has_work_after_merge = state.backport or any(each.may == "backport" for each in state.conversation.asks)
    if has_work_after_merge and threads and threads[0].is_pull:
        threads = threads[1:]
    # The pull request first: merging it closes the issue too.
    for thread in reversed(threads):
        if thread.moved_to is not None:
            return [ev.Ended(how="transferred", where=thread.number, to=thread.moved_to)]
        if thread.deleted:
            return [ev.Ended(how="deleted", where=thread.number)]
        if not thread.open:
            merged = thread.pull and thread.pull.merged
            return [ev.Ended(how="merged" if merged else "closed", where=thread.number)]
    return []
