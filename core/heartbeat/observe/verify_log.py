"""Checks again what another runner wrote in the log, since anyone who can push can write one."""

import contextlib
import hashlib
from collections.abc import Iterator, Sequence

from gitbeat.core.errors import UsageError
from gitbeat.core.heartbeat.commands.handler import Command
from gitbeat.core.heartbeat.commands.parse import parse, split
from gitbeat.core.heartbeat.forge import Forge, Remark, Thread
from gitbeat.core.heartbeat.heads import Heads
from gitbeat.core.heartbeat.planning.amendments import plan_waits
from gitbeat.core.heartbeat.planning.approval import planned
from gitbeat.core.heartbeat.report.markers import is_marked, notice_key, own_comments, vouched_in
from gitbeat.core.heartbeat.report.untold import stale_pull, untold_gate
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.log import events as ev
from gitbeat.core.log.fold import fold
from gitbeat.core.log.journal import Journal
from gitbeat.core.log.written_here import entry_digest
from gitbeat.core.problems import Invalid

Permission = ev.Approved | ev.Waived  # Only a person can give one.


def foreign_verdicts(journal: Journal) -> Iterator[ev.Doubted]:
    """Doubt each verdict of another runner's that is about to be committed or published."""
    state, ours = journal.state, journal.written_here
    if state.ended:
        return
    if (task := state.task) and task.verdict and task.verdict not in ours:
        yield ev.Doubted(what="gate", task=task.id)
    unpublished = (state.thread and not state.pull_number) or stale_pull(state)
    if unpublished and state.branch.release and state.branch.release not in ours:
        yield ev.Doubted(what="release")
    if untold_gate(state) and state.pull_gate.result and state.pull_gate.result not in ours:
        yield ev.Doubted(what="pull_gate")


def unchecked(journal: Journal) -> list[tuple[Permission | ev.Planned, ev.Doubted]]:
    """Return the permissions that the work on GitHub rests on, each with the doubt that would take it back."""
    state, planning = journal.state, journal.state.planning
    if not state.thread or state.ended:
        return []
    pending = [task for task in state.tasks.values() if not task.commit]
    found: list[tuple[Permission | ev.Planned | None, ev.Doubted]] = [
        *((each, ev.Doubted(what="waiver", of=each.seq)) for each in state.conversation.waivers),
        *((task.approval, ev.Doubted(what="approval", task=task.id)) for task in pending),
    ]
    if any(not task.fix for task in pending) and not planning.approval_reason:
        found.append((planning.planned, ev.Doubted(what="approval" if planning.is_approved else "plan")))
        found.append((planning.approval if planning.is_approved else None, ev.Doubted(what="approval")))
    return [(event, doubt) for event, doubt in found if event and event not in journal.written_here]


def permission_key(permission: Permission) -> str:
    """Return the key of the comment that a terminal posts for it."""
    terms = permission.model_dump_json(include={"plan_hash", "check", "task", "head"})
    return f"{permission.type}-{hashlib.sha256(terms.encode()).hexdigest()[:32]}"


