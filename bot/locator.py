"""Where an item lives, seen from a terminal: in this clone, or on the clone's GitHub repository."""

import re
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from gitbeat.core.errors import UsageError
from gitbeat.core.log.events import Event
from gitbeat.core.log.ref import LOGS, log_ref, read_events
from gitbeat.core.text import nearest
from gitbeat.core.workspace.checkout import Checkout
from gitbeat.core.workspace.git import forget_callers_repository
from gitbeat.core.workspace.repository import Repository

# Looking at a local item needs neither the settings nor the wiring, which would double its time.
if TYPE_CHECKING:
    from gitbeat.bot.settings import Settings
    from gitbeat.core.heartbeat.runner import Runner
    from gitbeat.core.workspace.store import Store

THREAD_ITEM = re.compile(r"(?:issue|pr)-\d+(?:-\d+)?")


class ItemLocator:
    def __init__(self) -> None:
        forget_callers_repository()
        self.checkout = Checkout.around(Path.cwd())

    @cached_property
    def settings(self) -> "Settings":
        from gitbeat.bot.settings import load_settings

        return load_settings()

    @property
    def person(self) -> str:
        return self.checkout.setting("user.name") or "operator"

    @cached_property
    def repo(self) -> str | None:
        """Return `origin`'s repository if it is on GitHub, or else the one that GITBEAT_REPOS names."""
        host = re.escape(urlsplit(self.settings.github_server_url).hostname or "")
        if found := re.search(
            rf"(?:^|[/@])(?:ssh\.|www\.)?{host}(?::\d+)?[:/]([^/]+/[^/]+?)(?:\.git)?/?$",
            self.checkout.setting("remote.origin.url"),
        ):
            return found[1]
        named = self.settings.repos
        return named[0] if len(named) == 1 and "*" not in named[0] else None

    def is_local(self, item: str) -> bool:
        return bool(self._local_head(item))

    def log_of(self, item: str) -> tuple[Repository, str]:
        """Return the repository that holds the item's log, and its head."""
        if head := self._local_head(item):
            return self.checkout, head
        ref, on_github = log_ref(item), self._reaches_github
        if on_github and (head := (store := self._github_store()).head(ref)):
            return store, head
        if not on_github and (head := self.checkout.resolve(ref)):  # a thread's, which was fetched by hand
            return self.checkout, head
        if THREAD_ITEM.fullmatch(item) and not on_github:
            self._github_store()  # says what is missing
        close = nearest(item, self.logs(), 0.5)
        hint = f"Did you mean {close}?" if close else "`gitbeat status` lists them."
        raise UsageError(f"There is no work item {item}. {hint}")

    def events(self, item: str) -> list[Event]:
        return read_events(*self.log_of(item))

    def logs(self) -> dict[str, tuple[Repository, str]]:
        lines = self.checkout.git("for-each-ref", "--format=%(refname) %(objectname)", LOGS).splitlines()
        found: dict[str, tuple[Repository, str]] = {
            ref: (self.checkout, sha) for ref, sha in map(str.split, lines)
        }
        if self._reaches_github:
            store = self._github_store()
            found |= {ref: (store, sha) for ref, sha in store.fetch(LOGS).items()}
        return {ref.removeprefix(LOGS): log for ref, log in sorted(found.items())}

    def local_store(self) -> "Store":
        from gitbeat.bot import wiring

        return wiring.local_store(self.settings, self.checkout.git_dir, self.checkout.object_format)

    def runner(self, *, on_github: bool) -> "Runner":
        from gitbeat.bot import wiring

        config = self.checkout.config()
        if on_github:
            runner = wiring.github_runner(self.settings, self._named_repo(), in_a_terminal=True)
        else:
            runner = wiring.local_runner(self.settings, self.local_store(), self.checkout.branch)
        runner.sandbox()  # a broken one must show before anything is recorded
        return replace(runner, config=config)

    def _local_head(self, item: str) -> str | None:
        return None if THREAD_ITEM.fullmatch(item) else self.checkout.resolve(log_ref(item))

    @property
    def _reaches_github(self) -> bool:
        from gitbeat.bot import wiring

        return bool(wiring.has_github(self.settings) and self.repo)

    def _github_store(self) -> "Store":
        from gitbeat.bot import wiring

        return wiring.github_store(self.settings, self._named_repo())

    def _named_repo(self) -> str:
        if not self.repo:
            raise UsageError(
                f"`origin` is not on {self.settings.github_server_url}. Set GITBEAT_REPOS to owner/name."
            )
        return self.repo
