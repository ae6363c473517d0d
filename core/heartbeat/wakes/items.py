"""Finds a thread's latest work item. A run after an item has ended starts `issue-12-2`."""

import contextlib
import hashlib
import re
from dataclasses import dataclass

from gitbeat.core.errors import GitbeatError
from gitbeat.core.heartbeat.commands.handler import Command
from gitbeat.core.heartbeat.forge import Missing, Thread
from gitbeat.core.heartbeat.loop import WakeResult, wake
from gitbeat.core.heartbeat.report.markers import marker, own_comments, read_marker
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.log.events import Opened
from gitbeat.core.log.fold import fold
from gitbeat.core.log.open_items import open_items
from gitbeat.core.log.ref import LOGS, UnreadableLog, read_events
from gitbeat.core.log.state import State
from gitbeat.core.log.values import is_item_name
from gitbeat.core.templates import render


@dataclass(frozen=True)
class ThreadItem:
    """A thread's latest item, which may have no log yet."""

    stem: str
    run: int
    opening: Opened

    def successor(self, ended: State) -> "ThreadItem":
        update = {"item": f"{self.stem}-{self.run + 1}", "handled": sorted(ended.conversation.sources)}
        return ThreadItem(self.stem, self.run + 1, self.opening.model_copy(update=update))


def wake_thread(runner: Runner, number: int, command: Command | None = None) -> WakeResult:
    return wake_item(runner, find_item(runner, number), command)


def find_item(runner: Runner, number: int) -> ThreadItem:
    """Find a thread's item. The bot's own pull request leads to its issue's, for as long as that item lives."""
    assert runner.forge
    try:
        thread = runner.forge.thread(number)
    except Missing:
        if left := _left_behind(runner, number):
            return left
        raise
    if not thread.remarks and (left := _left_behind(runner, number)):
        return left
    item, key = (thread.remarks and read_marker(thread.remarks[0], runner.forge)) or ("", "")
    if not thread.pull:
        tracks = key == "tracking" and is_item_name(item)
        return _latest(
            runner, item if tracks else f"issue-{number}", number, plan_folder=item if tracks else None
        )
    owner = _state_of(runner, item) if key == "pull" and is_item_name(item) else State()
    if not owner.thread and not thread.pull.from_fork:
        # Its description was replaced, or a person opened it from our branch.
        bots = (state for state in open_items(runner.store) if not state.branch.adopted)
        ours = (state for state in bots if state.branch.name == thread.pull.branch)
        item = (owner := next(ours, owner)).item
    if owner.thread and owner.pull_number in (number, None) and owner.branch.name == thread.pull.branch:
        found = find_item(runner, owner.thread) if not owner.closed or _was_reopened(owner, thread) else None
        if found and found.opening.item == item:
            return found
    return _latest(runner, f"pr-{number}", number, handled=sorted(owner.conversation.sources))


def wake_item(runner: Runner, found: ThreadItem, command: Command | None = None) -> WakeResult:
    try:
        return _wake_latest(runner, found, command)
    except UnreadableLog as error:
        _tell_once(runner, found.opening, str(error))
        raise


def _tell_once(runner: Runner, opening: Opened, problem: str) -> None:
    """The log cannot record that it was told, so the comment's marker does."""
    forge, key = runner.forge, f"unreadable-{hashlib.sha256(problem.encode()).hexdigest()[:10]}"
    with contextlib.suppress(GitbeatError):
        if (
            forge
            and opening.thread
            and key not in own_comments(forge.thread(opening.thread), opening.item, forge)
        ):
            body = render("heartbeat/report/layouts/unreadable.md", problem=problem)
            forge.post(opening.thread, f"{marker(opening.item, key)}\n{body}")


def _wake_latest(runner: Runner, found: ThreadItem, command: Command | None) -> WakeResult:
    if command and command.opens_item and (state := _state_of(runner, found.opening.item)).ended:
        found = found.successor(state)
    while (result := wake(runner, found.opening, command)).next_item_wanted and not result.busy:
        found, command = found.successor(result.state), None
    return result


def _left_behind(runner: Runner, number: int) -> ThreadItem | None:
    """Return the item of an issue that is gone, and so cannot say which plan it tracked."""
    plan = next((state.plan_folder for state in open_items(runner.store) if state.thread == number), None)
    found = _latest(runner, plan or f"issue-{number}", number, plan_folder=plan)
    return found if _state_of(runner, found.opening.item).seq else None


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
    item = stem if run == 1 else f"{stem}-{run}"
    return ThreadItem(
        stem, run, Opened.model_validate({"item": item, "title": "", "thread": number, **opening})
    )


def _state_of(runner: Runner, item: str) -> State:
    head = runner.store.head(LOGS + item)
    return fold(read_events(runner.store, head, item) if head else [])
