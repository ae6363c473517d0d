"""What an idle installation costs. Sweeps run back to back, against the stand-ins, with scripted models."""

import os
import re
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from benchmarks.stage import environment, timed
from gitbeat.bot.dispatch import dispatch
from gitbeat.bot.github.app import RENEW_SECONDS, shared_app
from gitbeat.bot.github.manifest import PERMISSIONS
from gitbeat.bot.github.router import Wake
from gitbeat.bot.keys import read_key
from gitbeat.bot.server.serve import SWEEP_SECONDS
from gitbeat.bot.settings import load_settings
from gitbeat.bot.wiring import github_runner, known_repos
from gitbeat.core.heartbeat.wakes.sweep import OVERLAP, Sweeper
from gitbeat.core.log import events as ev
from gitbeat.core.log.ref import events_file, log_ref, write_commit
from gitbeat.core.workspace.git import Git
from gitbeat.core.workspace.repository import Repository
from tests.standins.github.hub import GitHubStandIn
from tests.standins.models.standin import ModelStandIn
from tests.support.github import BOT
from tests.support.project import FILES
from tests.support.steady import script_steadily

REPOS, ITEMS, HOURLY_LIMIT = 50, 30, 5000
FOR_A_TOKEN = re.compile(r"/app/|/installation$")  # made as the App itself, which has a limit of its own


@contextmanager
def stand_ins():
    with (
        tempfile.TemporaryDirectory() as folder,
        GitHubStandIn(Path(folder, "github")) as hub,
        ModelStandIn() as models,
    ):
        script_steadily(models, packages=1)
        env = environment(
            Path(folder),
            GITHUB_API_URL=hub.api_url,
            GITHUB_SERVER_URL=hub.url,
            GITHUB_TOKEN=hub.token_for(BOT, bot=True),
            ANTHROPIC_BASE_URL=models.url,
            ANTHROPIC_API_KEY=models.key,
        )
        with patch.dict(os.environ, env, clear=True):
            yield hub


def carry_out(wake, sweeper):
    return dispatch(github_runner(load_settings(), wake.repo), wake, sweeper).next


def sweep_all(sweepers):
    waiting = [Wake(repo) for repo in known_repos(load_settings())]
    assert len(waiting) == REPOS
    while waiting:
        wake = waiting.pop()
        waiting += carry_out(wake, sweepers[wake.repo])


def install(hub):
    """A third of the items wait for approval, a third for CI, and a third for a merge. Returns the sweepers."""
    repos = [hub.create_repo(f"acme/shop{number}", FILES) for number in range(REPOS)]
    os.environ["GITBEAT_REPOS"] = ",".join(repo.full_name for repo in repos)
    for number, repo in enumerate(repos[:ITEMS]):
        repo.grant("maintainer", "write")
        if number % 3 == 1:
            repo.commit("maintainer", "main", {".github/workflows/tests.yml": "on: pull_request\n"}, "Add CI")
        repo.open_issue("maintainer", "Spelling", "/beat run" if number % 3 else "/beat plan")
    sweepers = defaultdict(Sweeper)
    sweep_all(sweepers)
    assert sum(len(repo.pulls) for repo in repos) == ITEMS * 2 // 3
    time.sleep(OVERLAP.total_seconds() + 2)
    for _ in range(2):
        sweep_all(sweepers)
    return sweepers


def an_hour(hub, sweepers, renew=lambda: None):
    hub.traffic.clear()
    for second in range(0, 3600, SWEEP_SECONDS):
        if second % (3600 - RENEW_SECONDS) == 0:
            renew()
        sweep_all(sweepers)
    made = [each for each in hub.traffic if not FOR_A_TOKEN.search(each.path)]
    assert all(each.status in (200, 304) for each in made)
    return len(made), 100 * sum(each.counted for each in made) / HOURLY_LIMIT


def as_an_app(hub):
    """Returns what renews its tokens."""
    made = hub.apps.create("gitbeat", {name: each.level for name, each in PERMISSIONS.items()})
    made.install(*hub.repos)
    os.environ.update(GITBEAT_APP_ID=str(made.id), GITBEAT_APP_KEY=made.pem)
    app = shared_app(hub.api_url, str(made.id), read_key("The key", load_settings().gitbeat_app_key))
    return lambda: [app.forget(repo, app.grant(repo).token) for repo in hub.repos]


def quiet_sweep(hub, count):
    repo, sweeper = hub.create_repo(f"acme/of{count}", FILES), Sweeper()
    remote = Repository(Git(repo.path))
    for number in range(1, count + 1):
        files = events_file([ev.Opened(seq=1, item=f"issue-{number}", title="Open", thread=number)])
        write_commit(
            remote, None, "open\n", files | {"STATE.yaml": b"phase: idle\n"}, log_ref(f"issue-{number}")
        )
    assert len(carry_out(Wake(repo.full_name), sweeper)) == count
    return min(timed(lambda: carry_out(Wake(repo.full_name), sweeper)) for _ in range(5))


def measure():
    # What is kept for five minutes would have run out before each sweep.
    with (
        patch("gitbeat.bot.github.forge.REPOSITORY_SECONDS", 0),
        patch("gitbeat.bot.github.app.LISTING_SECONDS", 0),
        stand_ins() as hub,
    ):
        sweepers = install(hub)
        made, share = an_hour(hub, sweepers)
        yield "An idle hour's requests, free ones included", made, None
        yield "Its share of the rate limit with a token, in percent", share, 1
        renew = as_an_app(hub)
        yield "The same as an App, in an hour with two renewals", an_hour(hub, sweepers, renew)[1], 6
    with stand_ins() as hub:
        yield (
            "A quiet sweep of 1,000 open items, against 100",
            quiet_sweep(hub, 1000) / quiet_sweep(hub, 100),
            12,
        )
