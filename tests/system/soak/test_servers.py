"""Real servers under faults. The models' replies are scripted."""

import random
import re
import resource
import sqlite3
from contextlib import closing, suppress

import pytest

from gitbeat.bot.settings import load_settings
from gitbeat.core.errors import Unreachable
from gitbeat.core.heartbeat.wakes.items import wake_thread
from tests.standins.models.faults import fail
from tests.support.github import from_bot, until
from tests.support.postgres import Postgres
from tests.support.project import EXECUTOR, PLANNER, package, plans, second, writes
from tests.support.steady import assert_done_once, script_steadily, task_of

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("items", [20, pytest.param(50, marks=pytest.mark.long)])
def test_many_items_on_two_servers_and_one_killed_for_good(github, models, tmp_path, items):
    script_steadily(models, packages=1)
    github.hub.hold_deliveries = True
    with Postgres() as database:
        shared = {"GITBEAT_DATABASE_URL": database.url}
        with (
            github.serve(**shared),
            github.serve(hook=False, GITBEAT_HOME=str(tmp_path / "doomed"), **shared) as doomed,
        ):
            issues = [github.issue("/beat run") for _ in range(items)]
            assert {github.hub.deliver(delivery) for delivery in list(github.hub.deliveries)} == {202}
            until(
                lambda: (
                    len(github.repo.pulls) >= items // 5
                    and list((tmp_path / "doomed").glob("github/*/*/*/turns/*"))
                ),
                280,
            )
            doomed.process.kill()
            doomed.process.wait()
            until(lambda: all(from_bot(issue, "pull_opened") for issue in issues), 280)
    for issue in issues:
        assert_done_once(github, issue, ["Say hello"])
    assert len(models.calls_to(PLANNER)) <= items + 8  # the killed server had at most eight wakes running


def test_with_the_database_down_a_delivery_gets_503_and_the_server_recovers(github):
    github.hub.hold_deliveries = True
    with Postgres() as database, github.serve(GITBEAT_DATABASE_URL=database.url):
        issue = github.issue("/beat help")
        [delivery] = github.hub.deliveries
        database.stop()
        assert github.hub.deliver(delivery) == 503
        database.start()
        until(lambda: github.hub.deliver(delivery) == 202)
        until(lambda: from_bot(issue))


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux, to limit another process's files")
def test_with_the_disk_full_a_delivery_gets_503_and_the_server_recovers(github):
    github.hub.hold_deliveries = True
    with github.serve() as server:
        issue = github.issue("/beat help")
        [delivery] = github.hub.deliveries
        # No file may grow, which is what a full disk comes to.
        limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
        assert github.hub.deliver(delivery) == 503
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
        assert github.hub.deliver(delivery) == 202
        until(lambda: from_bot(issue))


def test_wakes_that_wait_are_coalesced(github, models, tmp_path):
    started, proceed = tmp_path / "started", tmp_path / "proceed"
    models.script(PLANNER, plans())
    agent = f"touch {started}; until test -e {proceed}; do sleep 0.05; done; echo hello > greeting.txt"
    with github.serve(GITBEAT_EXECUTOR=f"command:{agent}"):
        github.issue("/beat run")
        delivery = github.hub.deliveries[0]
        until(started.exists)
        assert {github.hub.deliver(delivery) for _ in range(20)} == {202}
        with closing(sqlite3.connect(load_settings().home / "queue.sqlite")) as queue:
            waiting = queue.execute(
                "SELECT count(*) FROM workflow_status WHERE status = 'ENQUEUED' AND queue_partition_key LIKE '%#1'"
            ).fetchone()
        proceed.touch()
        github.at_rest("done")
    assert waiting == (1,)


def fail_one_request_in_five(github, models, seed):
    chance = random.Random(seed)

    def flaky_github(method, path, when):
        if when == "before" and chance.random() < 0.2:
            github.hub.fail(
                method, re.escape(path) + "$", chance.choice([500, 502, 503]), after=chance.random() < 0.5
            )

    def flaky(step):
        return lambda call: fail(chance.choice([429, 500, 529])) if chance.random() < 0.2 else step(call)

    steps = {"WP01": writes(), "WP02": writes("farewell.txt", "bye")}
    models.always(PLANNER, flaky(plans(package(), second())))
    models.always(EXECUTOR, flaky(lambda call: steps[task_of(call)][len(call.turns) > 1]))
    github.hub.on_request = flaky_github


@pytest.mark.long
@pytest.mark.parametrize("seed", range(2))
def test_one_request_in_five_failing_changes_nothing_for_the_real_server(github, models, seed):
    with github.serve():
        fail_one_request_in_five(github, models, seed)
        issue = github.issue("/beat run")
        until(lambda: from_bot(issue, "pull_opened") and "Done" in from_bot(issue, "status")[0], 240)
        github.at_rest("done")
    assert_done_once(github, issue)


@pytest.mark.parametrize("seed", range(3))
def test_one_request_in_five_failing_changes_nothing(github, models, seed):
    issue = github.issue("/beat run")
    fail_one_request_in_five(github, models, seed)
    for _ in range(20):  # as the server tries a failed wake again
        with suppress(Unreachable):
            if not (woken := wake_thread(github.runner(), issue.number)).untold:
                break
    assert woken.state.phase == "done"
    assert_done_once(github, issue)
