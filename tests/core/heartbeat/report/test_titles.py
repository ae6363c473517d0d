"""Commit messages and pull request titles. The models' replies are scripted."""

import pytest

from gitbeat.core.config import Config
from gitbeat.core.heartbeat.report.titles import subject
from tests.support.github import BOT
from tests.support.project import CONFIG, EXECUTOR, PLANNER, package, plans, second, writes

LONG = (
    "Keep the order of the columns when a report is exported again after its filters have been changed twice"
)


@pytest.mark.parametrize(
    ("title", "plain", "conventional"),
    [
        ("Fix the spelling.", "Fix the spelling", "fix: the spelling"),
        ("Fix: Empty carts", "Fix: Empty carts", "fix: empty carts"),
        ("feat(cart)!: drop coupons", None, "feat(cart)!: drop coupons"),
        ("parser: handle tabs", None, "fix(parser): handle tabs"),
        ("API errors name the field", None, "feat: `API` errors name the field"),
        ("Fix JSON export", None, "fix: `JSON` export"),
        ("...", "Update", "feat: update"),
        ("Index rows[no] and [WIP]", None, "feat: index rows[no] and [WIP]"),
        (
            LONG,
            "Keep the order of the columns when a report is exported again after its…",
            "feat: keep the order of the columns when a report is exported again…",
        ),
        ("x" * 200, "x" * 71 + "…", "feat: " + "x" * 65 + "…"),
    ],
)
def test_a_subject(title, plain, conventional):
    assert subject(title, Config()) == (plain or title)
    assert subject(title, Config(commit_style="conventional")) == conventional


@pytest.mark.parametrize(
    "words",
    ["skip ci", "ci skip", "no ci", "skip actions", "actions skip", "SKIP CI", "skip-ci", "skip netlify"],
)
def test_no_title_switches_ci_off(words):
    assert subject(f"Honour [{words}] and ***NO_CI***", Config()) == f"Honour ({words}) and (NO_CI)"


def test_every_commit_is_the_bots_own_signed_off_and_starts_ci(github, models):
    config = CONFIG + "sign_off: true\ncommit_style: conventional\n"
    files = {".gitbeat/config.yaml": config, ".github/workflows/tests.yml": "on: pull_request\n"}
    github.repo.commit("maintainer", "main", files, "Conventions")
    last = second(title=f"[skip ci] {LONG}", prompt={"objective": f"Heed [ci skip], as in {'x' * 150}."})
    models.script(PLANNER, plans(package(), last, title=f"[no ci] {LONG}"))
    models.script(EXECUTOR, *writes(), *writes("farewell.txt", "bye"))
    issue = github.issue("/beat run")
    assert github.wake(issue).ci.state == "running"
    github.repo.commit("maintainer", "main", {"README.md": "later\n"}, "Move on")
    github.say(issue, "/beat sync")

    account = f"{BOT} <{github.hub.accounts.named(BOT).id}+{BOT}@users.noreply.127.0.0.1>"
    fields = "--format=%an <%ae>|%cn <%ce>|%(trailers:key=Signed-off-by,valueonly,separator=%x2C)"
    assert (
        github.repo.git("log", fields, "main..gitbeat/issue-1").splitlines() == ["|".join([account] * 3)] * 4
    )
    text = github.repo.git("log", "--format=%B", "main..gitbeat/issue-1") + "\n" + github.repo.pulls[0].title
    assert max(map(len, text.splitlines())) <= 100
    assert "[" not in text.replace("[bot]", "")
    assert github.repo.git("log", "-1", "--format=%(trailers:key=Gitbeat-Task)", "gitbeat/issue-1^").strip()


def test_a_github_that_does_not_name_the_account_stops_no_work(github, models):
    github.hub.fail("POST", "/graphql", 403, times=9)
    github.finished(models)
    assert (
        github.repo.git("log", "-1", "--format=%an|%(trailers:key=Signed-off-by)", "gitbeat/issue-1")
        == "gitbeat|"
    )
