"""One beat: do one action, and record what came of it."""

import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from importlib import import_module

from gitbeat.core.agents.meter import BudgetSpent, Meter
from gitbeat.core.background import in_background
from gitbeat.core.errors import Cancelled, GitbeatError, Unreachable
from gitbeat.core.heartbeat.action_table import ACTIONS
from gitbeat.core.heartbeat.actions.answer import unanswered
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.actions.escalate import out_of_budget
from gitbeat.core.heartbeat.actions.gate_pull import ungated
from gitbeat.core.heartbeat.claim import ItemClaim
from gitbeat.core.heartbeat.decide import Row
from gitbeat.core.heartbeat.heads import NoSuchBranch, branch_ref
from gitbeat.core.heartbeat.observe.branch import outdated_workflows
from gitbeat.core.heartbeat.observe.observer import Observer
from gitbeat.core.heartbeat.own_branch import require_own_branch
from gitbeat.core.heartbeat.report.untold import has_untold
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.log import events as ev
from gitbeat.core.log.journal import CannotPush, Journal, LostRace
from gitbeat.core.markdown import code
from gitbeat.core.workspace.disk import require_room
from gitbeat.core.workspace.repository import GITBEAT, Author
from gitbeat.core.workspace.store import Move
from gitbeat.core.workspace.worktree import Worktrees

# These go on beside the work, even while it is paused, and their failure does not stop it.
_ASIDES = {"answer": unanswered, "gate_pull": ungated}

logger = logging.getLogger(__name__)
LOOK_SECONDS = 30.0
# An edit of the status costs up to three counted requests, and an Actions job has 1,000 an hour.
STATUS_SECONDS = 450.0
# A model call that is waiting for its first byte cannot be interrupted. It is left behind after this long.
GRACE_SECONDS = 5.0


def _performer(action: str) -> Callable[[Context], Outcome]:
    """Return the function of an action, which is in the file of that name."""
    perform: Callable[[Context], Outcome] = import_module(f"gitbeat.core.heartbeat.actions.{action}").perform
    return perform


