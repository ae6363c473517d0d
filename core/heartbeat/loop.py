"""A wake: observe, then beat until the item must wait."""

import contextlib
import math
import time
from dataclasses import dataclass

from gitbeat.core.errors import GitbeatError, Revoked, Unreachable
from gitbeat.core.heartbeat.action_table import ACTIONS
from gitbeat.core.heartbeat.beat import RunningBeat
from gitbeat.core.heartbeat.claim import ItemClaim
from gitbeat.core.heartbeat.commands.handler import Command
from gitbeat.core.heartbeat.decide import decide
from gitbeat.core.heartbeat.observe.observer import Observer
from gitbeat.core.heartbeat.observe.verify_log import foreign_verdicts, unchecked
from gitbeat.core.heartbeat.report.tell import Teller
from gitbeat.core.heartbeat.report.untold import has_untold
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.log import events as ev
from gitbeat.core.log.journal import CannotPush, Journal, LostRace
from gitbeat.core.log.ref import log_ref
from gitbeat.core.log.state import State
from gitbeat.core.workspace.git import GitHung
from gitbeat.core.workspace.locks import locked

RETRY_SECONDS = (0.5, 1.0, 2.0, 4.0, 8.0)
MAX_LOST_RACES = 20


@dataclass(frozen=True)
class WakeResult:
    state: State
    busy: bool  # another runner holds the claim, and will see whatever this one recorded
    next_item_wanted: bool
    untold: bool = False  # GitHub was out of reach, and a later wake has something to tell the thread
    tell_failures: tuple[str, ...] = ()  # why the thread is not up to date, refusals included


def wake(
    runner: Runner, opening: ev.Opened, command: Command | None = None, beats: float = math.inf
) -> WakeResult:
    """Work on an item until it must wait. `opening` names it, and becomes its first event if it has no log yet."""
    log_ref(opening.item)
    with locked(runner.store.root / "locks" / "items" / opening.item, wait=False) as alone:
        return _Wake(runner, opening, command, beats, alone=alone).run()


class _Wake:
    def __init__(
        self, runner: Runner, opening: ev.Opened, command: Command | None, beats: float, *, alone: bool
    ) -> None:
        self._runner = runner
        self._command = command
        self._beats_left = beats
        self._journal = Journal(
            runner.store, opening.item, runner.redact, durable=alone, heard=runner.progress.recorded
        )
        self._observer = Observer(runner, self._journal, opening)
        self._claim = ItemClaim(runner, self._journal, alone=alone)
        self._teller = Teller(runner.forge, self._journal) if runner.forge else None
        self._outages = 0
        self._missed_ci = False

    def run(self) -> WakeResult:
        try:
            for _ in range(MAX_LOST_RACES):
                with contextlib.suppress(LostRace):
                    return self._through_outages()
            raise Unreachable(f"{self._journal.ref} keeps moving on the remote. Try again when it is quiet.")
        except BaseException:
            if self._claim.held:
                with contextlib.suppress(GitbeatError, LostRace):
                    self._claim.release()
            raise

    def _through_outages(self) -> WakeResult:
        while True:
            try:
                self._work()
                return self._rest()
            except Revoked:
                raise
            except Unreachable:
                if self._outages == len(RETRY_SECONDS) or self._runner.shutdown.wait(
                    RETRY_SECONDS[self._outages]
                ):
                    raise
                self._outages += 1

    def _work(self) -> None:
        if self._command:
            self._observer.submit(self._command)
            self._command = None
        else:
            self._observer.observe()
        try:
            self._beat_until_idle()
        except (CannotPush, GitHung) as error:
            reason, _, detail = str(error).partition("\n")
            self._journal.record("escalate", [ev.Escalated(cause="error", reason=reason, detail=detail)])

    def _beat_until_idle(self) -> None:
        observed = True
        while self._beats_left and not self._runner.shutdown.is_set():
            if not self._claim.held_by_another:
                self._observer.verify_orders()
            if not self._claim.held_by_another and (doubts := list(foreign_verdicts(self._journal))):
                due = decide(self._journal.state)
                self._journal.record("observe", doubts)
                # A gate that is run again is part of the beat that was due, or single steps on new disks never end.
                self._beats_left += decide(self._journal.state) is not due
            if not (observed or decide(self._journal.state).action):
                # CI that waits for approval, or that does not exist, sends no delivery.
                try:
                    self._observer.observe_ci()
                except Unreachable:
                    self._missed_ci = True
            if not (row := decide(self._journal.state)).action:
                return
            action = ACTIONS[row.action]
            if not observed and (action.paid or action.outward or unchecked(self._journal)):
                self._observer.observe()
                observed = True
            elif (action.long and not self._runner.workers.take()) or not self._claim.take():
                return
            elif row is decide(self._journal.state):  # taking over a dead claim can change the answer
                if action.announced or has_untold(self._journal.state):
                    self._tell()
                RunningBeat(row, self._runner, self._journal, self._observer, self._claim, self._tell).run()
                self._beats_left -= 1
                observed, self._outages = False, 0

    def _rest(self) -> WakeResult:
        busy = self._claim.held_by_another
        told = busy
        for pause in () if busy else RETRY_SECONDS[:3]:
            if told := self._tell():
                break
            time.sleep(pause)
        # The claim is ours, or that of a runner that died with nothing left to do.
        if self._journal.state.accounting.claim and not busy:
            self._claim.release()
        elif self._journal.unpushed:
            self._journal.publish("idle")
        failures = tuple(sorted(self._teller.failures)) if self._teller else ()
        untold = not told or self._missed_ci
        return WakeResult(self._journal.state, busy, self._observer.next_item_wanted, untold, failures)

    def _tell(self) -> bool:
        threads = self._observer.threads
        return self._teller.tell(threads) if self._teller and threads and self._journal.events else True
