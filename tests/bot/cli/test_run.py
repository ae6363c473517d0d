"""The terminal, in a clone with no GitHub. The models' replies are scripted."""

import json
import signal
import subprocess
import sys

import pytest

from gitbeat.bot.demo.models.script import block
from gitbeat.bot.locator import ItemLocator
from tests.support.clone import Clone
from tests.support.github import status, until
from tests.support.project import EXECUTOR, FILES, PLANNER, package, plan, plans, second, writes

SAYS_HELLO = "command:echo hello > greeting.txt"


def test_a_run_leaves_a_branch_and_the_checkout_as_it_was(clone, models):
    hook = clone.path / ".git/hooks/pre-commit"
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    clone.write({"README.md": "staged\n"})
    clone.git("add", "README.md")
    clone.write({"greeting.txt": "unstaged\n", "notes.txt": "untracked\n"})
    before = (clone.path / ".git/index").read_bytes(), clone.git("rev-parse", "HEAD")
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())

    output = clone.gitbeat("run", "Fix the greeting")

    assert ((clone.path / ".git/index").read_bytes(), clone.git("rev-parse", "HEAD")) == before
    assert clone.git("status", "--porcelain") == "M  README.md\n M greeting.txt\n?? notes.txt"
    assert "does not see your uncommitted changes" in output
    head = clone.git("rev-parse", "gitbeat/fix-the-greeting")
    assert f"WP01 committed as {head[:7]}" in output
    assert clone.git("diff", "--name-only", "main", head) == "greeting.txt"
    state = clone.status("fix-the-greeting")
    assert state["tasks"] == [{"id": "WP01", "status": "done", "attempts": 1, "commit": head}]
    assert (state["phase"], state["next_action"], state["pull_request"]) == ("done", None, None)
    assert state["plan_base_commit"] == before[1]


@pytest.mark.fast
def test_question_reply_approve(clone, models):
    models.script(PLANNER, block("QUESTION", {"question": "Which \x1b]0;title\x07word?"}), plans())
    models.script(EXECUTOR, *writes())
    asked = clone.gitbeat("plan", "Fix it", "--name", "job", code=3)
    assert 'gitbeat reply job "your answer"' in asked
    # Not a colour, since click itself strips those from captured output.
    assert "Which ]0;titleword?" in asked
    assert "gitbeat approve job" in clone.gitbeat("reply", "job", "hello", code=3)
    clone.gitbeat("run", "--item", "job", code=3)
    clone.gitbeat("approve", "job")
    assert "operator (maintainer): hello" in clone.gitbeat("transcript", "job", "--role", "planner")
    assert "greeting.txt says hello." in clone.gitbeat("transcript", "job", "--role", "executor")
    assert "maintainer approved plan" in clone.gitbeat("log", "job")
    assert "job  Done" in clone.gitbeat("status")


def test_step_goes_on_where_a_run_was_interrupted(clone, tmp_path, monkeypatch):
    started = tmp_path / "started"
    monkeypatch.setenv("GITBEAT_EXECUTOR", f"command:touch {started}; sleep 600")
    command = [sys.executable, "-m", "gitbeat.bot.cli", "run", "--plan", clone.write_plan(plan())]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as running:
        until(started.exists)
        running.send_signal(signal.SIGTERM)
        assert running.stderr.read().endswith("`gitbeat status job` says how to go on.\n")
    assert clone.events()[-1]["type"] == "released"
    monkeypatch.setenv("GITBEAT_EXECUTOR", SAYS_HELLO)
    taken = []
    while action := clone.status()["next_action"]:
        taken.append(action)
        clone.gitbeat("step", "job")
    assert taken == ["implement_task", "verify", "commit", "review", "verify_release"]


def test_stop_from_a_second_terminal(clone, tmp_path, monkeypatch):
    started, proceed = tmp_path / "started", tmp_path / "proceed"
    agent = f"touch {started}; until test -e {proceed}; do sleep 0.05; done; echo hello > greeting.txt"
    monkeypatch.setenv("GITBEAT_EXECUTOR", f"command:{agent}")
    command = [sys.executable, "-m", "gitbeat.bot.cli", "run", "--plan", clone.write_plan(plan())]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as running:
        until(started.exists)
        assert "Another runner is working on it" in clone.gitbeat("stop", "job")
        proceed.touch()
    assert running.returncode == 1
    assert clone.status()["phase"] == "closed"
    assert not clone.has_branch()
    assert len(clone.events(type="implemented")) == 1


def test_a_command_agent_gets_its_prompt_and_a_cleared_environment(clone, monkeypatch):
    monkeypatch.setenv("PLANTED_SECRET", "planted-value")
    monkeypatch.setenv("AGENT_SETTING", "named-value")
    monkeypatch.setenv("GITBEAT_AGENT_ENV", "AGENT_SETTING")
    body = json.dumps(plan(package(owned_files=["greeting.txt", "seen"], create_intent=["seen"])))
    planner = f'echo "<<<PLAN:V1:NONCE=$GITBEAT_NONCE>>>"; echo \'{body}\'; echo "<<<END_PLAN:NONCE=$GITBEAT_NONCE>>>"'
    monkeypatch.setenv("GITBEAT_PLANNER", f"command:cat; echo junk > README.md; {planner}")
    monkeypatch.setenv("GITBEAT_EXECUTOR", f"{SAYS_HELLO}; (cat; env) > seen; echo finished")
    assert "Cost: unknown" in clone.gitbeat("run", "Fix it", "--name", "job")
    seen = clone.git("show", "gitbeat/job:seen")
    assert all(
        text in seen for text in ("says hello", "GITBEAT_ROLE=executor", "GITBEAT_TASK=WP01", "named-value")
    )
    assert "planted-value" not in seen
    assert clone.events(type="implemented")[0]["report"]["summary"] == "finished"


