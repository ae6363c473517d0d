"""The server with every worker busy, and with a token that is revoked. The models' replies are scripted."""

import json
import threading

import pytest
import requests

from gitbeat.bot.demo.models.script import block
from gitbeat.bot.server import access
from gitbeat.bot.server.worker_slots import WORKERS
from gitbeat.core.errors import Revoked, Unreachable
from tests.support.github import from_bot, until
from tests.support.project import PLANNER


def test_a_command_that_needs_no_model_is_answered_while_every_worker_is_busy(github, models):
    planning, free = [], threading.Event()

    def think(call):
        planning.append(call)
        free.wait()
        return block("QUESTION", {"question": "Hello, or hi?"})

    models.always(PLANNER, think)
    with github.serve():
        try:
            busy = [github.issue("/beat run") for _ in range(WORKERS)]
            until(lambda: len(planning) == WORKERS)
            waiting = github.issue("/beat run")
            until(lambda: from_bot(waiting, "status"))
            for issue in (waiting, busy[0]):
                issue.comment("maintainer", "/beat status")
                until(lambda issue=issue: from_bot(issue, "acknowledged"))
            assert len(planning) == WORKERS
        finally:
            free.set()
        until(lambda: from_bot(waiting, "questioned"))


def test_a_revoked_token_is_said_once_and_fails_healthz_and_no_command_is_lost(github):
    hub = github.hub
    with github.serve("--poll", "0.2", GITBEAT_REPOS="acme/shop") as server:
        until(lambda: hub.traffic)
        hub.accounts.holder = lambda token: None
        until(lambda: requests.get(f"{server.url}/healthz").status_code == 503)
        assert requests.get(f"{server.url}/healthz").json()["problems"] == [access.PROBLEM]
        issues = [github.issue("/beat help") for _ in range(5)]
        hub.flush()
        assert sum(each.status == 401 for each in hub.traffic) <= 2
    lines = [json.loads(line) for line in server.log.read_text().splitlines()]
    [said] = (line for line in lines if "refused" in line["message"])
    assert "Check GITHUB_TOKEN" in said["message"]
    del hub.accounts.holder
    with github.serve(hook=False):
        until(lambda: all(from_bot(issue, "acknowledged") for issue in issues))


@pytest.mark.parametrize(("refusals", "asked", "mended"), [(2, 3, True), (99, 5, False)])
def test_a_refused_token_is_tried_five_times_more_at_most(monkeypatch, refusals, asked, mended):
    monkeypatch.setattr(access, "RETRY_SECONDS", [0] * len(access.RETRY_SECONDS))
    asks = []

    def ask(repo):
        asks.append(repo)
        if len(asks) <= refusals:
            raise (Revoked if len(asks) > 1 else Unreachable)("No.")

    watch = access.Access(ask)
    watch.refused("acme/shop", Revoked("No."))
    for _ in range(20):
        watch.try_again()
    assert (len(asks), watch.refused_on is None) == (asked, mended)
