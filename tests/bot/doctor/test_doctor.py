import re

import pytest
from flask import Flask, request

from gitbeat.bot.github.manifest import PERMISSIONS
from gitbeat.bot.locator import ItemLocator
from gitbeat.bot.loopback import Loopback
from gitbeat.core.log import events as ev
from gitbeat.core.log.journal import Journal
from tests.support.github import BOT
from tests.support.job import CALC, TESTED, TESTS, UNITTEST
from tests.support.project import PYTHON

CONFIG = ".gitbeat/config.yaml"


@pytest.fixture(autouse=True)
def model_server(clean_environment, monkeypatch):
    """Lists models and serves nothing else, so no call could be paid for."""
    site = Flask(__name__)

    @site.get("/v1/models")
    def models():
        given = request.headers.get("x-api-key") or request.headers["Authorization"].removeprefix("Bearer ")
        return {"data": []}, 200 if given == "the-right-key" else 401

    with Loopback(site) as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "the-right-key")
        yield


@pytest.fixture
def origin(github, clone):
    clone.git("remote", "add", "origin", f"{github.repo.html_url}.git")
    return github


def checks(said, outcome):
    return re.findall(rf"(?m)^{outcome} +(\w+)", said)


def leave_orphan(on_github):
    runner = ItemLocator().runner(on_github=on_github)
    journal = Journal(runner.store, "job", runner.redact, durable=False, heard=lambda event: None)
    journal.follow(None)
    started = ev.OpStarted(op="ask-1", mode_of_work="query", intent="Why?")
    journal.publish("start", [ev.Opened(item="job", title="Job"), started])


@pytest.mark.fast
def test_a_healthy_clone_passes_and_its_orphan_is_closed(clone):
    clone.commit({CONFIG: "commands: {setup: touch made, lint: test -e made, test: sh tests/run.sh}\n"})
    clone.gitbeat("hooks", "install")
    clone.git("switch", "--detach")
    clone.git("commit", "--allow-empty", "--no-verify", "--message", "On no branch")
    clone.write({"greeting.txt": "BROKEN, but not committed\n"})
    leave_orphan(on_github=False)
    said = clone.gitbeat("doctor")
    assert checks(said, "ok") == [
        "config",
        "planner",
        "executor",
        "push",
        "hooks",
        "setup",
        "lint",
        "test",
        "ops",
    ]
    assert clone.git("for-each-ref", "--format=%(refname)", "refs/gitbeat/") == "refs/gitbeat/log/job"
    [finish] = clone.events(type="op_finished")
    assert (finish["closed_by"], finish["debrief"]["intent"]) == ("doctor_sweep", "not recorded")


def test_every_failure_is_shown_with_its_fix(clone, monkeypatch):
    clone.commit({CONFIG: "commands: {lint: no-such-linter, test: sh tests/run.sh}\n", "a.txt": "BROKEN"})
    clone.gitbeat("hooks", "install")
    (clone.path / ".git/hooks/pre-push").chmod(0o644)
    monkeypatch.setenv("GITBEAT_PLANNER", "openai:some-model")
    monkeypatch.setenv("OPENAI_API_KEY", "the-wrong-key")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    said = clone.gitbeat("doctor", code=1)
    assert checks(said, "FAILED") == ["planner", "executor", "hooks", "lint", "test"]
    for part in ("Set OPENAI_API_KEY", "set ANTHROPIC_API_KEY", "hooks install", "not on PATH", "| a.txt"):
        assert part in said
    assert "the-wrong-key" not in said


@pytest.mark.parametrize(
    ("commands", "cause"),
    [
        ({"test": "no-such-runner"}, "A tool is missing: `no-such-runner`"),
        ({"test": f"{PYTHON} -m unittest --no-such-option"}, "The command is wrong"),
        ({"test": f"{PYTHON} -m unittest discover -p 'none*'"}, "The command is wrong"),
        ({"test": f"{PYTHON} -c 'import absent'"}, "A package is missing: `absent`"),
        (UNITTEST, "red before any change: 1 failed and 2 passed"),
        ({"lint": "echo calc.py:1 is wrong; false"}, "The linter is red before any change"),
        ({"test": "echo \"PluginValidationError: Plugin 'old' for hook\"; false"}, "`old` does not fit"),
        ({"lint": "echo ./.venv/lib/six.py:9:80: E501; false"}, "The linter reads `.venv/`"),
        ({"lint": "echo 'TypeError: no'; echo '  at lint (a.js:1)'; false"}, "The linter itself crashed"),
        ({"test": "echo \"Could not find '/test/**/*.mjs'\"; false"}, "A tool is too old"),
        (
            {"setup": "printf 'require a different python version: 9\\nCould not find it'; false"},
            "A tool is too old",
        ),
        ({"services": "false", "test": "true"}, "The services did not get ready"),
        ({"setup": "echo ' WARN  Unsupported engine'; echo ERR_PNPM_FETCH_404; false"}, "The registry lacks"),
        ({"build": "false", "test": "true"}, "The build is red before any change"),
    ],
)
def test_causes_are_told_apart(job, commands, cause):
    job.configure(CALC | TESTED, commands=commands)
    assert cause in job.clone.gitbeat("doctor", code=1)


