import os
import re
import subprocess
import threading

import pytest
from flask import Flask

from gitbeat.bot.server.dashboard import add_dashboard
from gitbeat.bot.settings import load_settings
from gitbeat.core.log.facts import cost
from gitbeat.core.log.ref import log_ref, write_commit
from gitbeat.core.workspace.git import Git
from gitbeat.core.workspace.repository import Repository
from gitbeat.core.workspace.store import Store
from tests.support.github import until
from tests.support.programs import need
from tests.support.project import EXECUTOR, PLANNER, plans, writes

TOKEN = "a dashboard tökén"
TITLE = "Fix <script>document.title = 'ran'</script> in `<b>` tags"


@pytest.fixture
def client(monkeypatch, request):
    if "github" in request.fixturenames:
        request.getfixturevalue("github")
    monkeypatch.setenv("GITBEAT_DASHBOARD_TOKEN", TOKEN)
    monkeypatch.setattr("gitbeat.bot.server.overview.WAIT_SECONDS", 120)
    app = Flask(__name__)
    add_dashboard(app, load_settings())
    return app.test_client()


def look(client):
    answer = client.get("/", auth=("anyone", TOKEN))
    assert answer.status_code == 200
    return answer.text


def words(html):
    return " ".join(re.sub(r"<[^>]*>", "", html.partition("<main>")[2]).split())


def awaiting_approval(github, models):
    models.script(PLANNER, plans(title=TITLE))
    return github.wake(github.issue("/beat plan", title=TITLE))


def test_without_a_token_there_is_no_page():
    app = Flask(__name__)
    add_dashboard(app, load_settings())
    assert app.test_client().get("/", auth=("anyone", "")).status_code == 404


@pytest.mark.parametrize(
    "attempt",
    [
        {},
        {"auth": ("anyone", "")},
        {"auth": ("anyone", TOKEN[:-1])},
        {"auth": (TOKEN, "wrong")},
        {"query_string": {"token": TOKEN}},
        {"headers": {"Authorization": "Basic !!!"}},
        {"headers": {"Authorization": "Digest password=x"}},
    ],
)
def test_anything_but_the_password_gets_401(client, attempt):
    answer = client.get("/", **attempt)
    assert (answer.status_code, answer.www_authenticate.type) == (401, "basic")


def test_the_page_is_read_only_and_may_load_nothing(client):
    answer = client.get("/", auth=("", TOKEN))
    assert "No repository is known yet" in answer.text
    assert answer.headers["Content-Security-Policy"].startswith("default-src 'none';")
    assert answer.headers["Cache-Control"] == "no-store"
    assert client.post("/", auth=("", TOKEN)).status_code == 405


def test_it_shows_what_each_item_waits_for_its_cost_and_its_beats(github, models, client):
    github.finished(models)
    waiting = awaiting_approval(github, models)
    write_commit(Repository(Git(github.repo.path)), None, "Junk", {"events/0/1.jsonl": b"{"}, log_ref("junk"))
    html = look(client)
    text = words(html)
    assert text.index("Waiting for approval") < text.index("Done: pull request #2")
    assert "/beat approve goes ahead" in text
    assert "Review and merge #2." in text
    assert cost(waiting) in text
    assert re.search(r"verify [\d.]+ s WP01 attempt 1 passed the gate", text)
    assert re.search(r"commit [\d.]+ s WP01 committed as", text)
    assert re.search(r"junk: \S+ in the log&#39;s commit \w+ is not a gitbeat event", text)
    assert "&lt;script&gt;" in html
    assert "<script" not in html


def test_it_answers_from_the_disk_while_github_fails_or_hangs(github, models, client, monkeypatch):
    models.script(PLANNER, plans())
    issue = github.issue("/beat plan")
    github.wake(issue)
    github.say(issue, "/beat stop")
    github.hub.fail("GET", "info/refs", 503, times=100)
    with monkeypatch.context() as patch:
        patch.setattr("gitbeat.bot.server.overview.MAX_CLOSED", 0)
        assert words(look(client)).endswith("latest 0 of 1 closed items are shown. No work items to show.")
    assert "This is what the server last saw. issue-1 Spelling Stopped" in words(look(client))

    answered = threading.Event()
    monkeypatch.setattr("gitbeat.bot.server.overview.WAIT_SECONDS", 0)
    monkeypatch.setattr(Store, "fetch", lambda *_: answered.wait())
    try:
        assert "Reload in a moment. issue-1 Spelling Stopped" in words(look(client))
    finally:
        answered.set()


@pytest.mark.downloads
def test_in_chromium(github, models, tmp_path):
    chromium = need("chromium")
    github.finished(models)
    awaiting_approval(github, models)
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes(word="wrong"))
    github.configure("budget: {beats: 4}\n")
    assert github.wake(github.issue("/beat run", title="Greet in French")).phase == "escalated"

    def browse(url, *options):
        flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
        flags += " disable-component-update enable-logging=stderr" + " no-sandbox" * (os.geteuid() == 0)
        command = [chromium, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path}/profile"]
        command.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        done = subprocess.run([*command, *options, url], capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        assert "Content Security Policy" not in done.stderr
        return done.stdout

    with github.serve(hook=False, GITBEAT_DASHBOARD_TOKEN="dummy-token") as server:
        # Headless Chromium has no password prompt. It takes these from the address, and sends a header.
        url = server.url.replace("//", "//anyone:dummy-token@")
        dom = until(lambda: "slow to answer" not in (dom := browse(url, "--dump-dom")) and dom)
        assert "<title>gitbeat</title>" in dom
        assert dom.count("<article") == 3
        assert "Stopped, and needs a person" in dom
        for name, size, scheme in (("light", "1000,1000", 1), ("dark-phone", "390,1400", 0)):
            options = (f"--window-size={size}", f"--blink-settings=preferredColorScheme={scheme}")
            browse(url, f"--screenshot={tmp_path / name}.png", *options)
            assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")
