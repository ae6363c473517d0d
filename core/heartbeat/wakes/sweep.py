"""Finds what no delivery told of: missed commands, moved branches, CI results and expired claims.

The Action skips a sweep where `bot/github_actions/quiet_sweep.py` sees nothing, so that must look wherever this does.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from gitbeat.core import clock
from gitbeat.core.heartbeat.commands.parse import split
from gitbeat.core.heartbeat.decide import decide
from gitbeat.core.heartbeat.forge import CiCheck, Forge
from gitbeat.core.heartbeat.heads import branch_ref
from gitbeat.core.heartbeat.observe.listen import HORIZON, names_the_bot
from gitbeat.core.heartbeat.report.markers import is_marked
from gitbeat.core.heartbeat.report.untold import has_untold
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.heartbeat.wakes.merge_queue import QUEUE_BRANCHES
from gitbeat.core.heartbeat.wakes.pushes import concerned_by_push
from gitbeat.core.log.open_items import open_items
from gitbeat.core.log.ops import orphans
from gitbeat.core.log.state import State

OVERLAP = timedelta(minutes=1)  # GitHub's lists can lag
CI_PATIENCE = timedelta(hours=6)
ROLL_CALL_SECONDS = 24 * 3600
# A first sweep looks back days, and in Actions every sweep is a first.
FIRST_SWEEP_PULLS = 10


@dataclass
class Sweeper:
    """Remembers its last sweep of one repository, so that a quiet one repeats a request, which is free."""

    # When every open item is next woken. No list shows an issue that was deleted, or closed long ago.
    roll_call: float = -math.inf
    since: datetime | None = None
    heads: dict[str, str | None] = field(default_factory=dict)
    checks: dict[str, list[CiCheck]] = field(default_factory=dict)  # by commit

    def sweep(self, runner: Runner) -> set[int]:
        """Return the threads to wake."""
        assert runner.forge
        default = runner.default_branch()  # first, since GitHub's answer sets the clock
        items = open_items(runner.store)
        written_on, since = self._written_on(runner.forge, items)
        moved, heads = self._moved(runner, default, items)
        calls_roll = time.monotonic() >= self.roll_call
        threads = (
            {state.thread for state in items if calls_roll or _is_due(state, runner)} | written_on | moved
        )
        awaited = {state.branch.head: state for state in items if _awaits_ci(state)}
        checks = {head: runner.forge.checks(head) for head in awaited if head}
        threads |= {awaited[head].thread for head in checks if checks[head] != self.checks.get(head)}
        runner.store.git.attempt("-c", "gc.auto=6700", "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")
        # Only now, so that a sweep that fails forgets nothing.
        self.since, self.heads, self.checks = since, heads, checks
        if calls_roll:
            self.roll_call = time.monotonic() + ROLL_CALL_SECONDS
        return {number for number in threads if number}

    def _written_on(self, forge: Forge, items: Sequence[State]) -> tuple[set[int | None], datetime]:
        """Return the threads that people have written on, and where the next sweep starts."""
        now = clock.now()
        since = self.since or now - HORIZON
        if not (updated := forge.issues_since(since)):  # a comment updates its issue too
            return set(), since
        homes = {number: state.thread for state in items for number in (state.thread, state.pull_number)}
        answered = {source for state in items for source in state.conversation.sources}
        threads = {homes[each.number] for each in updated if each.number in homes}
        # A command in a review's body is in no repository-wide list.
        pulls = [each for each in updated if each.is_pull and each.open and each.number not in homes]
        pulls.sort(key=lambda pull: pull.remarks[0].updated, reverse=True)
        threads |= {pull.number for pull in (pulls if self.since else pulls[:FIRST_SWEEP_PULLS])}
        for remark in [
            *(remark for each in updated if each.open for remark in each.remarks),
            *forge.comments_since(since),
        ]:
            if remark.source in answered or is_marked(remark.body):
                continue
            if split(remark.body).commands or (not remark.by_app and names_the_bot(remark.body, forge)):
                threads.add(homes.get(remark.thread, remark.thread))
        return threads, now - OVERLAP

    def _moved(
        self, runner: Runner, default: str, items: Sequence[State]
    ) -> tuple[set[int], dict[str, str | None]]:
        """Return the threads that pushes concern, and each branch's head."""
        branches = [state.branch for state in items]
        names = {default, *(name for b in branches for name in (b.base, b.name) if name)}
        found = runner.store.fetch(*map(branch_ref, [*names, QUEUE_BRANCHES]))
        names |= {
            ref.removeprefix(branch_ref("")) for ref in found if ref.startswith(branch_ref(QUEUE_BRANCHES))
        }
        heads = {name: found.get(branch_ref(name)) for name in names}
        ours = {(branch.name, branch.head) for branch in branches if branch.head_is_ours or not branch.head}
        threads = set()
        for name, head in heads.items():
            if (name, head) not in ours and (name not in self.heads or head != self.heads[name]):
                threads |= concerned_by_push(runner, name, self.heads.get(name), found, items)
        return threads, heads


def _is_due(state: State, runner: Runner) -> bool:
    can_act = decide(state).action and not runner.workers.is_in_line(state.thread)
    return bool(can_act or state.accounting.claim or has_untold(state) or orphans(state))


def _awaits_ci(state: State) -> bool:
    """A failure that is not repaired may be rerun by a person, and other checks may still be going."""
    return (
        state.is_finished
        and bool(state.ci and state.ci.state not in ("passed", "absent"))
        and bool(state.at and abs(clock.now() - state.at) < CI_PATIENCE)
    )