class RunningBeat:
    def __init__(
        self,
        row: Row,
        runner: Runner,
        journal: Journal,
        observer: Observer,
        claim: ItemClaim,
        tell: Callable[[], object],
    ) -> None:
        assert row.action
        self._row, self._action = row, row.action
        self._is_long = ACTIONS[row.action].long
        self._runner = runner
        self._journal = journal
        self._observer = observer
        self._claim = claim
        self._status_due = time.monotonic() + LOOK_SECONDS
        self._tell = tell
        self._state = state = journal.state
        ceiling = math.inf if runner.max_usd is None else runner.max_usd
        budget, spent = state.accounting.budget, state.accounting.spent
        self._meter = Meter(min(budget.usd if budget else 0, ceiling) - spent.usd)
        self._kept: list[Outcome] = []
        self._started = time.monotonic()

    def run(self) -> None:
        require_room(self._runner.store.root)
        self._runner.progress.starting(self._action, self._state)
        try:
            outcome = self._outcome()
        except BaseException:
            self._record(Outcome())
            raise
        self._record(outcome)

    def _outcome(self) -> Outcome:
        perform = _performer(self._action)
        try:
            if self._action not in ("close", "locate", "start_backport", *_ASIDES):
                require_own_branch(self._runner, self._journal, self._observer.heads, self._observer.threads)
            context = self._context()

            def act() -> Outcome:
                with context.worktrees:
                    return perform(context)

            return self._watch(in_background(act), context.cancel) if self._is_long else act()
        except Cancelled:
            return Outcome()
        except BudgetSpent:
            return self._stop(out_of_budget(self._state, "usd", self._runner.max_usd))
        except Unreachable:
            raise
        except NoSuchBranch as missing:
            return self._stop(ev.Escalated(cause="base", reason=f"The branch {code(missing.name)} is gone."))
        except GitbeatError as error:
            require_room(self._runner.store.root)
            reason, _, detail = str(error).partition("\n")
            return self._stop(ev.Escalated(cause="error", reason=reason, detail=detail))
        except Exception as error:
            require_room(self._runner.store.root, error)
            # Stopping keeps a fault of ours from being paid for again at every wake.
            logger.exception("%s failed in %s", self._state.item, self._action)
            return self._stop(
                ev.Escalated(cause="error", reason=f"gitbeat itself failed in `{self._action}`: {error!r}")
            )

    def _watch(self, result: Future[Outcome], cancel: threading.Event) -> Outcome:
        """Observe every 30 seconds and at each nudge, and cancel the action if it should not go on."""
        nudge = self._runner.nudge
        result.add_done_callback(lambda _: nudge.set())
        try:
            while True:
                nudge.wait(LOOK_SECONDS)
                nudge.clear()
                if result.done():
                    return result.result()
                if not self._go_on():
                    raise Cancelled
        finally:
            cancel.set()
            wait([result], GRACE_SECONDS)

    def _stop(self, stop: ev.Escalated) -> Outcome:
        instead = _ASIDES.get(self._action)
        return instead(self._state, stop.reason) if instead else Outcome([stop])

    def _context(self) -> Context:
        heads, state = self._observer.heads, self._state
        if self._is_long:
            # Loaded here, since the action's thread may not ask the forge.
            config, base = heads.config(), heads.base(state.branch.base or self._runner.default_branch())
            load_config, base_head = lambda: config, lambda: base
            self._author()
        else:
            load_config, base_head = heads.config, lambda: heads.base(state.branch.base)
        events = [event for event in self._journal.events if event.seq not in state.conversation.void]
        return Context(
            self._runner,
            state,
            self._row,
            events,
            self._journal.read,
            load_config,
            base_head,
            self._meter,
            threading.Event(),
            self._kept.append,
            Worktrees(self._runner.store, self._runner.sandbox(), branch_ref(state.branch.base)),
            self._author,
            self._runner.progress.doing,
            self._journal.head,
            heads,
        )

    def _author(self) -> Author:
        return (self._runner.forge and self._runner.forge.account()) or GITBEAT

    def _go_on(self) -> bool:
        if self._runner.shutdown.is_set():
            return False
        self._journal.fork_state()
        if spent := self._meter.take():
            self._journal.record(self._action, spent)
        try:
            self._observer.observe()
            if has_untold(self._journal.state) or time.monotonic() >= self._status_due:
                self._status_due = time.monotonic() + STATUS_SECONDS
                self._tell()
        except Unreachable as error:
            logger.warning("Could not observe %s: %s", self._state.item, error)
        try:
            renewed = self._claim.held and self._claim.take()
        except LostRace:
            renewed = self._claim.held
        except GitbeatError:
            renewed = False
        state = self._journal.state
        return renewed and not state.ended and (self._action in _ASIDES or not state.paused)

    def _record(self, outcome: Outcome) -> None:
        parts, branch = [*self._kept, outcome], self._state.branch
        events = [*(event for part in parts for event in part.events), *self._costs()]
        files = {path: text for part in parts for path, text in part.files.items()}
        if not outcome.landing:
            self._journal.record(self._action, events, files)
            if outcome.checkpoint:
                self._journal.publish(self._action)
            return
        ref, commit = outcome.landing.ref, outcome.landing.commit
        moves = {ref or branch_ref(branch.name): Move(None if ref else branch.head, commit)}
        try:
            self._journal.publish(self._action, [*events, *outcome.landing.events], files, moves)
        except BaseException as error:
            self._journal.record(self._action, events, files)
            if not (isinstance(error, CannotPush) and self._base_outran(commit)):
                raise
            note = ev.Noted(text="a push was refused, since a workflow had just changed on the base")
            self._journal.record(self._action, [note])
            return
        if not ref:
            self._observer.heads.moved(branch.name, commit)

    def _base_outran(self, commit: str) -> bool:
        """Tell whether the base has moved too far. If so, the next look moves the work to the new base."""
        heads, store = self._observer.heads, self._runner.store
        heads.refresh()
        parent = store.resolve(f"{commit}^")
        return bool(parent and outdated_workflows(self._journal.state, store, heads, parent))

    def _costs(self) -> list[ev.Event]:
        return [
            *self._meter.take(),
            ev.Beat(action=self._action, seconds=round(time.monotonic() - self._started, 3)),
        ]
