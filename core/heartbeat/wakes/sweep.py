"""Finds what no delivery told of: missed commands, moved branches, CI results and expired claims."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from gitbeat.core.heartbeat.commands.parse import split
from gitbeat.core.heartbeat.decide import decide
from gitbeat.core.heartbeat.heads import branch_ref
from gitbeat.core.heartbeat.observe.listen import HORIZON, names_the_bot
from gitbeat.core.heartbeat.report.markers import is_marked
from gitbeat.core.heartbeat.report.tell import has_untold
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.heartbeat.wakes.items import open_items
from gitbeat.core.heartbeat.wakes.pushes import after_push
from gitbeat.core.log.ops import orphans
from gitbeat.core.log.state import State

CLOCK_SKEW = timedelta(minutes=1)
CI_PATIENCE = timedelta(hours=6)
# A first sweep looks back days, and in Actions every sweep is a first.
FIRST_SWEEP_PULLS = 10


@dataclass
class Sweeper:
    """Remembers its last sweep of one repository, so that a quiet one costs three requests."""

    last: datetime | None = None
    heads: dict[str, str | None] = field(default_factory=dict)

    def sweep(self, runner: Runner) -> set[int]:
        """Returns the threads to wake."""
        forge, now = runner.forge, datetime.now(UTC)
        assert forge
        since = self.last - CLOCK_SKEW if self.last else now - HORIZON
        items = open_items(runner.store)
        threads = {state.thread for state in items if _is_due(state, now)}

        homes = {number: state.thread for state in items for number in (state.thread, state.pull_number)}
        answered = {source for state in items for source in state.conversation.sources}
        updated = forge.issues_since(since)
        threads |= {homes[each.number] for each in updated if each.number in homes}
        # A command in a review's body is in no repository-wide list.
        pulls = [each for each in updated if each.is_pull and each.open and each.number not in homes]
        pulls.sort(key=lambda pull: pull.remarks[0].updated, reverse=True)
        threads |= {pull.number for pull in (pulls if self.last else pulls[:FIRST_SWEEP_PULLS])}
        for remark in [
            *(remark for each in updated if each.open for remark in each.remarks),
            *forge.comments_since(since),
        ]:
            if remark.source in answered or is_marked(remark.body):
                continue
            if split(remark.body).commands or (not remark.by_app and names_the_bot(remark.body, forge)):
                threads.add(homes.get(remark.thread, remark.thread))

        branches = [state.branch for state in items]
        names = {runner.default_branch(), *(name for b in branches for name in (b.base, b.name) if name)}
        found = runner.store.fetch(*map(branch_ref, names))
        heads = {name: found.get(branch_ref(name)) for name in names}
        ours = {(branch.name, branch.head) for branch in branches if branch.head_is_ours or not branch.head}
        for name, head in heads.items():
            if (name, head) not in ours and (name not in self.heads or head != self.heads[name]):
                threads |= after_push(runner, name, self.heads.get(name))
        runner.store.git.attempt("-c", "gc.auto=6700", "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")
        self.last, self.heads = now, heads
        return {number for number in threads if number}


def _is_due(state: State, now: datetime) -> bool:
    if decide(state).action or state.accounting.claim or has_untold(state) or orphans(state):
        return True
    # A failure that is not repaired may be rerun by a person, and other checks may still be going.
    return state.phase == "done" and not state.all_clear and bool(state.at and now - state.at < CI_PATIENCE)
