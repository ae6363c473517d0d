"""The real server, with GITBEAT_HOME on a tmpfs that fills and empties. The models' replies are scripted."""

import contextlib
import os
import re
import threading
from pathlib import Path

import pytest
import requests

from gitbeat.bot.settings import load_settings
from tests.support.github import from_bot, until
from tests.support.programs import need
from tests.support.project import EXECUTOR, writes
from tests.support.steady import assert_done_once, script_steadily

pytestmark = pytest.mark.slow

# And git's own drafts and crash reports, which the next pruning removes.
MEANT_TO_BE_EMPTY = re.compile(
    r"/locks/|\.lock$|/fetched$|/sight-|/trees|/objects/.*/tmp_|/fast_import_crash_|-wal$|-shm$"
)


@pytest.mark.parametrize("moment", [pytest.param("at rest", marks=pytest.mark.long), "in a model's call"])
def test_a_full_disk_fails_healthz_and_the_server_recovers(github, models, moment):
    home, filled = load_settings().home, threading.Event()
    github.configure("commands: {setup: date > installed, test: sh tests/run.sh}\n")
    script_steadily(models, packages=1)
    small = [
        need("bwrap"),
        "--die-with-parent",
        "--dev-bind",
        "/",
        "/",
        "--size",
        str(32 << 20),
        "--tmpfs",
        home,
    ]

    def fill():
        with contextlib.suppress(OSError), (disk / "filler").open("wb", buffering=0) as file:
            while file.write(bytes(4096)):
                pass
        filled.set()

    def executor(call):
        if not filled.is_set():
            fill()
        return writes()[len(call.turns) > 1]

    def health():
        return requests.get(f"{server.url}/healthz")

    models.always(EXECUTOR, executor)
    with github.serve(under=small, GITBEAT_REPOS="acme/shop") as server:
        pid = server.process.pid
        disk = Path(f"/proc/{Path(f'/proc/{pid}/task/{pid}/children').read_text().split()[0]}/root{home}")
        assert os.statvfs(disk).f_blocks * os.statvfs(disk).f_frsize == 32 << 20
        assert health().status_code == 200
        if moment == "at rest":
            fill()
        issue = github.issue("/beat run")
        until(filled.is_set)
        other = github.issue("/beat help")
        until(lambda: re.search("is full|No space left", server.log.read_text()))
        if moment != "at rest":
            until(lambda: re.search("acme/shop#1: .*tried again", server.log.read_text()))
        assert (health().status_code, "disk is full" in health().text) == (503, True)

        (disk / "filler").unlink()
        assert health().status_code == 200
        until(lambda: from_bot(issue, "pull_opened") and from_bot(other))
        state = github.at_rest("done")
        empty = [str(file) for file in disk.rglob("*") if file.is_file() and not file.stat().st_size]
    assert [file for file in empty if not MEANT_TO_BE_EMPTY.search(file)] == []
    assert_done_once(github, issue, ["Say hello"])
    assert state.tasks["WP01"].attempts == 1
    assert sum(run.calls for run in state.accounting.spent.runs) == len(models.calls) + len(models.reviews)
