"""Issue to pull request on Vercel's `emulate`, a GitHub that we did not write. Model replies are scripted.

It has no git transport, so the stand-in is the git remote, and only that. Nor has it reactions, commit
statuses or GraphQL, which the bot must do without.
"""

import json
import os
import re
import subprocess

import pytest
import requests

from gitbeat.bot.demo.models.script import block
from gitbeat.bot.demo.server import ServerProcess
from tests.support.downloads import cached, conda_programs, npm
from tests.support.github import SECRET, until
from tests.support.programs import free_port
from tests.support.project import EXECUTOR, PLANNER, package, plans, second, writes

pytestmark = pytest.mark.long

NODE, EMULATE = "24.16.0", "0.12.2"
DEPENDENCIES = ("commander@14.0.3", "picocolors@1.1.1", "yaml@2.9.1")

OWNER, BOT, WRITER, STRANGER = LOGINS = ("acme", "beat-bot", "maintainer", "reporter")


@pytest.fixture(scope="module")
def program():
    node = conda_programs(f"nodejs={NODE}")

    def install(folder):
        env = {**os.environ, "PATH": f"{node}{os.pathsep}{os.environ['PATH']}"}
        npm("install", "--prefix", folder, f"emulate@{EMULATE}", *DEPENDENCIES, env=env)

    return [node / "node", cached(f"emulate/{EMULATE}", install) / "node_modules/emulate/dist/index.js"]


class Emulated:
    """The repository acme/shop, as people use it."""

    def __init__(self, url):
        self.url = url

    def call(self, login, method, path, **body):
        with requests.Session() as session:
            session.trust_env = False
            session.headers["Authorization"] = f"Bearer token-of-{login}"
            url = f"{self.url}/repos/{OWNER}/shop{path}"
            response = session.request(method, url, json=body or None, timeout=120)
        assert response.ok, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None

    def get(self, path):
        return self.call(OWNER, "GET", path)

    def say(self, login, text):
        self.call(login, "POST", "/issues/1/comments", body=text)

    def from_bot(self):
        """The bot's comments, each with its kind."""
        bodies = [each["body"] for each in self.get("/issues/1/comments") if each["user"]["login"] == BOT]
        return [(re.match(r"<!-- gitbeat \S+ ([a-z_]+)", body)[1], body) for body in bodies]

    def is_up(self):
        try:
            return self.get("")
        except requests.ConnectionError:
            return False


@pytest.fixture
def emulated(program, hub, tmp_path):
    # The bot has one token for the API and for git, so emulate is told of the one that the remote issued.
    tokens = {f"token-of-{login}": login for login in LOGINS} | {os.environ["GITHUB_TOKEN"]: BOT}
    seed = {
        "tokens": {token: {"login": login, "scopes": ["repo"]} for token, login in tokens.items()},
        "github": {
            "users": [{"login": login} for login in LOGINS],
            "repos": [{"owner": OWNER, "name": "shop", "auto_init": True}],
        },
    }
    port = free_port()
    repo, log = Emulated(f"http://127.0.0.1:{port}"), tmp_path / "emulate.log"
    (tmp_path / "seed.json").write_text(json.dumps(seed))
    address = ("--host", "127.0.0.1", "--port", str(port), "--base-url", repo.url)
    command = [*program, "start", "--service", "github", *address, "--seed", "seed.json"]
    env = {"PATH": os.defpath, "HOME": str(tmp_path)}
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=tmp_path, env=env, stdout=output, stderr=output) as process,
    ):
        try:
            until(lambda: process.poll() is not None or repo.is_up())
            assert process.poll() is None, log.read_text()
            yield repo
        finally:
            process.kill()


def test_an_issue_becomes_a_pull_request(emulated, github, models, tmp_path):
    # For a writer, emulate answers `push` where GitHub answers `write`. They agree on `admin`.
    for login in (BOT, WRITER):
        emulated.call(OWNER, "PUT", f"/collaborators/{login}", permission="admin")
    env = {**os.environ, "GITHUB_API_URL": emulated.url}

    with ServerProcess(env, tmp_path / "server.log") as server:
        config = {"url": f"{server.url}/webhook", "content_type": "json", "secret": SECRET}
        events = ["issues", "issue_comment", "pull_request"]
        hook = emulated.call(OWNER, "POST", "/hooks", events=events, config=config)
        emulated.call(STRANGER, "POST", "/issues", title="Spelling", body="Two words are misspelt.")

        models.script(PLANNER, block("QUESTION", {"question": "Hello, or hi?"}))
        emulated.say(WRITER, "/beat run")
        github.at_rest("awaiting_answer")

        models.script(PLANNER, plans(package(), second()))
        emulated.say(WRITER, "Hello, please.")
        github.at_rest("awaiting_approval")

        models.script(EXECUTOR, *writes(), *writes("farewell.txt", "bye"))
        emulated.say(WRITER, "/beat approve")
        state = github.at_rest("done")

    asked, answered = models.calls_to(PLANNER)
    assert "Two words are misspelt." in asked.text
    assert "Hello, please." in answered.text

    head = github.repo.head("refs/heads/gitbeat/issue-1")
    assert head == state.branch.head
    assert github.repo.read(head, "greeting.txt").strip() == "hello"
    assert github.repo.read(head, "farewell.txt").strip() == "bye"

    [pull] = emulated.get("/pulls?state=all")
    assert (pull["number"], pull["title"]) == (state.branch.pull.number, "Fix the spelling")
    assert (pull["user"]["login"], pull["head"]["ref"], pull["base"]["ref"]) == (
        BOT,
        "gitbeat/issue-1",
        "main",
    )
    assert "`grep -qx hello greeting.txt`: it fails without the change" in pull["body"]
    assert [user["login"] for user in pull["requested_reviewers"]] == [WRITER]

    comments = emulated.from_bot()
    assert sorted(kind for kind, _ in comments) == [
        "approval_requested",
        "pull_opened",
        "questioned",
        "status",
    ]
    assert "without write permission" in dict(comments)["approval_requested"]
    assert f"WP02 committed as {head[:7]}" in dict(comments)["status"]

    answers = [each["status_code"] for each in emulated.get(f"/hooks/{hook['id']}/deliveries?per_page=100")]
    assert set(answers) == {200, 202}
    assert answers.count(202) == 4  # three comments, and the new pull request
    assert github.hub.traffic == []
    assert "Traceback" not in server.log.read_text()
