"""Carries out one wake, for the server and the Action alike."""

from dataclasses import dataclass, field

from gitbeat.bot.github.router import Wake
from gitbeat.core.heartbeat.forge import Missing
from gitbeat.core.heartbeat.loop import WakeResult
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.heartbeat.wakes.items import find_item, wake_item
from gitbeat.core.heartbeat.wakes.pushes import after_push
from gitbeat.core.heartbeat.wakes.sweep import Sweeper
from gitbeat.core.log.open_items import open_items


@dataclass(frozen=True)
class Dispatched:
    result: WakeResult | None = None
    next: list[Wake] = field(default_factory=list)


def dispatch(runner: Runner, wake: Wake, sweeper: Sweeper) -> Dispatched:
    """An item is only ever worked on under its own thread's wake, so the queue keeps its wakes serial."""
    if wake.number:
        try:
            found = find_item(runner, wake.number)
        except Missing:
            return Dispatched()  # an issue that was transferred out of sight, and had no item
        if found.opening.thread == wake.number:
            return Dispatched(wake_item(runner, found))
        threads = {found.opening.thread or wake.number}
    elif wake.branch:
        threads = after_push(runner, wake.branch, wake.before)
    elif wake.commit:
        threads = {
            state.thread
            for state in open_items(runner.store)
            if state.thread and state.branch.head == wake.commit
        }
    else:
        threads = sweeper.sweep(runner)
    return Dispatched(next=[Wake(wake.repo, number) for number in sorted(threads)])
