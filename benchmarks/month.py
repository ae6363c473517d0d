"""A simulated month of the real server, against the stand-ins, with scripted models.

The open items are real jobs. The closed ones are copies of one real job's log, raw turns and results, written
directly. A day passes by making every file a day older and running the pruning that the server runs each hour.
"""

import os
import re
import secrets
import shutil
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from unittest.mock import patch

import requests

from benchmarks.server import megabytes
from benchmarks.stage import environment, timed
from gitbeat.bot.demo.server import ServerProcess
from gitbeat.bot.pruning import prune_home
from gitbeat.bot.settings import load_settings
from gitbeat.bot.wiring import github_store
from gitbeat.core.heartbeat.prune import DAY
from gitbeat.core.log.local_logs import fetch_logs
from gitbeat.core.log.ref import log_ref
from gitbeat.core.workspace.git import Git
from tests.standins.github.hub import GitHubStandIn
from tests.standins.models.standin import ModelStandIn
from tests.support.github import BOT, SECRET, Installed, from_bot, until
from tests.support.project import FILES
from tests.support.steady import script_steadily

DAYS, REPOS, ITEMS, OPEN = 30, 50, 1000, 30
TOKEN = "a dashboard token"


class Original:
    """One real job, from its request to its end."""

    def __init__(self, github):
        issue = github.issue("/beat run")
        assert github.wake(issue).phase == "done"
        assert github.say(issue, "/beat stop").closed
        self.root = github.store().root
        self.stream = Git(github.repo.path).raw("fast-export", log_ref("issue-1"))
        self.today = datetime.now(UTC).date()

    def copy(self, repo, store, number, days_ago):
        """Every name and date is replaced by one of the same length, since the stream counts bytes."""
        item = f"c{number:06}"
        stream = self.stream.replace(b"issue-1", item.encode())
        stream = stream.replace(str(self.today).encode(), str(self.today - timedelta(days_ago)).encode())
        # Or git would store most of each copy only once.
        stream = re.sub(rb"(?<=:\d\d\.)\d{6}", lambda _: b"%06d" % secrets.randbelow(10**6), stream)
        Git(repo.path).raw("-c", "core.fsync=none", "fast-import", "--quiet", stdin=stream)
        store.git("update-ref", log_ref(item), fetch_logs(store)[log_ref(item)])
        shutil.copytree(self.root / "turns/issue-1", store.root / "turns" / item, copy_function=shutil.copy)
        files = {f"{name}/issue-1": f"{name}/{item}" for name in ("witnessed", "locks/items")}
        files |= {run: f"runs/gate/{item}-{run.name}" for run in self.root.glob("runs/gate/*")}
        for source, target in files.items():
            (store.root / target).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self.root / source, store.root / target)
        os.utime(store.root / "turns" / item)


class Installation:
    def __init__(self, stack, hub, root, repos, open_items):
        self.repos = [hub.create_repo(f"{root.name}/shop{number}", FILES) for number in range(repos)]
        env = {"GITBEAT_HOME": str(root), "GITBEAT_REPOS": ",".join(repo.full_name for repo in self.repos)}
        with patch.dict(os.environ, env):
            self.settings = load_settings()
            self.server = stack.enter_context(ServerProcess(os.environ, root.with_suffix(".log")))
        self.issues = []
        for number, repo in enumerate(self.repos[each % repos] for each in range(open_items)):
            repo.grant("maintainer", "write")
            if number < repos:
                repo.add_hook(f"{self.server.url}/webhook", SECRET)
            self.issues.append(repo.open_issue("maintainer", "Spelling", "/beat plan"))
        until(lambda: all(from_bot(issue, "approval_requested") for issue in self.issues), 900)

    def store(self, number):
        return github_store(self.settings, self.repos[number % len(self.repos)].full_name)

    def add(self, original, number, days_ago):
        original.copy(self.repos[number % len(self.repos)], self.store(number), number, days_ago)

    def look(self):
        answer = requests.get(self.server.url, auth=("", TOKEN))
        answer.raise_for_status()
        return answer.text

    def let_a_day_pass(self):
        """Returns the bytes on disk afterwards: git's, and the rest."""
        for path in (self.settings.home / "github").rglob("*"):
            if path.name != "fetched" and "store.git/refs" not in str(path) and path.name != "packed-refs":
                then = path.lstat().st_mtime - DAY
                os.utime(path, (then, then), follow_symlinks=False)
        assert not prune_home(self.settings, self.settings.gitbeat_keep_days)[1]
        sizes = [0, 0]
        for path in (self.settings.home / "github").rglob("*"):
            sizes["store.git" not in path.parts] += path.lstat().st_blocks * 512
        return sizes


def ratio(large, small, rounds, before=lambda each, number: None):
    """Of the median answers, taken in turns."""
    times = {large: [], small: []}
    for number in range(rounds):
        for each, taken in times.items():
            before(each, number)
            time.sleep(0.05)
            taken.append(timed(each.look))
    return median(times[large]) / median(times[small])


def move_a_log(each, number):
    """A commit that adds no event, so that the log stays as long as it was."""
    store = each.store(0)
    head = store.resolve("refs/remote/gitbeat/log/c000000")
    again = store.commit(store.tree_of(head), [head], f"Look {number}")
    store.git("update-ref", log_ref("c000000"), again)


def measure():
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        hub, models = stack.enter_context(GitHubStandIn(root / "github")), stack.enter_context(ModelStandIn())
        script_steadily(models, packages=1)
        env = environment(
            root,
            GITHUB_API_URL=hub.api_url,
            GITHUB_SERVER_URL=hub.url,
            GITHUB_TOKEN=hub.token_for(BOT, bot=True),
            GITBEAT_WEBHOOK_SECRET=SECRET,
            GITBEAT_DASHBOARD_TOKEN=TOKEN,
            ANTHROPIC_BASE_URL=models.url,
            ANTHROPIC_API_KEY=models.key,
        )
        stack.enter_context(patch.dict(os.environ, env, clear=True))
        original = Original(Installed(hub, root))
        large = Installation(stack, hub, root / "large", REPOS, OPEN)
        closed, days = ITEMS - OPEN, {}
        for day in range(1, DAYS + 1):
            for number in range(closed * (day - 1) // DAYS, closed * day // DAYS):
                large.add(original, number, DAYS - day)
            large.look()
            days[day] = (*large.let_a_day_pass(), megabytes(large.server))
        until(lambda: f"Closed ({closed})" in (page := large.look()) and f"Needs a person ({OPEN})" in page)
        (git, rest, memory), (git_then, rest_then, memory_then) = days[DAYS], days[DAYS // 2]
        yield "All but git's files on day 30, against day 15", rest / rest_then, 1.1
        yield "git's files, which hold every log, on day 30 against day 15", git / git_then, None
        yield "Their growth in those days, in kB for each item", (git - git_then) / 1000 / (closed / 2), None
        yield "The whole disk on day 30, in MB", (git + rest) / 1e6, None
        yield "The server's memory on day 30, against day 15", memory / memory_then, 1.1
        yield "That memory, in MB", memory, 300

        small = Installation(stack, hub, root / "small", 1, 3)
        for number in range(7):
            small.add(original, number, 0)
        until(lambda: "Closed (7)" in small.look())
        yield (
            "The dashboard's answer, against that with 10 items in one repository",
            ratio(large, small, 200),
            2,
        )
        yield "The same, just after a log has moved", ratio(large, small, 40, move_a_log), 2
