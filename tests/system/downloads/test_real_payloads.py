"""Octokit's examples of GitHub's deliveries, signed and sent to the real server."""

import hashlib
import json
import os
import socket
import sqlite3
import tarfile
from collections import Counter
from contextlib import closing

import pytest
import requests

from gitbeat.bot.demo.server import ServerProcess
from gitbeat.bot.github.router import route
from gitbeat.bot.settings import load_settings
from tests.support.downloads import cached, npm_tarball
from tests.support.github import SECRET, signed, until
from tests.support.project import FILES

pytestmark = pytest.mark.downloads

VERSION = "7.6.1"
SHA256 = "89e6cb1c6345d32e3dd775617fa54effbdc26c859e514898d7728e95e9738280"
EXAMPLES = 329
REPO = "Codertocat/Hello-World"

# Every example of these kinds wakes something, and no other does: none holds a command or the bot's label.
WAKING = {
    "check_suite completed": 4,
    "issue_comment created": 5,
    "issues deleted": 1,
    "issues reopened": 1,
    "issues transferred": 1,
    "merge_group checks_requested": 2,
    "pull_request closed": 2,
    "pull_request opened": 4,
    "pull_request reopened": 2,
    "pull_request synchronize": 1,
    "pull_request_review submitted": 3,
    "pull_request_review_comment created": 3,
    "push refs/heads/master": 2,
    "status success": 4,
    "workflow_run completed": 3,
    "workflow_run requested": 2,
}


@pytest.fixture(scope="module")
def examples():
    def download(folder):
        tarball = npm_tarball(f"@octokit/webhooks-examples@{VERSION}", folder)
        assert hashlib.sha256(tarball.read_bytes()).hexdigest() == SHA256

    [kept] = cached(f"webhook-examples/{VERSION}", download).glob("*.tgz")
    with tarfile.open(kept) as archive:
        events = json.load(archive.extractfile("package/api.github.com/index.json"))
    return [(event["name"], payload) for event in events for payload in event["examples"]]


def send(server, event, payload):
    body = json.dumps(payload, ensure_ascii=False).encode()
    headers = {
        "Content-Type": "application/json",
        "X-GitHub-Event": event,
        "X-Hub-Signature-256": signed(body),
    }
    with requests.Session() as session:
        session.trust_env = False
        return session.post(f"{server.url}/webhook", body, headers=headers, timeout=120).status_code


def kind(event, payload):
    return f"{event} {payload.get('action') or payload.get('state') or payload.get('ref')}"


def wakes(by="status"):
    """How many the server's queue holds in each state, or under each key."""
    with closing(sqlite3.connect(load_settings().home / "queue.sqlite")) as queue:
        return dict(queue.execute(f"SELECT {by}, count(*) FROM workflow_status GROUP BY {by}"))


def deliver_all(examples, log):
    """Returns the server's log, once it has carried out every wake."""
    with ServerProcess(os.environ, log) as server:
        answers = Counter((send(server, *example), kind(*example)) for example in examples)
        assert answers.total() == EXAMPLES
        assert [answer for answer in answers if answer[0] not in (200, 202)] == []
        assert {name: count for (code, name), count in answers.items() if code == 202} == WAKING
        until(lambda: not wakes().keys() & {"DELAYED", "ENQUEUED", "PENDING"})
    assert wakes().keys() == {"SUCCESS"}
    # Wakes that wait for the same thread are coalesced, so threads are counted, not deliveries.
    assert {wake.key for example in examples if (wake := route(*example))} <= wakes(
        "queue_partition_key"
    ).keys()
    assert server.process.returncode == 0
    assert "Traceback" not in log.read_text(), log.read_text()
    return log.read_text()


def test_every_payload_is_answered(examples, hub, models, tmp_path):
    # Most examples are about these two threads. The rest name repositories that are not there.
    repo = hub.create_repo(REPO, FILES, default_branch="master")
    repo.open_issue("Codertocat", "Spelling error in the README file", None)
    repo.open_fork_pull("octocat", "Update the README", None, {"README.md": "# Hello\n"})

    log = deliver_all(examples, tmp_path / "server.log")

    read = {each.path.lower().partition("/repos/")[2] for each in hub.traffic if each.status == 200}
    assert {f"{REPO.lower()}/issues/1", f"{REPO.lower()}/pulls/2"} <= read
    assert f"{REPO.lower()}#" not in log
    assert [each.path for each in hub.traffic if each.method != "GET"] == []
    assert hub.pushes == []


def test_every_payload_is_answered_while_github_is_down(examples, models, monkeypatch, tmp_path):
    # Bound but not listening: connections are refused, and no other test can take the port.
    with socket.socket() as down:
        down.bind(("127.0.0.1", 0))
        for name in ("GITHUB_API_URL", "GITHUB_SERVER_URL"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{down.getsockname()[1]}")
        monkeypatch.setenv("GITHUB_TOKEN", "a-made-up-token")
        monkeypatch.setenv("GITBEAT_WEBHOOK_SECRET", SECRET)
        log = deliver_all(examples, tmp_path / "server.log")

    for number in (1, 2):
        assert f"{REPO.lower()}#{number}: GitHub did not answer a request to read #{number}" in log
