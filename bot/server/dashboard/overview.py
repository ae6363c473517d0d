"""Every repository's items, kept in memory. A page never waits for GitHub, and only a log that moved is read again."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from gitbeat.bot.github.store import finds_no_repository
from gitbeat.bot.server.dashboard.items import Item, read_item
from gitbeat.bot.server.dashboard.spend import Cost, DailySpend, together
from gitbeat.bot.server.logs import Secrets
from gitbeat.bot.settings import Settings
from gitbeat.bot.wiring import github_store, known_repos
from gitbeat.core.errors import GitbeatError, Unreachable
from gitbeat.core.log.local_logs import fetch_logs, fetched_at, last_moved, local_heads
from gitbeat.core.workspace.store import Store

WAIT_SECONDS = 1  # for the disk
WATCH_SECONDS = 10
FRESH_SECONDS = 60  # a look at anything older has it fetched, for the next look
_TICK_SECONDS = 0.02  # within which two writes may bear one time

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Logs:
    """One reading of a repository's."""

    items: dict[str, Item] = field(default_factory=dict)  # the latest first

    @cached_property
    def open(self) -> list[Item]:
        return [item for item in self.items.values() if item.group != "closed"]

    @cached_property
    def identities(self) -> set[tuple[str, datetime]]:
        return {(item.name, item.opened) for item in self.items.values() if item.opened}

    @cached_property
    def spend(self) -> DailySpend:
        return together(item.spend for item in self.items.values())

    @cached_property
    def cost(self) -> Cost:
        return self.spend.total


class ShownRepo:
    def __init__(self, settings: Settings, name: str) -> None:
        self.name = name
        self.logs = Logs()
        self.fetched: datetime | None = None
        self.reading: Future[None] | None = None
        self.fetching: Future[None] | None = None
        self._settings = settings
        self._store: Store | None = None
        self._read_as_of: float | None = None
        self._tried = datetime.min.replace(tzinfo=UTC)
        self._fetch_problem = self._read_problem = ""
        self._lock = threading.Lock()

    @property
    def store(self) -> Store:
        self._store = self._store or github_store(self._settings, self.name)
        return self._store

    @property
    def problem(self) -> str:
        if self._read_problem or (self.reading and not self.reading.done()):
            return self._read_problem or "Its logs are being read. Reload in a moment."
        return "" if self.fetched and self.fetched > self._tried else self._fetch_problem

    def has_moved(self) -> bool:
        if not self._store:
            return True
        self.fetched = fetched_at(self._store)
        return last_moved(self._store) != self._read_as_of

    def is_stale(self, now: datetime) -> bool:
        return all(
            abs((now - then).total_seconds()) >= FRESH_SECONDS for then in (self.fetched, self._tried) if then
        )

    def read(self) -> None:
        with self._lock:
            try:
                moved, self.fetched = last_moved(self.store), fetched_at(self.store)
                settled = abs(time.time() - moved) > _TICK_SECONDS
                items = [self._item(name, head) for name, head in local_heads(self.store).items()]
                latest = {
                    item.name: item for item in sorted(items, key=lambda item: item.since, reverse=True)
                }
                self.logs = self.logs if latest == self.logs.items else Logs(latest)
                self._read_as_of, self._read_problem = moved if settled else None, ""
            except Exception:
                if not self._read_problem:
                    logger.exception("Could not read the logs of %s", self.name)
                self._read_problem = "Its logs could not be read. The server's log says why."

    def fetch_if_new(self) -> None:
        if not fetched_at(self.store):
            self.fetch()

    def fetch(self) -> None:
        self._tried = datetime.now(UTC)
        try:
            fetch_logs(self.store)
            self._fetch_problem = ""
        except (GitbeatError, OSError) as error:
            logger.warning("%s", error)
            self._fetch_problem = self._explain(error)
        self.read()

    def _item(self, name: str, head: str) -> Item:
        known = self.logs.items.get(name)
        return known if known and known.head == head else read_item(self.store, self.name, name, head)

    def _explain(self, error: Exception) -> str:
        if finds_no_repository(error):
            return "GitHub has no such repository, or hides it from the bot. Check its name in GITBEAT_REPOS."
        if type(error) is Unreachable:
            return "GitHub did not answer. This is what the server last saw."
        return Secrets(self._settings)(str(error).partition("\n")[0])


def _without_old_names(repos: dict[str, ShownRepo]) -> dict[str, ShownRepo]:
    """A renamed repository has a store under each name, and both hold the same items. The newer one is shown."""
    seen: set[tuple[str, datetime]] = set()
    old = set()
    for repo in sorted((each for each in repos.values() if each.logs.items), key=_first_seen, reverse=True):
        if not seen.isdisjoint(repo.logs.identities):
            old.add(repo.name)
        seen |= repo.logs.identities
    return {name: repo for name, repo in repos.items() if name not in old}


def _first_seen(repo: ShownRepo) -> float:
    return (repo.store.root / "id").stat().st_mtime


class Overview:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        # Apart, so that a GitHub that hangs holds up no reading.
        self._readers, self._fetchers = ThreadPoolExecutor(2), ThreadPoolExecutor(4)
        self._lock = threading.Lock()
        self._repos: dict[str, ShownRepo] = {}
        self._listed = float("-inf")

    def watch(self) -> None:
        """Keep up with the disk for ever, so that a page has little left to read."""
        while True:
            self._listed = float("-inf")
            self._look(lambda repo: False)
            time.sleep(WATCH_SECONDS)

    def repos(self) -> dict[str, ShownRepo]:
        now = datetime.now(UTC)
        wait(self._look(lambda repo: repo.is_stale(now)), WAIT_SECONDS)
        return _without_old_names(self._repos)

    def _look(self, wants_fetch: Callable[[ShownRepo], bool]) -> list[Future[None]]:
        """Start what is due, and return what is worth a short wait."""
        with self._lock:
            if time.monotonic() - self._listed > 2 * WATCH_SECONDS:
                # Those of an App appear as the sweep comes to them.
                names = known_repos(self._settings, ask=False)
                self._repos = {
                    name: self._repos.get(name) or ShownRepo(self._settings, name) for name in names
                }
                self._listed = time.monotonic()
            awaited = []
            for repo in self._repos.values():
                if repo.has_moved():
                    # One that has begun may have missed it.
                    if not repo.reading or repo.reading.running() or repo.reading.done():
                        repo.reading = self._readers.submit(repo.read)
                    awaited.append(repo.reading)
                if not repo.fetching:
                    repo.fetching = self._fetchers.submit(repo.fetch_if_new)
                    awaited.append(repo.fetching)
                elif repo.fetching.done() and wants_fetch(repo):
                    repo.fetching = self._fetchers.submit(repo.fetch)
            return awaited
