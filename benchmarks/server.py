"""The real server against the stand-ins, with scripted models. All of it shares one machine."""

import gc
import json
import re
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

import requests

from benchmarks.stage import environment, timed
from gitbeat.bot.demo.server import ServerProcess
from gitbeat.core.workspace.store import Remote, Store
from tests.standins.github.hub import GitHubStandIn
from tests.standins.models.standin import ModelStandIn
from tests.support.github import BOT, SECRET, Installed, from_bot, signed, until
from tests.support.steady import script_steadily

RATE, SECONDS, THREADS = 100, 30, 20
ROUNDS = 3  # one stall of the machine can decide a single p99


@contextmanager
def serving():
    with (
        tempfile.TemporaryDirectory() as folder,
        GitHubStandIn(Path(folder, "github")) as hub,
        ModelStandIn() as models,
    ):
        github = Installed(hub, Path(folder))
        script_steadily(models, packages=1)
        env = environment(
            github.root,
            GITHUB_API_URL=hub.api_url,
            GITHUB_SERVER_URL=hub.url,
            GITHUB_TOKEN=hub.token_for(BOT, bot=True),
        )
        env |= {
            "GITBEAT_WEBHOOK_SECRET": SECRET,
            "ANTHROPIC_BASE_URL": models.url,
            "ANTHROPIC_API_KEY": models.key,
        }
        with ServerProcess(env, github.root / "server.log") as server:
            github.repo.add_hook(f"{server.url}/webhook", SECRET)
            yield github, server


def finish(github, count):
    issues = [github.issue("/beat run") for _ in range(count)]
    until(lambda: all(from_bot(issue, "pull_opened") for issue in issues), 1800)


def reaction(github):
    reacted = threading.Event()
    github.hub.on_request = lambda method, path, when: path.endswith("/reactions") and reacted.set()
    store = Store(github.root / "yardstick", Remote(f"{github.hub.url}/acme/shop.git"))
    ours, bare = [], []
    for _ in range(11):
        issue = github.issue()
        reacted.clear()
        ours.append(timed(lambda issue=issue: (issue.comment("maintainer", "/beat help"), reacted.wait(60))))
        github.at_rest("idle", f"issue-{issue.number}")
        bare.append(timed(lambda: (requests.get(github.repo.url), store.fetch("refs/heads/main"))))
    github.hub.on_request = None
    return median(ours) / median(bare)


def flood(github, url):
    """The 99th percentile of the answers' times, while items run, and how many were not 202."""
    github.hub.hold_deliveries = True
    for _ in range(THREADS):
        github.issue().comment("outsider", "Me too.")
    github.hub.hold_deliveries = False
    bodies = [
        json.dumps(each.payload).encode() for each in github.hub.deliveries if each.event == "issue_comment"
    ][-THREADS:]
    running, started = threading.Event(), time.perf_counter()

    def keep_items_running():
        while not running.is_set():
            finish(github, 2)

    def send(number):
        time.sleep(max(started + number / RATE - time.perf_counter(), 0))
        body = bodies[number % THREADS]
        headers = {
            "X-GitHub-Event": "issue_comment",
            "X-Hub-Signature-256": signed(body),
            "Content-Type": "application/json",
        }
        answer = requests.post(f"{url}/webhook", body, headers=headers)
        return time.perf_counter() - started - number / RATE, answer.status_code

    gc.collect()
    gc.freeze()  # or this process's own pauses would be counted
    with ThreadPoolExecutor(33) as pool:
        items = pool.submit(keep_items_running)
        answers = list(pool.map(send, range(RATE * SECONDS)))
        running.set()
        items.result()
    return quantiles([seconds for seconds, _ in answers], n=100)[98], sum(
        status != 202 for _, status in answers
    )


def megabytes(server):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) / 1024


def measure():
    with serving() as (github, server):
        yield "From a delivery to its reaction, against one request and one fetch", reaction(github), 10
        command = [sys.executable, "-m", "benchmarks.bare_server", github.root / "bare.sqlite"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as bare:
            try:
                urls = (bare.stdout.readline().strip(), server.url)
                rounds = [[flood(github, url) for url in urls] for _ in range(ROUNDS)]
            finally:
                bare.terminate()
        lost = sum(refused for _, (_, refused) in rounds)
        yield f"Deliveries lost, of {RATE * SECONDS * ROUNDS:,} at {RATE} a second while items run", lost, 0
        ratio = median(ours / yardstick for (yardstick, _), (ours, _) in rounds)
        yield "Their p99, against a bare Flask route that inserts into SQLite", ratio, 20
    with serving() as (github, server):
        first, early = timed(lambda: finish(github, 20)), megabytes(server)
        rest, late = timed(lambda: finish(github, 180)), megabytes(server)
    yield "Ten times the open items: time", (first + rest) / first, 12
    yield "The server's memory after 200 items, against that after 20", late / early, 1.2
    yield "The server's memory after 200 items, in MB", late, 300
