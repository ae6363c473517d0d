"""Carries out the queue's wakes, and keeps the queue moving."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from gitbeat.bot.dispatch import dispatch
from gitbeat.bot.github.router import Wake
from gitbeat.bot.pruning import prune_home
from gitbeat.bot.server.access import PROBLEM, Access
from gitbeat.bot.server.metrics import Measured, waking
from gitbeat.bot.server.old_inbox import migrate_inbox
from gitbeat.bot.server.pace import Pace
from gitbeat.bot.server.queue import WakeQueue
from gitbeat.bot.server.worker_slots import SlotsForWake, WorkerSlots
from gitbeat.bot.settings import Settings
from gitbeat.bot.wiring import github_runner, known_repos
from gitbeat.core import clock
from gitbeat.core.errors import GitbeatError, Revoked, Unreachable
from gitbeat.core.heartbeat.wakes.sweep import Sweeper
from gitbeat.core.workspace.disk import has_room, require_room
from gitbeat.core.workspace.git import GitHung

STOP_SECONDS = 20
RESCUE_SECONDS = 3
RETRY_SECONDS = 15
PRUNE_SECONDS = 3600
FULL = "The disk is full. Work goes on by itself once there is room."

logger = logging.getLogger(__name__)


class Worker:
    def __init__(self, settings: Settings) -> None:
        url = settings.gitbeat_database_url
        self._queue = WakeQueue(settings.home, url.get_secret_value() if url else None, self._handle)
        self._settings = settings
        self._shutdown = threading.Event()
        self._running: dict[threading.Event, str] = {}  # each running wake's nudge, and its key
        self._changed = threading.Condition()
        self._sweepers: dict[str, Sweeper] = defaultdict(Sweeper)
        self._again: set[Wake] = set()
        self._prune_at = time.monotonic()
        self._is_full = False
        self._slots = WorkerSlots()
        self._pace = Pace()
        self._access = Access(self._ask_github)

    def start(self, sweep_seconds: float) -> None:
        self._queue.start()
        migrate_inbox(self._settings.home, self._put)
        chores: list[tuple[Callable[[], None], float]] = [
            (self._sweep, sweep_seconds),
            (self._rescue, RESCUE_SECONDS),
            (self._retry, RETRY_SECONDS),
            (self._prune, PRUNE_SECONDS / 60),
        ]
        for chore, seconds in chores:
            threading.Thread(target=self._repeat, args=(chore, seconds), daemon=True).start()

    def deliver(self, wake: Wake) -> None:
        """Return once the wake is kept."""
        self._put(wake, self._pace.delay(wake.key, time.monotonic()))

    def _put(self, wake: Wake, delay: float | None = None) -> None:
        try:
            self._queue.put(wake, delay)
        except Exception:
            self._is_full |= not has_room(self._settings.home)
            raise
        # A thread that is being worked on hears a new comment at once, not after its long action.
        for nudge, key in list(self._running.items()):
            if key == wake.key:
                nudge.set()

    def problems(self) -> list[str]:
        """Return what is wrong, in words for `/healthz`, which anyone may read."""
        found = [PROBLEM] if self._access.refused_on else []
        return found if has_room(self._settings.home) else [*found, FULL]

    def stop(self) -> None:
        """End the running actions, and wait while their wakes push and release their claims."""
        self._shutdown.set()
        with self._changed:
            for nudge in self._running:
                nudge.set()
            self._changed.wait_for(lambda: not self._running, STOP_SECONDS)

    def _repeat(self, chore: Callable[[], None], seconds: float) -> None:
        while True:
            try:
                chore()
            except Exception as error:
                logger.warning("The queue is unavailable: %r", error)
            if self._shutdown.wait(seconds):
                return

    def _sweep(self) -> None:
        for repo in () if self._access.refused_on else known_repos(self._settings):
            self._put(Wake(repo))
        self._queue.prune()

    def _rescue(self) -> None:
        if self._queue.rescue():
            self._sweep()  # for the work that waited in line on a server that has died

    def _retry(self) -> None:
        self._access.try_again()
        was_full, self._is_full = self._is_full, not has_room(self._settings.home)
        if was_full and not self._is_full:
            self._sweep()  # for the deliveries that could not be kept
        for wake in () if self._access.refused_on else list(self._again):
            self._again.discard(wake)
            self._follow_with([wake])

    def _prune(self) -> None:
        """Prune hourly, and each minute while the disk is full, since a fetch that failed may be what fills it."""
        is_full = not has_room(self._settings.home)
        if is_full or time.monotonic() >= self._prune_at:
            self._prune_at = time.monotonic() + (0 if is_full else PRUNE_SECONDS)
            freed, problems = prune_home(self._settings, self._settings.gitbeat_keep_days)
            if freed:
                logger.info("Pruning freed %.1f MB.", freed / 1e6)
            for problem in problems:
                logger.warning("%s", problem)

    def _ask_github(self, repo: str) -> None:
        forge = github_runner(self._settings, repo).forge
        assert forge
        forge.issues_since(clock.now())

    def _handle(self, wake: Wake) -> None:
        nudge = threading.Event()
        with self._changed:
            self._running[nudge] = wake.key
        try:
            if self._access.refused_on:
                self._again.add(wake)
            elif not self._shutdown.is_set():
                self._carry_out(wake, nudge)
        except Revoked as error:
            self._access.refused(wake.repo, error)
            self._again.add(wake)
        except (Unreachable, GitHung, OSError) as error:
            logger.warning("%s: %s It will be tried again.", wake.key, error)
            self._again.add(wake)
        except GitbeatError as error:
            logger.error("%s: %s", wake.key, error)
        except Exception:
            logger.exception("%s: the wake failed", wake.key)
        finally:
            self._slots.release(wake)
            with self._changed:
                del self._running[nudge]
                self._changed.notify_all()
        if self._shutdown.is_set():
            # Never returning leaves the wake in the queue, for another server or the next start.
            threading.Event().wait()
        self._follow_with(self._slots.call_next())

    def _carry_out(self, wake: Wake, nudge: threading.Event) -> None:
        require_room(self._settings.home)
        with waking():
            runner = github_runner(self._settings, wake.repo)
            runner = replace(
                runner,
                workers=SlotsForWake(self._slots, wake),
                progress=Measured(wake.key),
                nudge=nudge,
                shutdown=self._shutdown,
            )
            done = dispatch(runner, wake, self._sweepers[wake.repo.lower()])
        if done.result and done.result.untold:
            self._again.add(wake)
        self._follow_with(done.next)

    def _follow_with(self, wakes: list[Wake]) -> None:
        for following in wakes:
            try:
                self._put(following)
            except Exception:
                self._again.add(following)  # a sweep would not find it a second time
