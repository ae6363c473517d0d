"""A repository on the GitHub stand-in, with the bot installed."""

import hmac
import os
import re
import time

from gitbeat.bot.demo.server import ServerProcess
from gitbeat.bot.dispatch import dispatch
from gitbeat.bot.github.router import Wake, route
from gitbeat.bot.settings import load_settings
from gitbeat.bot.wiring import github_runner, github_store
from gitbeat.core.heartbeat.wakes.items import wake_thread
from gitbeat.core.heartbeat.wakes.sweep import Sweeper
from gitbeat.core.log.fold import fold
from gitbeat.core.log.ref import log_ref, read_events
from gitbeat.core.workspace.git import Git
from gitbeat.core.workspace.repository import Repository
from tests.support.project import EXECUTOR, FILES, PLANNER, plans, writes

SECRET = "a webhook secret"
BOT = "gitbeat[bot]"


class Installed:
    def __init__(self, hub, root, files=FILES, **options):
        self.hub = hub
        self.root = root
        self.sweeper = Sweeper()
        self.delivered = 0
        self.repo = hub.create_repo("acme/shop", files, **options)
        self.repo.grant("maintainer", "write")

    def issue(self, body="The greeting is misspelt.", author="maintainer", title="Spelling"):
        return self.repo.open_issue(author, title, body)

    def runner(self):
        return github_runner(load_settings(), self.repo.full_name)

    def store(self):
        return github_store(load_settings(), self.repo.full_name)

    def wake(self, thread):
        """What the server does for a delivery, in this process."""
        return wake_thread(self.runner(), thread.number).state

    def say(self, thread, text, author="maintainer"):
        thread.comment(author, text)
        return self.wake(thread)

    def settle(self, *wakes):
        """Carry out these wakes and all that they lead to, as the server's queue would."""
        waiting = list(wakes)
        while waiting:
            waiting += dispatch(self.runner(), waiting.pop(0), self.sweeper).next

    def deliver(self, order=list):
        """Route the deliveries not yet seen, in the given order, until they cause no more."""
        while new := self.hub.deliveries[self.delivered :]:
            self.delivered += len(new)
            self.settle(*filter(None, (route(each.event, each.payload) for each in order(new))))

    def sweep(self):
        self.settle(Wake(self.repo.full_name))

    def finished(self, models, *packages):
        """An issue whose pull request is open."""
        models.script(PLANNER, plans(*packages))
        models.script(EXECUTOR, *writes(), *(writes("farewell.txt", "bye") if len(packages) > 1 else ()))
        issue = self.issue("/beat run")
        assert self.wake(issue).phase == "done"
        return issue, self.repo.pulls[-1]

    def configure(self, text):
        self.repo.commit("maintainer", self.repo.default_branch, {".gitbeat/config.yaml": text}, "Configure")

    def serve(self, *arguments, port=0, form=False, hook=True, under=(), **env):
        """The real server. On a given port, the hook of an earlier one reaches it."""
        server = ServerProcess(
            {**os.environ, **env}, self.root / "server.log", *arguments, port=port, under=under
        )
        if hook and not port:
            self.repo.add_hook(f"{server.url}/webhook", SECRET, form=form)
        return server

    def events(self, item="issue-1"):
        """The log as the remote has it."""
        head = self.repo.head(log_ref(item))
        return read_events(Repository(Git(self.repo.path)), head) if head else []

    def state(self, item="issue-1"):
        return fold(self.events(item))

    def at_rest(self, phase, item="issue-1"):
        return until(
            lambda: (state := self.state(item)).phase == phase and not state.accounting.claim and state
        )

    def writes(self):
        return [exchange for exchange in self.hub.traffic if exchange.method != "GET"]


def signed(body):
    return "sha256=" + hmac.new(SECRET.encode(), body, "sha256").hexdigest()


def from_bot(thread, kind=""):
    """The bodies of the bot's comments, or of those whose key starts with `kind`."""
    return [
        comment.body for comment in thread.comments if re.match(rf"<!-- gitbeat \S+ {kind}", comment.body)
    ]


def notices(thread):
    """The kind of each comment that the bot has made, the status comment apart."""
    kinds = [re.match(r"<!-- gitbeat \S+ ([a-z_]+)", body)[1] for body in from_bot(thread)]
    return [kind for kind in kinds if kind != "status"]


def status(thread):
    [body] = from_bot(thread, "status")
    return body


def until(condition, seconds=120):
    """Waits for another process. The limit only keeps a broken test from hanging."""
    started = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - started
        assert waited < seconds, "it never happened"
        time.sleep(min(0.05 + waited / 10, 0.5))  # asking takes the processor from what is waited for
    return result
