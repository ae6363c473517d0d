"""Which work item a thread is on. A run after a stop, a merge or a close starts the next: `issue-12-2`."""

import re
from dataclasses import dataclass

from gitbeat.core.heartbeat.commands.handler import Command
from gitbeat.core.heartbeat.forge import Thread
from gitbeat.core.heartbeat.loop import Woken, wake
from gitbeat.core.heartbeat.report.markers import read_marker
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.heartbeat.survey import open_items
from gitbeat.core.log.events import Opened
from gitbeat.core.log.fold import fold
from gitbeat.core.log.ref import LOGS, is_item_name, read_events
from gitbeat.core.log.state import State


@dataclass(frozen=True)
class ThreadItem:
    """A thread's latest item, which may have no log yet."""

    stem: str
    run: int
    opening: Opened

    def successor(self, ended: State) -> "ThreadItem":
        update = {"item": f"{self.stem}-{self.run + 1}", "handled": sorted(ended.conversation.sources)}
        return ThreadItem(self.stem, self.run + 1, self.opening.model_copy(update=update))


def wake_thread(runner: Runner, number: int, command: Command | None = None) -> Woken:
    return wake_item(runner, find_item(runner, number), command)


def find_item(runner: Runner, number: int) -> ThreadItem:
    """The bot's own pull request leads to the item of its issue, for as long as that item lives."""
    assert runner.forge
    thread = runner.forge.thread(number)
    item, key = (thread.remarks and read_marker(thread.remarks[0], runner.forge)) or ("", "")
    if not thread.pull:
        tracks = key == "tracking" and is_item_name(item)
        return _latest(
            runner, item if tracks else f"issue-{number}", number, plan_folder=item if tracks else None
        )
    owner = _state_of(runner, item) if key == "pull" and is_item_name(item) else State()
    if not owner.thread and not thread.pull.from_fork:
        # Its description was replaced, or a person opened it from our branch.
        ours = (
            state
            for state in open_items(runner.store)
            if state.branch.name == thread.pull.branch and not state.branch.adopted
        )
        item = (owner := next(ours, owner)).item
    if owner.thread and owner.pull_number in (number, None) and owner.branch.name == thread.pull.branch:
        found = find_item(runner, owner.thread)
        if found.opening.item == item and (not owner.closed or _was_reopened(owner, thread)):
            return found
    return _latest(runner, f"pr-{number}", number, handled=sorted(owner.conversation.sources))


def wake_item(runner: Runner, found: ThreadItem, command: Command | None = None) -> Woken:
    if command and command.opens_item and (state := _state_of(runner, found.opening.item)).ended:
        found = found.successor(state)
    while (woken := wake(runner, found.opening, command)).next_item_wanted and not woken.busy:
        found, command = found.successor(woken.state), None
    return woken


def _was_reopened(owner: State, pull: Thread) -> bool:
    return bool(pull.open and owner.ended and owner.ended.where == pull.number)


def _latest(runner: Runner, stem: str, number: int, **opening: object) -> ThreadItem:
    pattern = re.compile(rf"{re.escape(LOGS + stem)}(?:-(\d+))?")
    runs = [
        int(match[1] or 1) for ref in runner.store.fetch(LOGS + stem) if (match := pattern.fullmatch(ref))
    ]
    # Beside a plan named `step` there may be one named `step-2`.
    if opening.get("plan_folder"):
        runs = [run for run in runs if run == 1 or _state_of(runner, f"{stem}-{run}").thread == number]
    run = max(runs, default=1)
    return ThreadItem(
        stem,
        run,
        Opened.model_validate(
            {"item": stem if run == 1 else f"{stem}-{run}", "title": "", "thread": number, **opening}
        ),
    )


def _state_of(runner: Runner, item: str) -> State:
    head = runner.store.fetch(LOGS + item).get(LOGS + item)
    return fold(read_events(runner.store, head) if head else [])
