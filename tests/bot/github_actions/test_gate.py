"""The Action's `command: gate`, on a checkout as actions/checkout leaves it, with no token."""

import json

import pytest

from tests.support.clone import Clone
from tests.support.job import CALC, REWRITTEN, UNITTEST


@pytest.fixture
def runner(job, tmp_path, monkeypatch):
    job.configure(CALC, commands=UNITTEST)
    job.clone.git("switch", "--quiet", "--create", "topic")
    head = job.clone.commit(REWRITTEN | {".gitbeat/config.yaml": "commands: {test: 'true'}\n"})
    job.clone.git("clone", "--quiet", ".", tmp_path / "checkout")
    event = {
        "repository": {"default_branch": "main"},
        "pull_request": {"head": {"sha": head}, "base": {"ref": "main"}},
    }
    (tmp_path / "event_path").write_text(json.dumps(event))
    monkeypatch.setenv("GITHUB_EVENT_NAME", "pull_request")
    for name in ("event_path", "output", "step_summary"):
        monkeypatch.setenv(f"GITHUB_{name.upper()}", str(tmp_path / name))
    monkeypatch.chdir(tmp_path / "checkout")
    return Clone(tmp_path / "checkout", files=None)


def test_findings_are_annotations_and_strict_fails_on_those_not_accepted(runner, tmp_path, monkeypatch):
    log = runner.gitbeat("action", "--gate")
    assert "::warning file=tests/test_calc.py,line=7,title=expectation_changed::`test_neg`" in log
    assert "Proved, with 2 findings to look at" in (tmp_path / "step_summary").read_text()
    assert (tmp_path / "output").read_text().startswith("proof=proved\nresult={")

    monkeypatch.setenv("INPUT_STRICT", "true")
    monkeypatch.setenv("INPUT_ACCEPT", "checks_changed")
    assert "::error file=tests/test_calc.py" in runner.gitbeat("action", "--gate", code=1)


def test_a_shallow_checkout_is_told_what_to_set(runner):
    runner.git("update-ref", "-d", "refs/remotes/origin/main")

    assert "fetch-depth: 0" in runner.gitbeat("action", "--gate", code=2)
