"""What the dashboard shows: each repository's items, read from their logs."""

import logging
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from pathlib import PurePosixPath

from gitbeat.bot.settings import Settings
from gitbeat.bot.wiring import github_store, known_repos
from gitbeat.core.errors import GitbeatError
from gitbeat.core.heartbeat.decide import decide
from gitbeat.core.log import events as ev
from gitbeat.core.log.facts import fact
from gitbeat.core.log.fold import fold
from gitbeat.core.log.ref import LOGS, UnreadableLog, read_events
from gitbeat.core.log.state import State
from gitbeat.core.workspace.store import Store

WAIT_SECONDS = 3
MAX_CLOSED = 20
_FETCHED = "refs/remote/" + LOGS.removeprefix("refs/")

logger = logging.getLogger(__name__)


@dataclass
class Step:
    """The facts of one commit to the log: a beat's, or what was observed between two."""

    at: datetime
    facts: list[str] = field(default_factory=list)
    beat: ev.Beat | None = None
    failed: bool = False


@dataclass(frozen=True)
class Item:
    state: State
    next_action: str | None
    steps: list[Step]


@dataclass(frozen=True)
class Repo:
    name: str
    items: list[Item] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Overview:
    """Reads in the background, so that a GitHub that hangs holds up neither the page nor the webhooks."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._pool = ThreadPoolExecutor(max_workers=4)
        self._lock = threading.Lock()
        self._reading: dict[str, Future[Repo]] = {}
        self._last: dict[str, Repo] = {}

    def repos(self) -> list[Repo]:
        names = known_repos(self._settings)
        with self._lock:
            for name in names:
                if name not in self._reading or self._reading[name].done():
                    self._reading[name] = self._pool.submit(self._read, name)
            reading = {name: self._reading[name] for name in names}
        wait(reading.values(), WAIT_SECONDS)
        return [future.result() if future.done() else self._late(name) for name, future in reading.items()]

    def _late(self, name: str) -> Repo:
        note = "GitHub is slow to answer, so this may be out of date. Reload in a moment."
        return replace(self._last.get(name, Repo(name)), notes=[note])

    def _read(self, name: str) -> Repo:
        try:
            store, notes = github_store(self._settings, name), []
            if name not in self._last:
                self._last[name] = _from_disk(name, store, [])
            try:
                store.fetch(LOGS)
            except GitbeatError as error:
                logger.warning("%s", error)
                notes = ["Could not fetch from GitHub. This is what the server last saw."]
            self._last[name] = _from_disk(name, store, notes)
            return self._last[name]
        except Exception:
            logger.exception("Could not read the logs of %s", name)
            return Repo(name, notes=["Its logs could not be read. The server's log says why."])


def _from_disk(name: str, store: Store, notes: list[str]) -> Repo:
    refs = _heads(store)
    summaries = store.blobs([f"{head}:STATE.yaml" for head in refs])
    closed = [head for head in refs if b"\nphase: closed\n" in summaries.get(f"{head}:STATE.yaml", b"")]
    if older := set(closed[MAX_CLOSED:]):
        notes = [*notes, f"Only the latest {MAX_CLOSED} of {len(closed)} closed items are shown."]
    items = []
    for head in (head for head in refs if head not in older):
        try:
            items.append(_item(store, head))
        except UnreadableLog as error:
            notes = [*notes, f"{refs[head]}: {error}"]
    items.sort(key=lambda item: (item.state.closed, not item.state.waiting))
    return Repo(name, items, notes)


def _heads(store: Store) -> dict[str, str]:
    """Each log's newest commit and its item, the latest first."""
    listing = store.git(
        "for-each-ref", "--sort=-committerdate", "--format=%(objectname) %(refname)", LOGS, _FETCHED
    )
    heads: dict[str, str] = {}
    for line in filter(None, listing.split("\n")):
        head, ref = line.split(" ")
        item = ref.rpartition("/")[2]
        # The server's own log is ahead of the fetched one between two fetches. Both can date from one second.
        if item not in heads or store.is_ancestor(heads[item], head):
            heads[item] = head
    return {head: item for item, head in heads.items()}


@lru_cache(maxsize=512)
def _item(store: Store, head: str) -> Item:
    events = read_events(store, head)
    # Each commit's events are in a file that is named for the first.
    files = {PurePosixPath(path).stem.lstrip("0") for path in store.files(head, "events")}
    steps: list[Step] = []
    for event in events:
        if not steps or str(event.seq) in files or (steps[-1].beat and isinstance(event, ev.Beat)):
            steps.append(Step(event.at))
        step = steps[-1]
        step.facts += filter(None, [fact(event)])
        step.failed |= _is_failure(event)
        if isinstance(event, ev.Beat):
            step.beat = event
    state = fold(events)
    return Item(state, decide(state).action, [step for step in steps if step.beat or step.facts])


def _is_failure(event: ev.Event) -> bool:
    if isinstance(event, ev.Gated | ev.ReleaseGated | ev.PushGated):
        return not event.verdict.passed
    return isinstance(event, ev.Escalated)
