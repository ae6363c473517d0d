"""The Action's `command: gate`, on a checkout as actions/checkout leaves it, with no token."""

import json

import pytest

from tests.support.clone import Clone
from tests.support.job import CALC, REWRITTEN, UNITTEST
from tests.support.project import reviews
from tests.support.review import point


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
    assert "::warning file=tests/test_calc.py,line=8,title=expectation_changed::`test_neg`" in log
    assert "now expects something else, and 1 more finding" in (tmp_path / "step_summary").read_text()
    assert (tmp_path / "output").read_text().startswith("proof=proved\nresult={")

    monkeypatch.setenv("INPUT_STRICT", "true")
    monkeypatch.setenv("INPUT_ACCEPT", "checks_changed")
    assert "::error file=tests/test_calc.py" in runner.gitbeat("action", "--gate", code=1)


def test_the_input_review_adds_the_scripted_reviewers_findings(runner, models, tmp_path, monkeypatch):
    source = CALC["tests/test_calc.py"].replace("neg(1), -1", "neg(4), -4")
    models.script_reviews(reviews(point("regression", "tests/test_sign.py", source, path="calc.py", line=6)))
    monkeypatch.setenv("INPUT_REVIEW", "true")

    assert "::warning file=calc.py,line=6,title=regression::" in runner.gitbeat("action", "--gate")
    assert "**New code:** `AssertionError: 4 != -4`" in (tmp_path / "step_summary").read_text()

    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "set ANTHROPIC_API_KEY" in runner.gitbeat("action", "--gate", code=1)


def test_a_shallow_checkout_is_told_what_to_set(runner):
    runner.git("update-ref", "-d", "refs/remotes/origin/main")

    assert "fetch-depth: 0" in runner.gitbeat("action", "--gate", code=2)


@pytest.fixture
def gated_on(runner, tmp_path, monkeypatch):
    def run(name, code=0, **event):
        event["repository"] = {"default_branch": "main"}
        (tmp_path / "event_path").write_text(json.dumps(event))
        monkeypatch.setenv("GITHUB_EVENT_NAME", name)
        runner.gitbeat("action", "--gate", code=code)
        return json.loads((tmp_path / "output").read_text().rpartition("result=")[2])

    runner.git("config", "user.name", "maintainer")
    runner.git("reset", "--quiet", "--hard", "origin/main")
    return run


def test_a_push_is_compared_with_its_before_or_else_with_the_default_branch(runner, gated_on):
    dropped = runner.commit({"README.md": "Dropped\n"})
    runner.git("reset", "--quiet", "--hard", "HEAD~")
    before = runner.commit({"README.md": "One\n"})
    runner.commit({"README.md": "Two\n"})

    assert gated_on("push", before=before)["base"] == before
    for unusable in ("0" * 40, "1" * 40, dropped):
        assert gated_on("push", before=unusable)["base_name"] == "origin/main"


def test_a_push_to_the_default_branch_does_not_choose_its_own_checks(runner, gated_on):
    before = runner.git("rev-parse", "HEAD")
    lax = {".gitbeat/config.yaml": "commands: {test: 'true'}\n"}
    runner.commit(lax | {"calc.py": ""})
    runner.git("update-ref", "refs/remotes/origin/main", "HEAD")
    runner.write({".gitbeat/config.yaml": "commands: {test: ':'}\n"})

    assert not gated_on("push", code=1, before=before, ref="refs/heads/main")["passed"]


def test_a_merge_group_has_its_own_base_and_head(runner, gated_on):
    base, head, _ = (runner.commit({"README.md": text}) for text in "abc")

    report = gated_on("merge_group", merge_group={"base_sha": base, "head_sha": head})

    assert (report["base"], report["head"]) == (base, head)


def test_nothing_to_compare_fails_only_when_strict(gated_on, monkeypatch):
    assert gated_on("workflow_dispatch")["proof_summary"].startswith("nothing to compare")

    monkeypatch.setenv("INPUT_STRICT", "true")
    assert not gated_on("workflow_dispatch", code=1)["passed"]
