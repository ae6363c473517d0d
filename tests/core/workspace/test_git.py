import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from gitbeat.core.workspace.disk import DiskFull
from gitbeat.core.workspace.git import Git, GitError, GitHung
from gitbeat.core.workspace.locks import locked
from gitbeat.core.workspace.store import Remote, Store
from tests.support.github import from_bot, until
from tests.support.programs import need
from tests.support.steady import paid_twice, script_steadily

FULL = "echo 'fatal: write: No space left on device' >&2; exit 128"


def write(store, content):
    return store.git("hash-object", "-w", "--stdin", stdin=content)


@pytest.fixture
def fails_once(tmp_path, monkeypatch):
    """Puts a git on PATH that runs `instead`, the first time that its arguments match after `armed` exists."""

    def install(pattern, instead):
        (script := tmp_path / "bin" / "git").parent.mkdir()
        once = f"rm {tmp_path}/armed 2>/dev/null && {{ {instead}; }}"
        script.write_text(
            f'#!/bin/sh\ncase "$*" in {pattern}) {once};; esac\nexec {shutil.which("git")} "$@"\n'
        )
        script.chmod(0o755)
        monkeypatch.setenv("PATH", f"{script.parent}{os.pathsep}{os.environ['PATH']}")
        return tmp_path / "armed"

    return install


def test_a_command_that_hangs_is_ended_with_a_daemon_that_ignores_sigterm(tmp_path, monkeypatch):
    monkeypatch.setattr("gitbeat.core.workspace.git._DYING_SECONDS", 0.5)
    daemon = f"(trap '' TERM; {need('setsid')} {need('flock')} held sh -c 'touch began; sleep 600' &)"
    with pytest.raises(GitHung, match="git hang did not finish in 1 seconds"):
        Git(tmp_path, seconds=1)("-c", f"alias.hang=!{daemon}; sleep 600", "hang")
    with locked(tmp_path / "held", wait=False) as free:
        assert free
        assert (tmp_path / "began").exists()


@pytest.mark.parametrize("command", ["for-each-ref", "push"])
def test_a_hang_stops_the_item_and_loses_nothing(github, models, monkeypatch, fails_once, command):
    monkeypatch.setenv("GITBEAT_GIT_TIMEOUT", "3")
    script_steadily(models, packages=1)
    armed = fails_once(f"{command}*", "sleep 600")
    monkeypatch.setattr(
        "gitbeat.core.heartbeat.runner.Progress.recorded",
        lambda _, event: event.type == "gated" and armed.touch(),
    )
    issue = github.issue("/beat run")
    assert github.wake(issue).phase == "escalated"
    assert f"git {command} did not finish in 3 seconds" in from_bot(issue, "escalated")[0]
    assert github.say(issue, "/beat retry").phase == "done"
    assert not paid_twice(models)


def test_spend_that_a_full_disk_kept_out_of_the_log_is_recorded_later(
    github, models, monkeypatch, fails_once
):
    script_steadily(models, packages=1)
    turns = iter([fails_once("fast-import*", FULL).touch])
    monkeypatch.setattr(
        "gitbeat.core.heartbeat.runner.Progress.starting",
        lambda _, action, state: action == "implement_task" and next(turns, bool)(),
    )
    state = github.wake(github.issue("/beat run"))
    assert state.phase == "done"
    assert [run.role for run in state.accounting.spent.runs].count("executor") == 2
    assert [event.seq for event in github.events()] == list(range(1, state.seq + 1))


def test_git_that_finds_the_disk_full_gives_no_answer(tmp_path, fails_once):
    store = Store(tmp_path, Remote("none"))
    armed = fails_once("*", FULL)
    for use in (lambda: store.git.attempt("apply"), lambda: store.commit_files(None, "Text", {})):
        armed.touch()
        with pytest.raises(DiskFull):
            use()


@pytest.mark.parametrize(
    ("instead", "error", "words"),
    [
        ("sleep 600", GitHung, "git cat-file did not finish in 2 seconds"),
        ("read line; printf '1 blob 9\\npart'; echo broken >&2; exit 1", GitError, "cat-file failed: broken"),
    ],
)
def test_a_batch_that_hangs_or_dies_says_so_and_starts_again(tmp_path, fails_once, instead, error, words):
    store = Store(tmp_path, Remote("none"), git_seconds=2)
    blob = write(store, b"whole")
    fails_once("cat-file*", instead).touch()
    with pytest.raises(error, match=words):
        store.objects.read(blob)
    assert store.objects.read(blob).content == b"whole"


def test_a_batch_serves_many_threads_and_ends_when_it_is_idle(tmp_path, fails_once):
    store = Store(tmp_path, Remote("none"))
    blobs = {write(store, text): text for text in (b"%d\n" % n * n**3 for n in range(60))}
    fails_once("cat-file*", f"echo $$ > {tmp_path}/pid").touch()
    with ThreadPoolExecutor(8) as pool:
        assert [each.content for each in pool.map(store.objects.read, blobs)] == list(blobs.values())
    pid = (tmp_path / "pid").read_text().strip()
    until(lambda: subprocess.run(["sh", "-c", f"kill -0 {pid}"], capture_output=True).returncode)
    assert store.has(write(store, b"later"))


def test_git_never_runs_in_the_current_folder_in_place_of_one_that_is_gone(clone, tmp_path):
    with pytest.raises(GitError, match="is gone"):
        Git(tmp_path / "gone")("status")


def test_a_missing_git_is_named():
    command = [sys.executable, "-m", "gitbeat.bot.cli", "status"]
    ended = subprocess.run(command, env={"PATH": "/absent"}, capture_output=True, text=True)
    assert ended.stderr == "git could not be started. Install git 2.38 or newer.\n"


def test_a_store_that_a_full_disk_cut_off_is_made_again(tmp_path):
    store = Store(tmp_path, Remote("none"))
    (tmp_path / "id").write_text("")
    (store.path / "config").write_text("[cor")
    assert (again := Store(tmp_path, Remote("none"))).id
    assert again.git("config", "gc.auto") == "0"


def test_the_log_can_be_written_right_after_ctrl_c(tmp_path):
    script = f"""
import os, pathlib, signal
from gitbeat.core.log.ref import write_commit
from gitbeat.core.workspace.store import Remote, Store
store, head = Store(pathlib.Path({str(tmp_path)!r}), Remote("none")), None
signal.signal(signal.SIGINT, lambda *_: None)
for _ in range(20):
    head = write_commit(store, head, "Beat", {{"a": b""}}, "refs/log")
    os.killpg(0, signal.SIGINT)
"""
    subprocess.run([sys.executable, "-c", script], start_new_session=True, check=True)
    assert Store(tmp_path, Remote("none")).git("rev-list", "--count", "refs/log") == "20"
