"""On a machine where bubblewrap does not work."""

import os
import tempfile
from pathlib import Path

import pytest

from gitbeat.bot.host import machine
from gitbeat.bot.settings import Settings
from gitbeat.core.errors import GitbeatError
from tests.support.github import from_bot
from tests.support.project import package


@pytest.fixture
def no_bubblewrap(monkeypatch):
    with tempfile.TemporaryDirectory() as name:
        program = Path(name, "bwrap")
        program.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied'; exit 1\n")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", f"{name}{os.pathsep}{os.environ['PATH']}")
        monkeypatch.delenv("GITBEAT_SANDBOX")
        yield


def test_the_terminal_warns_once_and_goes_on(no_bubblewrap, job):
    job.executor("echo hello > greeting.txt")
    assert job.run(package()).count("without a sandbox") == 1
    assert job.landed() == ["greeting.txt"]


def test_the_terminal_refuses_if_bubblewrap_was_asked_for(no_bubblewrap, job, monkeypatch):
    monkeypatch.setenv("GITBEAT_SANDBOX", "bubblewrap")
    job.executor("echo hello > greeting.txt")
    assert "Allow user namespaces" in job.run(package(), code=1)
    assert not job.clone.has_branch()


def test_the_bot_refuses_unless_told_to_do_without(no_bubblewrap, monkeypatch):
    with pytest.raises(GitbeatError, match=r"uid map.*GITBEAT_SANDBOX=none"):
        machine.require_sandbox(Settings())
    monkeypatch.setenv("PATH", "")
    with pytest.raises(GitbeatError, match="install bubblewrap"):
        machine.require_sandbox(Settings())
    machine.require_sandbox(Settings(gitbeat_sandbox="none"))


def test_the_demo_passes_and_says_so(no_bubblewrap, clone):
    output = clone.gitbeat("demo")
    assert "without a sandbox" in output and "pull request #" in output


def test_a_wake_that_runs_no_command_looks_for_no_toolchain(github, monkeypatch):
    monkeypatch.setattr(machine, "sandbox", lambda settings: pytest.fail("It looked."))
    issue = github.issue("/beat help")
    github.wake(issue)
    assert from_bot(issue)