class LogCheck:
    """Holds the log against the threads, where only writers and the bot can have left their word."""

    def __init__(self, runner: Runner, journal: Journal, heads: Heads, threads: Sequence[Thread]) -> None:
        assert runner.forge
        self._runner, self._journal, self._heads, self._threads = runner, journal, heads, threads
        self._forge: Forge = runner.forge

    def permissions(self) -> Iterator[ev.Doubted]:
        for event, doubt in unchecked(self._journal):
            if doubt.what == "plan":
                assert isinstance(event, ev.Planned)
                doubt = doubt.model_copy(update={"reason": self._why_it_waits(event) or ""})
                holds = not doubt.reason
            elif isinstance(event, ev.Planned):
                holds = event.plan.hash() == event.plan_hash  # An approval names only the hash.
            else:
                holds = self._was_given(event)
            if holds:
                self._journal.written_here.add([event])
            else:
                yield doubt

    def budget(self) -> list[ev.Event]:
        """Cut a budget down to what the config and the writers' commands allow."""
        state = self._journal.state
        budget, spent = state.accounting.budget, state.accounting.spent
        if not budget or self._is_vouched_for(budget):
            return []
        try:
            limits = self._heads.config().budget
        except Invalid:
            return []  # No work is done until the config is mended.
        answered = (each for each in self._remarks() if each.source in state.conversation.sources)
        typed = [
            command.budget
            for remark in answered
            for command in _commands(remark)
            if command.budget and self._forge.can_write(remark.author)
        ]
        allowed = ev.Budgeted(
            usd=min(budget.usd, max([limits.usd, *typed])),
            beats=min(budget.beats, spent.beats + limits.beats),
            hours=min(budget.hours, spent.hours + limits.hours),
        )
        if (allowed.usd, allowed.beats, allowed.hours) != (budget.usd, budget.beats, budget.hours):
            return [ev.Doubted(what="budget"), allowed]
        self._journal.written_here.add([budget])
        return []

    def orders(self) -> list[ev.Doubted]:
        """Doubt each order for work that no comment vouches for. Its true cause, if any, is then found again."""
        state = self._journal.state
        unknown = [each for each in state.orders if not self._is_vouched_for(each)]
        if (request := state.conversation.request) in unknown and self._was_requested(request):
            self._journal.written_here.add([request])
            unknown = [each for each in unknown if each is not request]
        return [ev.Doubted(what="order", of=seq) for seq in sorted({each.seq for each in unknown})]

    def _is_vouched_for(self, event: ev.Event) -> bool:
        if event in self._journal.written_here:
            return True
        if not any(entry_digest(event) in vouched_in(each.body) for each in self._own_comments().values()):
            return False
        self._journal.written_here.add([event])
        return True

    def _was_requested(self, request: ev.Requested) -> bool:
        # The bot posts its status only for an item whose request it has taken or checked.
        if "status" in self._own_comments():
            return True
        remark = self._source_of(request)
        commands = _commands(remark) if remark else []
        return any(each.starts_work and each.text == request.text for each in commands)

    def _why_it_waits(self, event: ev.Planned) -> str | None:
        state, heads = self._journal.state, self._heads
        before = fold(self._journal.events[: event.seq - 1])
        files = self._runner.store.files(state.branch.head or heads.base(self._runner.default_branch()))
        try:
            again = planned(event.plan, event.actor, event.plan_base_commit, files, before, heads.config())
        except Invalid:
            return None  # No work is done until the config is mended.
        return plan_waits(again, before, files) if event.amends and before.task else again.needs_approval

    def _was_given(self, permission: Permission) -> bool:
        if permission_key(permission) in self._own_comments():
            return True
        remark = self._source_of(permission)
        wanted = ("waive", permission.check) if isinstance(permission, ev.Waived) else ("approve", "")
        if not remark or wanted not in [
            (each.verb, (each.check or "").lower()) for each in _commands(remark)
        ]:
            return False
        return isinstance(permission, ev.Waived) or self._answers_its_request(permission, remark)

    def _answers_its_request(self, approval: ev.Approved, remark: Remark) -> bool:
        """An approval answers the request that stands last above it, and no later one."""
        state = self._journal.state
        # Times are in whole seconds, so ids break the tie.
        above = [
            (each.at, each.id, key)
            for key, each in self._own_comments().items()
            if key.startswith("approval_requested-") and (each.at, each.id) < (remark.at, remark.id)
        ]
        requests = (each for each in state.conversation.notices if isinstance(each, ev.ApprovalRequested))
        keys = [notice_key(state, each) for each in requests if each.plan_hash == approval.plan_hash]
        return bool(above) and max(above)[2] in keys

    def _source_of(self, event: ev.Event) -> Remark | None:
        """Return the remark that the event names, if its actor wrote that and can write."""
        remark = next((each for each in self._remarks() if each.source == event.source), None)
        is_theirs = remark and remark.author == event.actor.name and self._forge.can_write(remark.author)
        return remark if is_theirs else None

    def _remarks(self) -> Iterator[Remark]:
        return (remark for thread in self._threads for remark in thread.remarks)

    def _own_comments(self) -> dict[str, Remark]:
        # Where both threads hold a key, the item's own thread counts.
        found = (own_comments(thread, self._journal.item, self._forge) for thread in reversed(self._threads))
        return {key: remark for comments in found for key, remark in comments.items()}


def _commands(remark: Remark) -> list[Command]:
    commands = []
    for typed in [] if is_marked(remark.body) else split(remark.body).commands:
        with contextlib.suppress(UsageError):
            commands.append(parse(typed, remark.author))
    return commands
