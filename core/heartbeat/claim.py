"""A runner claims an item before it works on it, so that two never pay for the same call."""

import secrets
from datetime import timedelta

from gitbeat.core import clock
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.log.events import Claimed, Released
from gitbeat.core.log.journal import Journal

TERM = timedelta(minutes=10)


class ItemClaim:
    """A runner's right to work on an item. `alone` says that no other process on this disk has the item open."""

    def __init__(self, runner: Runner, journal: Journal, *, alone: bool) -> None:
        self._runner = runner
        self._journal = journal
        self._alone = alone
        self._token = secrets.token_hex(8)

    @property
    def held(self) -> bool:
        claim = self._journal.state.accounting.claim
        return claim is not None and claim.token == self._token

    @property
    def held_by_another(self) -> bool:
        claim = self._journal.state.accounting.claim
        if not self._alone:
            return True
        if not claim or self.held or not _time_left(claim):
            return False
        return claim.holder.disk != self._runner.holder.disk and not self._runner.is_dead(claim.holder)

    def take(self) -> bool:
        """Take the claim, or renew it once half of its term has passed."""
        if self.held_by_another:
            return False
        claim = self._journal.state.accounting.claim
        if not claim or not self.held or _time_left(claim) < TERM / 2:
            expires = clock.now() + TERM
            self._journal.publish(
                "claim", [Claimed(token=self._token, holder=self._runner.holder, expires=expires)]
            )
        return True

    def release(self) -> None:
        self._journal.publish("idle", [Released()])


def _time_left(claim: Claimed) -> timedelta:
    """No runner with a right clock writes a claim that ends much later than a term from now."""
    left = claim.expires - clock.now()
    return left if timedelta(0) < left < 2 * TERM else timedelta(0)
