"""The look that ends an empty sweep before any install, beside the full sweep, on the GitHub stand-in."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from gitbeat.bot.github.threads import LABEL
from gitbeat.bot.github_actions import quiet_sweep
from gitbeat.core import config
from gitbeat.core.heartbeat.commands import prose
from gitbeat.core.heartbeat.observe import listen
from gitbeat.core.heartbeat.wakes import pushes, sweep
from gitbeat.core.log import ref
from gitbeat.core.plan import source
from tests.bot.github_actions.runs import run_for
from tests.support.project import PLANNER, plans

PLAN = source.plan_path("tidy")
RULE = "derived: [{sources: [a.txt], outputs: [b.txt], run: cp a.txt b.txt}]\n"


def pull(github, body="Tidier."):
    github.repo.commit("maintainer", "topic", {"notes.txt": "tidy\n"}, "Tidy")
    return github.repo.open_pull("maintainer", "Tidy", body, "topic", "main")


def push(github, *commits):
    for files in commits:
        github.repo.commit("maintainer", "main", files, "Change")


WORK = {
    "a command in an issue": (lambda g: g.issue("Broken.\r\n  /BEAT run"), "recent command"),
    "a command in a comment": (lambda g: g.issue().comment("maintainer", "/beat help"), "recent command"),
    "a mention": (lambda g: g.issue().comment("maintainer", "_@GitBeat_ why?"), "recent command"),
    "the label": (lambda g: g.issue().label("maintainer", "GitBeat"), "the label"),
    "an inline command": (
        lambda g: pull(g).review("maintainer", "commented", None, [("notes.txt", 1, "/beat ask why")]),
        "recent command",
    ),
    "a review's body": (lambda g: pull(g).review("maintainer", "commented", "/beat gate"), "#1 may need"),
    "the bot's reopened pull request": (lambda g: pull(g, "<!-- gitbeat issue-9 pull -->"), "#1 may need"),
    "gate_pulls": (
        lambda g: (push(g, {config.CONFIG_PATH: "gate_pulls: true\n"}, {"a.txt": ""}), pull(g)),
        "#1 may need",
    ),
    "an autorun plan": (lambda g: push(g, {PLAN: "autorun: true\n"}, {"a.txt": ""}), "autorun"),
    "a changed plan": (lambda g: push(g, {PLAN: "broken"}), "owed the status"),
    "a derived file": (lambda g: push(g, {config.CONFIG_PATH: RULE}, {"a.txt": ""}), "owed the status"),
    "a refusal": (lambda g: g.hub.fail("GET", "/issues$", 403), "failed with HTTPError"),
    "no git": (lambda g: g.hub.fail("GET", "/info/refs", 500), "failed with CalledProcessError"),
    "a rename": (lambda g: g.repo.rename("acme/store"), "failed with HTTPError"),
}


@pytest.fixture(autouse=True)
def repository(monkeypatch):
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/shop")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.mark.parametrize("case", WORK)
def test_whatever_may_be_work_lets_the_sweep_go_on(github, case):
    arrange, reason = WORK[case]
    arrange(github)

    assert reason in quiet_sweep.reason_to_go_on()


def test_an_apps_own_name_is_a_mention_and_its_key_leaves_the_look_out(github, monkeypatch):
    github.issue("@shop-helper why?")
    assert quiet_sweep.reason_to_go_on() is None

    monkeypatch.setenv("GITHUB_TOKEN", github.hub.token_for("shop-helper[bot]", bot=True))
    assert "mention" in quiet_sweep.reason_to_go_on()

    monkeypatch.setenv("GITBEAT_APP_ID", "1")
    assert "the App" in quiet_sweep.reason_to_go_on()


def test_a_busy_repository_with_nothing_for_the_bot_ends_as_the_full_sweep_does(github, models):
    models.script(PLANNER, plans())
    issue = github.issue("/beat plan")
    github.wake(issue)
    assert quiet_sweep.reason_to_go_on() == "a work item is open"
    issue.close("maintainer")
    github.wake(issue)
    push(github, {PLAN: "autorun: false\n", config.CONFIG_PATH: "# gate_pulls: true\n"}, {"a.txt": ""})
    github.issue("See src/beat.py, @maintainer.").comment("maintainer", "Try `/beat run`.")
    pull(github).review("maintainer", "commented", "Nice.", [("notes.txt", 1, "Why?")])
    early, written = run_for(github, "schedule"), len(github.hub.deliveries) + len(github.hub.pushes)

    # With -S, nothing that is installed can be imported.
    subprocess.run(
        [sys.executable, "-IS", Path(quiet_sweep.__file__)], env=os.environ | early.env, check=True
    )
    full = run_for(github, "schedule").go()

    assert early.outputs == {"quiet": "true"} | {name: value for name, value in full.outputs.items() if value}
    assert early.summary == full.summary
    assert len(github.hub.deliveries) + len(github.hub.pushes) == written


def test_its_copies_of_the_engines_values_are_true():
    homes = {"HORIZON": listen, "FIRST_SWEEP_PULLS": sweep, "LOGS": ref, "CONFIG_PATH": config}
    homes |= {"PLANS": source, "STATUS": pushes, "NAME": prose}

    assert {name: getattr(quiet_sweep, name) for name in homes} == {
        name: getattr(home, name) for name, home in homes.items()
    }
    assert LABEL == quiet_sweep.NAME
