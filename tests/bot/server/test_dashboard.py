import os
import re
import subprocess
import threading
import time
from html import unescape

import pytest
from flask import Flask

from gitbeat.bot.demo.models.script import block
from gitbeat.bot.server.dashboard.markdown_html import as_html
from gitbeat.bot.server.dashboard.routes import add_dashboard
from gitbeat.bot.server.dashboard.spend import DailySpend
from gitbeat.bot.settings import load_settings
from gitbeat.core.heartbeat.loop import wake
from gitbeat.core.log.events import Opened, Spent
from gitbeat.core.log.facts import cost
from gitbeat.core.log.ref import log_ref, write_commit
from gitbeat.core.workspace.git import Git
from gitbeat.core.workspace.repository import Repository
from tests.support.github import status, until
from tests.support.programs import need
from tests.support.project import EXECUTOR, PLANNER, package, plans, report, reviews, writes

TOKEN = "a dashboard tökén"
TITLE = "Fix <script>document.title = 'ran'</script> in `<b>` tags"


@pytest.fixture
def client(monkeypatch, request):
    if "github" in request.fixturenames:
        request.getfixturevalue("github")
    monkeypatch.setenv("GITBEAT_DASHBOARD_TOKEN", TOKEN)
    monkeypatch.setattr("gitbeat.bot.server.dashboard.overview.WAIT_SECONDS", 120)
    app = Flask(__name__)
    add_dashboard(app, load_settings())
    return app.test_client()


def look(client, code=200, **query):
    answer = client.get("/", auth=("anyone", TOKEN), query_string=query)
    assert answer.status_code == code
    return answer.text


def words(html):
    return unescape(
        " ".join(re.sub(r"<[^>]*>", "", html.partition("<main>")[2].replace("<td>", " ")).split())
    )


def stuck(github, models):
    models.script(PLANNER, plans(), block("REBIND", {"guidance": "Mind the vowel."}))
    github.configure("commands: {test: 'echo \"<i>expected hello\"; ! grep -q hullo greeting.txt'}\n")
    models.script(EXECUTOR, *writes(word="hullo\nhello") * 5)
    state = github.wake(github.issue("/beat run", title="Greet in French"))
    assert state.phase == "escalated"
    return state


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


def test_what_needs_a_person_comes_first_and_each_item_has_a_page(github, models, client):
    issue, pull = github.finished(models)
    stopped = stuck(github, models)
    write_commit(Repository(Git(github.repo.path)), None, "Junk", {"events/0/1.jsonl": b"{"}, log_ref("junk"))
    awaiting_approval(github, models)
    html = look(client)
    waiting, rest = words(html).split("Ready to merge (1)")
    assert re.search(
        r"Needs a person \(3\) .*Greet in French.*Stopped, and needs a person · for .*/beat retry a hint"
        r".*Waiting for approval.*/beat approve goes ahead",
        waiting,
    )
    assert "Its log cannot be read" in waiting  # anywhere, since git dates it in whole seconds
    assert "Done: pull request #2" in rest
    assert re.search(
        r"executor 6 \$[\d.]+ planner \d \$[\d.]+ .*acme/shop 4 \$[\d.]+ under a minute ago", rest
    )

    page = look(client, repo="acme/shop", item=stopped.item)
    for part in (
        "exited with 1 <i>expected hello",
        "-helo +hullo",
        "Say hello",
        "FIX01 attempt 4 failed",
        cost(stopped),
    ):
        assert part in words(page)
    assert not re.search("<script|<b>|<i>", html + page + look(client, repo="acme/shop", item="issue-4"))
    assert "is not a gitbeat event" in look(client, repo="acme/shop", item="junk")
    look(client, 404, repo="acme/shop", item="../issue-1")
    look(client, 404, repo="acme/other")

    github.repo.set_status(github.repo.head(pull.head), "license/cla", "failure", "Sign the CLA.")
    github.delivered = len(github.hub.deliveries)
    issue.edit("maintainer", issue.body, title="A better title")
    github.deliver()
    assert re.search(r"Needs a person \(4\).*A better title.*CI failed: pull request #2", words(look(client)))
    assert "Done" not in look(client)
    page = look(client, repo="acme/shop", item="issue-1")
    assert all(f'/acme/shop/{path}"' in page for path in ("issues/1", "tree/gitbeat/issue-1", "pull/2"))


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        ([], "nothing"),
        ([{}, {}], "unknown (2 runs)"),
        ([{"usd": 0}], "$0.00"),
        ([{"usd": 1}, {}], "$1.00 and 1 run of unknown cost"),
        ([{"usd": 1}, {"usd": 2, "priced": False}], "$3.00 ($2.00 of it guessed)"),
    ],
)
def test_an_unknown_price_is_not_zero(runs, shown):
    assert str(DailySpend.of(Spent(role="executor", model="m", **run) for run in runs).total) == shown