def test_a_failing_agent_with_no_diff_spends_no_attempt(clone, monkeypatch):
    monkeypatch.setenv("GITBEAT_EXECUTOR", "command:echo usage limit reached; exit 1")
    assert "usage limit reached" in clone.gitbeat("run", "--plan", clone.write_plan(plan()), code=3)
    monkeypatch.setenv("GITBEAT_EXECUTOR", f"{SAYS_HELLO}; exit 1")
    clone.gitbeat("run", "--item", "job")
    assert clone.status()["tasks"][0]["attempts"] == 1


def test_a_spent_budget_stops_paid_work_only(clone, models):
    models.script(PLANNER, plans(package(), second()))
    output = clone.gitbeat("run", "Fix it", "--name", "job", "--budget", "0.0001", code=3)
    assert "--budget USD" in output
    assert clone.events(type="packet_generated")
    models.script(EXECUTOR, *writes(), *writes("farewell.txt", "bye"))
    clone.gitbeat("run", "--item", "job", "--budget", "2")


@pytest.mark.parametrize("options", [["--object-format=sha256"], ["--initial-branch=trunk"]])
def test_other_kinds_of_clone(tmp_path, monkeypatch, options):
    clone = Clone(tmp_path / "a clone é", FILES, *options)
    monkeypatch.chdir(clone.path / "tests")
    monkeypatch.setenv("GITBEAT_EXECUTOR", f"{SAYS_HELLO}; git diff --quiet || echo differs")
    clone.gitbeat("run", "--plan", "../" + clone.write_plan(plan()))
    assert clone.events(type="implemented")[0]["report"]["summary"] == "differs"


def test_run_issue_opens_the_pull_request(github, models, tmp_path, monkeypatch):
    subprocess.run(
        ["git", "clone", "--quiet", f"{github.hub.url}/acme/shop.git", tmp_path / "mine"], check=True
    )
    clone = Clone(tmp_path / "mine", None)
    monkeypatch.chdir(clone.path)
    issue = github.issue("The REPORT itself", author="reporter")
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    clone.gitbeat("run", "--issue", issue.number, code=3)
    clone.gitbeat("approve", "issue-1")
    assert "untrusted (reporter): Spelling" in models.calls[0].text
    assert clone.status("issue-1")["pull_request"] == 2
    assert "Done" in status(issue)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["rnu"], 2, "Did you mean 'run'?"),
        (["run"], 2, "Say what to do"),
        (["run", "x", "--name", "a b"], 2, "cannot name a work item"),
        (["run", "x", "--name", "../up"], 2, "cannot name a work item"),
        (["run", "x", "--name", "issue-3"], 2, "belong to GitHub"),
        (["run", "x", "--base", "nope"], 1, "no branch `nope`"),
        (["run", "x", "--base=--upload-pack=x y"], 1, "no branch"),
        (["run", "x", "--budget", "lots"], 2, "not an amount"),
        (["run", "--plan", "nowhere"], 2, "There is no nowhere/wps.yaml"),
        (["run", "--issue", "3"], 2, "Set GITBEAT_REPOS"),
        (["run", "x"], 1, "set ANTHROPIC_API_KEY"),
        (["approve", "nope"], 2, "no work item nope"),
        (["status", "nope"], 2, "no work item nope"),
    ],
)
def test_bad_input_names_its_fix(clone, arguments, code, message):
    assert message in clone.gitbeat(*arguments, code=code)


@pytest.mark.parametrize("arguments", [["--help"], ["status"], ["status", "job"]])
def test_looking_imports_no_sdk(clone, models, arguments):
    models.script(PLANNER, plans())
    clone.gitbeat("plan", "Spelling", "--name", "job", code=3)
    command = [sys.executable, "-X", "importtime", "-m", "gitbeat.bot.cli", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "click" in imported
    assert not imported & {"anthropic", "openai", "github", "dbos", "flask"}
    assert "jinja2" not in imported or arguments == ["status"]  # a list also asks whether there is a GitHub


def test_an_items_name_is_not_taken_for_a_new_request(clone, models):
    models.script(PLANNER, plans(), plans(), plans())
    clone.gitbeat("plan", "Fix it", code=3)
    assert "gitbeat plan --item fix-it" in clone.gitbeat("plan", "fix-it", code=2)
    assert len(models.calls) == 1
    clone.gitbeat("plan", "tidy", code=3)
    assert "tidy-2" in clone.gitbeat("plan", "tidy", code=3)


def test_an_empty_budget_is_refused_with_the_fix(clone):
    assert "--budget 7.50" in clone.gitbeat("run", "Fix it", "--budget", "", code=2)


@pytest.mark.parametrize(
    ("url", "repo"),
    [
        ("git@github.com:o/r.git", "o/r"),
        ("ssh://git@ssh.github.com:443/o/r", "o/r"),
        ("https://notgithub.com/o/r.git", None),
    ],
)
def test_only_githubs_own_host_names_a_repository(clone, monkeypatch, url, repo):
    clone.git("config", "remote.origin.url", url)
    monkeypatch.chdir(clone.path)
    assert ItemLocator().repo == repo
