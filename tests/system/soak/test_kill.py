"""`kill -9` before and after every outward effect of a whole job. The models' replies are scripted."""

import multiprocessing
import os
import random
import re
import shutil
import signal

import pytest

from gitbeat.bot.settings import load_settings
from tests.support.github import from_bot, until
from tests.support.programs import need
from tests.support.steady import assert_done_once, paid_twice, script_steadily

pytestmark = pytest.mark.slow

EFFECTS = 17  # every push and every write to the API


def is_effect(method, path):
    return method != "GET" and not path.endswith(("git-upload-pack", "graphql"))


def test_that_is_every_effect(github, models):
    script_steadily(models)
    seen = []
    github.hub.on_request = lambda method, path, when: (
        when == "after" and is_effect(method, path) and seen.append(path)
    )
    github.wake(github.issue("/beat run"))
    assert len(seen) == EFFECTS


# CI has time for each moment once, with the two disks in turn.
KILLS = [
    pytest.param(effect, moment, disk, marks=[pytest.mark.long] * ((effect + m + d) % 2))
    for effect in range(1, EFFECTS + 1)
    for m, moment in enumerate(["before", "after"])
    for d, disk in enumerate(["kept", "wiped"])
]


@pytest.mark.parametrize(("effect", "moment", "disk"), KILLS)
def test_a_kill_costs_at_most_one_package(github, models, effect, moment, disk):
    from tests.system.soak.victim import work

    script_steadily(models)
    issue, seen = github.issue("/beat run"), []
    forks = multiprocessing.get_context("forkserver")
    forks.set_forkserver_preload(["tests.system.soak.victim"])
    victim = forks.Process(target=work, args=(dict(os.environ), github.repo.full_name, issue.number))

    def kill(method, path, when):
        if when == moment and is_effect(method, path):
            seen.append(path)
            if len(seen) == effect:
                if when == "before":
                    github.hub.fail(method, re.escape(path), 500)  # it never arrives
                os.killpg(victim.pid, signal.SIGKILL)

    github.hub.on_request = kill
    victim.start()
    victim.join()
    github.hub.on_request = None
    assert victim.exitcode == -signal.SIGKILL
    if disk == "wiped":
        shutil.rmtree(load_settings().home)

    assert github.wake(issue).phase == "done"
    assert_done_once(github, issue)
    assert paid_twice(models) <= (disk == "wiped")
    assert github.state().accounting.claim is None


@pytest.mark.long
@pytest.mark.parametrize(
    ("effect", "moment", "disk"), random.Random(0).sample([each.values for each in KILLS], 6)
)
def test_the_same_through_the_real_server(github, models, effect, moment, disk):
    """Nothing is delivered again: the queue or the first sweep must find the work."""
    script_steadily(models)
    seen = []

    def kill(method, path, when):
        if when == moment and is_effect(method, path):
            seen.append(path)
            if len(seen) == effect:
                if when == "before":
                    github.hub.fail(method, re.escape(path), 500)
                os.killpg(victim.process.pid, signal.SIGKILL)

    with github.serve(under=[need("setsid")]) as victim:
        github.hub.on_request = kill
        issue = github.issue("/beat run")
        assert victim.process.wait(120) == -signal.SIGKILL
    github.hub.on_request = None
    if disk == "wiped":
        shutil.rmtree(load_settings().home)

    with github.serve(GITBEAT_REPOS=github.repo.full_name):
        until(lambda: from_bot(issue, "pull_opened"))
        github.at_rest("done")
    assert_done_once(github, issue)
    assert paid_twice(models) <= (disk == "wiped")