def test_it_tells_a_wrong_name_from_an_outage_and_answers_while_github_hangs(
    github, models, monkeypatch, request
):
    monkeypatch.setenv("GITBEAT_REPOS", "acme/shop,acme/shpo")
    monkeypatch.setattr("gitbeat.bot.server.dashboard.overview.FRESH_SECONDS", 0)
    awaiting_approval(github, models)
    (marker := github.store().root / "fetched").touch()
    os.utime(marker, (time.time() - 3.5 * 3600,) * 2)
    answered = threading.Event()
    github.hub.on_request = lambda method, path, when: "/shop" in path and answered.wait()
    client = request.getfixturevalue("client")
    try:
        look(client)
        text = words(look(client))  # with the fetch under way
        assert "acme/shpo: GitHub has no such repository" in text
        assert re.search(r"Waiting for approval.*acme/shop 1 \S+ 3 hours ago", text)
        github.hub.fail("GET", "shop.git/info/refs", 503, times=1000)
    finally:
        answered.set()
    until(lambda: "acme/shop: GitHub did not answer" in words(look(client)))


@pytest.mark.downloads
def test_in_chromium(github, models, tmp_path):
    chromium = need("chromium")
    github.finished(models)
    awaiting_approval(github, models)
    stopped = stuck(github, models)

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
        dom = until(lambda: "being read" not in (dom := browse(url, "--dump-dom")) and dom)
        assert "<title>gitbeat</title>" in dom
        assert dom.count("<article") == 3
        assert "Stopped, and needs a person" in dom
        page = f"{url}/?repo=acme/shop&item={stopped.item}"
        for name, address, size, scheme in (
            ("light", url, "1000,1400", 1),
            ("dark-phone", page, "390,1800", 0),
        ):
            options = (f"--window-size={size}", f"--blink-settings=preferredColorScheme={scheme}")
            browse(address, f"--screenshot={tmp_path / name}.png", *options)
            assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")


def test_a_blocking_point_of_the_review_is_given_and_nothing_says_done(github, models, client):
    github.configure("commands: {test: sh tests/run.sh}\nreview: always\n")
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes(), report("I would not."))
    models.script_reviews(reviews({"text": "It should be French.", "blocking": True}))
    assert github.wake(github.issue("/beat run")).phase == "contested"

    page = words(look(client))

    assert "In the reviewer's view: It should be French." in page and "Done" not in page
    assert "It should be French." in words(look(client, repo="acme/shop", item="issue-1"))


def test_a_finished_item_shows_what_its_thread_and_its_pull_request_do(github, models, client):
    by_hand = {"id": "AC-02", "statement": "It reads well.", "verify": "manual: read it aloud"}
    checked = package()
    checked["prompt"]["acceptance"].append(by_hand)
    issue, pull = github.finished(models, checked)

    assert '<article class="waiting">' in look(client) and "Needs a look" in words(look(client))
    page = words(look(client, repo="acme/shop", item="issue-1"))
    description = pull.body.partition("<!-- gitbeat:evidence -->")[2].partition("<details>")[0]
    for markdown in (status(issue), description):
        assert words(f"<main>{as_html(markdown, '')}") in page
    assert "1 check above is for a person to make" in page and "☑ AC-01" in page


def test_a_running_item_and_one_that_waits_for_a_worker_say_so(github, models, client):
    seen = []

    def look_meanwhile(call):
        seen.extend([words(look(client)), status(issue)])
        return plans()

    issue = github.issue("/beat run")
    models.script(PLANNER, look_meanwhile)
    wake(github.runner(), Opened(item="issue-1", title="", thread=1), beats=1)
    now = re.search(r"\*\*Now:\*\* (.*)", seen[1])[1]
    assert now.startswith("reading the repository and planning, since") and f"Now: {now}" in seen[0]
    assert "Now: waiting for a worker." in words(look(client))


def test_a_rerun_needs_nobody_and_a_renamed_repository_counts_once(github, models, client):
    issue, pull = github.finished(models)
    github.repo.start_ci(github.repo.head(pull.head)).finish("failure", "FAILED")
    assert github.wake(issue).is_ci_being_rerun
    github.repo.rename("acme/store")
    github.wake(issue)

    page = words(look(client))

    assert "Needs a person (0)" in page and "In progress (1)" in page
    assert "acme/store" in page and "acme/shop" not in page


def test_a_failed_gate_needs_a_person(github, client):
    github.repo.commit("maintainer", "topic", {"greeting.txt": "BROKEN\n"}, "Break", start="main")
    github.say(github.repo.open_pull("maintainer", "Break it", "", "topic", "main"), "/beat gate")
    assert re.search(r"Needs a person \(1\).*Fails test", words(look(client)))
    assert "sh tests/run.sh exited with 1" in words(look(client, repo="acme/shop", item="pr-1"))


def test_html_in_a_log_stays_text():
    html = as_html("<details><summary>a</summary><meta http-equiv=refresh>\n\n<a href=x>b</a> ![i](//x)", "")
    assert "<details>" in html and not re.search("<meta|<a href=x|<img", html)


def test_a_token_in_a_passed_url_reaches_no_page(github, models, client, monkeypatch):
    canary = "c4nary7Qx2Lm9"
    monkeypatch.setenv("INDEX", f"https://index.example.invalid/{canary}/simple")
    monkeypatch.setenv("GITBEAT_SETUP_ENV", "INDEX")
    github.configure("commands: {setup: 'echo refused by $INDEX; exit 1', test: 'true'}\n")
    models.script(PLANNER, plans())
    assert github.wake(github.issue("/beat run")).phase == "escalated"
    pages = look(client) + look(client, repo="acme/shop", item="issue-1")
    assert "refused by" in pages and canary not in pages
