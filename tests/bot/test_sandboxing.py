"""On a machine where bubblewrap does not work."""

import os
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from gitbeat.bot import sandboxing
from gitbeat.bot.clone_gate import consent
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


def answer(monkeypatch, *, yes):
    terminal = SimpleNamespace(isatty=lambda: True)
    monkeypatch.setattr(consent, "sys", SimpleNamespace(stdin=terminal, stderr=terminal))
    monkeypatch.setattr("click.confirm", lambda question, err: yes)


def test_a_models_commands_run_only_after_a_yes(no_bubblewrap, job, monkeypatch):
    job.executor("echo hello > greeting.txt")
    assert "GITBEAT_SANDBOX=none" in job.run(package(), code=1)
    answer(monkeypatch, yes=False)
    job.run(package(), code=1)
    assert not job.clone.has_branch()

    answer(monkeypatch, yes=True)
    job.run(package())
    assert job.landed() == ["greeting.txt"]


def test_only_the_checkout_is_gated_unasked(no_bubblewrap, clone, tmp_path, monkeypatch):
    ran = tmp_path / "ran"
    clone.git("switch", "-qc", "stranger")
    clone.commit({"check.sh": f"touch {ran}\n"})
    clone.git("switch", "-q", "main")
    gate = ("gate", "--test", "! test -e check.sh || sh check.sh")

    for commit in ("stranger", "main..stranger"):
        assert "not checked out" in clone.gitbeat(*gate, commit, code=1)
    assert not ran.exists()

    clone.git("switch", "-q", "stranger")
    said = clone.gitbeat(*gate, "stranger")
    assert ran.exists() and "with no sandbox" in said and "Warning" not in said


def test_the_terminal_refuses_if_bubblewrap_was_asked_for(no_bubblewrap, job, monkeypatch):
    monkeypatch.setenv("GITBEAT_SANDBOX", "bubblewrap")
    job.executor("echo hello > greeting.txt")
    assert "Allow user namespaces" in job.run(package(), code=1)
    assert not job.clone.has_branch()


def test_the_bot_refuses_unless_told_to_do_without(no_bubblewrap, monkeypatch):
    with pytest.raises(GitbeatError, match=r"uid map.*GITBEAT_SANDBOX=none"):
        sandboxing.require_sandbox(Settings())
    monkeypatch.setenv("PATH", "")
    with pytest.raises(GitbeatError, match="install bubblewrap"):
        sandboxing.require_sandbox(Settings())
    sandboxing.require_sandbox(Settings(gitbeat_sandbox="none"))


def test_the_demo_passes_and_says_so(no_bubblewrap, clone):
    output = clone.gitbeat("demo")
    assert "without a sandbox" in output and "pull request #" in output


def test_a_wake_that_runs_no_command_looks_for_no_toolchain(github, monkeypatch):
    monkeypatch.setattr(sandboxing, "sandbox", lambda settings: pytest.fail("It looked."))
    issue = github.issue("/beat help")
    github.wake(issue)
    assert from_bot(issue)