def test_a_few_tests_that_lack_a_service_are_counted_and_named(job):
    refused = "\n    def test_db(self):\n        raise OSError('Connection refused')\n"
    job.configure(CALC | {TESTS: CALC[TESTS] + refused}, commands=UNITTEST)
    said = job.clone.gitbeat("doctor", code=1)
    assert (
        "Some tests need a service that is not running: 1 failed and 2 passed. See `tests/test_calc.py"
        in said
    )
    assert "the gate excuses the same failures" in said


def test_a_failed_setup_or_config_skips_what_needs_it(clone):
    clone.write({CONFIG: "commands: {setup: exit 4, test: 'true'}\n"})
    said = clone.gitbeat("doctor", code=1)
    assert checks(said, "FAILED") == ["setup"] and "test" in checks(said, "skipped")
    clone.write({CONFIG: "aproval: never\n"})
    said = clone.gitbeat("doctor", code=1)
    assert checks(said, "FAILED") == ["config"] and "push" in checks(said, "ok")


def test_a_token_is_tried_on_github_and_leaves_nothing(origin, clone):
    leave_orphan(on_github=True)
    said = clone.gitbeat("doctor")
    assert "Issues: write, Pull requests: write, Commit statuses: write, Checks: read" in said
    assert any(ref.startswith("refs/gitbeat/doctor/") for push in origin.hub.pushes for ref in push)
    assert origin.repo.git("for-each-ref", "refs/gitbeat/doctor/") == ""
    assert (origin.repo.issues, origin.repo.commit_statuses) == ({}, {})
    assert origin.events("job")[-1].closed_by == "doctor_sweep"


def test_a_tokens_missing_permissions_are_named(origin, clone, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", origin.hub.token_for(BOT, without={"contents", "statuses", "checks"}))
    said = clone.gitbeat("doctor", code=1)
    assert checks(said, "FAILED") == ["permissions", "push"]
    assert (
        "lacks Commit statuses: write" in said
        and "Without Checks: read" in said
        and "Contents: write" in said
    )


def test_an_app_is_checked_by_its_installation(origin, clone, monkeypatch):
    granted = {name: each.level for name, each in PERMISSIONS.items()} | {"issues": "read"}
    app = origin.hub.apps.create("gitbeat", granted)
    monkeypatch.setenv("GITBEAT_APP_ID", str(app.id))
    monkeypatch.setenv("GITBEAT_APP_KEY", app.pem)
    said = clone.gitbeat("doctor", code=1)
    assert checks(said, "FAILED") == ["github"] and "not installed on acme/shop" in said
    app.install("acme/shop")
    said = clone.gitbeat("doctor", code=1)
    assert checks(said, "FAILED") == ["permissions"] and "lacks Issues: write" in said


def test_it_names_what_an_upgrade_left_stale(clone):
    clone.gitbeat("init", "--actions", "--source", "acme/gitbeat@v1")
    assert not {"schemas", "workflow"} & {*checks(clone.gitbeat("doctor"), "note")}

    clone.write({".gitbeat/schemas/plan.schema.json": "{}", CONFIG: "gate_pulls: true\n"})
    said = clone.gitbeat("doctor")

    assert ".gitbeat/schemas/plan.schema.json" in said
    assert "lacks triggers: pull_request: synchronize" in said


def test_an_agents_program_is_looked_for_and_not_started(clone, monkeypatch, tmp_path):
    monkeypatch.setenv("GITBEAT_PLANNER", f"command:touch {tmp_path}/started")
    monkeypatch.setenv("GITBEAT_EXECUTOR", "command:no-such-agent --print")
    said = clone.gitbeat("doctor", code=1)
    assert checks(said, "FAILED") == ["executor"]
    assert "`no-such-agent` is not found" in said
    assert not (tmp_path / "started").exists()
