"""The workflows under act, actionlint and zizmor. GitHub is the stand-in, and the models are scripted."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
import yaml

from gitbeat.bot.starter.workflow import WORKFLOW_PATH
from gitbeat.core.heartbeat.commands.parse import split
from tests.bot.github_actions.runs import latest
from tests.support.downloads import conda_programs, locked_wheels, succeed
from tests.support.job import CALC, REWRITTEN, UNITTEST
from tests.support.project import EXECUTOR, PLANNER, plans, writes

pytestmark = pytest.mark.downloads

ROOT = Path(__file__).parents[3]
PINS = ("act=0.2.87", "actionlint=1.7.12", "zizmor=1.23.1")
SOURCE = f"acme/gitbeat@{'0123456789' * 4}"
CI = """\
name: tests
on: push
permissions: {}
jobs:
  tests:
    runs-on: ubuntu-latest
    steps:
      - run: make
"""


@pytest.fixture(scope="module")
def tools():
    return conda_programs(*PINS)


@pytest.fixture
def project(clone):
    """With the generated workflow, and the manual's small ones."""
    [gate] = re.findall(r"(?s)```yaml\n(name: gate\n.*?)```", (ROOT / "docs/actions.md").read_text())
    gate = gate.replace("OWNER/REPO@REF", SOURCE)
    plans = gate.replace("command: gate", "command: check\n          sandbox: none")
    files = {".github/workflows/gate.yml": gate, ".github/workflows/plans.yml": plans}
    clone.commit({".github/workflows/tests.yml": CI, **files})
    clone.gitbeat("init", "--actions", "--source", SOURCE)
    return clone


@pytest.fixture
def act(tools, tmp_path):
    def run(event, payload, *options, workflow=WORKFLOW_PATH, token="none"):
        (tmp_path / "event.json").write_text(json.dumps(payload))
        return succeed(
            *(tools / "act", event, "--eventpath", tmp_path / "event.json", "--workflows", workflow),
            *("--platform", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-"),
            *("--platform", "ubuntu-24.04=-self-hosted"),
            # The cache server would listen beyond loopback.
            *("--no-cache-server", "--action-offline-mode", "--action-cache-path", tmp_path / "act"),
            *("--secret", f"GITHUB_TOKEN={token}", "--env", "GITHUB_REPOSITORY=acme/shop", *options),
            env={**os.environ, "ACT_DISABLE_VERSION_CHECK": "1", **locked_wheels()},
        )

    return run


@pytest.fixture
def action(tmp_path):
    """The options that give act this action's files in place of a download."""
    folder = tmp_path / "action"
    for name in ("core", "bot", "hooks"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("action.yml", "pyproject.toml", "requirements.lock", "README.md"):
        shutil.copy(ROOT / name, folder)
    return "--local-repository", f"{SOURCE}={folder}"


def test_every_workflow_is_clean_under_actionlint_and_zizmor(tools, project):
    project.commit(
        {"pyproject.toml": "[project]\n", "uv.lock": "", "package.json": "{}", "pnpm-lock.yaml": ""}
    )
    (project.path / WORKFLOW_PATH).unlink()
    project.gitbeat("init", "--actions", "--source", SOURCE)

    for root in (project.path, ROOT):
        files = [*root.glob(".github/workflows/*.yml")]
        assert succeed(tools / "actionlint", *files, cwd=root) == ""
        audit = succeed(
            tools / "zizmor", "--offline", "--strict-collection", *files, *root.glob("action.yml")
        )
        assert "No findings" in audit


@pytest.mark.long
def test_the_generated_workflow_turns_a_comment_into_a_pull_request(act, action, project, github, models):
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    github.issue().comment("maintainer", "/beat run")
    with (project.path / WORKFLOW_PATH).open("a") as file:
        file.write('      - run: echo "opened ${{ steps.gitbeat.outputs.pull-request }}"\n')

    log = act(
        *("issue_comment", latest(github, "issue_comment"), *action),
        *("--env", f"GITHUB_API_URL={github.hub.api_url}", "--env", f"GITHUB_SERVER_URL={github.hub.url}"),
        *("--secret", f"ANTHROPIC_API_KEY={models.key}", "--var", "GITBEAT_SANDBOX=none"),
        token=os.environ["GITHUB_TOKEN"],
    )

    assert "| opened 2" in log
    assert "Set up the sandbox" not in log
    assert (github.state().phase, github.state().accounting.claim, len(github.repo.pulls)) == (
        "done",
        None,
        1,
    )


@pytest.mark.long
def test_the_small_workflow_checks_plans(act, action, project):
    log = act("pull_request", {}, *action, workflow=".github/workflows/plans.yml")

    assert "no problems" in log


@pytest.mark.long
def test_the_small_workflow_gates_a_pull_request(act, action, project, job):
    workflow = ".github/workflows/gate.yml"
    with (project.path / workflow).open("a") as file:
        file.write("          sandbox: none\n          strict: ${{ vars.STRICT }}\n        id: gate\n")
        file.write("        continue-on-error: true\n")
        file.write('      - run: echo "${{ steps.gate.outcome }}, ${{ steps.gate.outputs.proof }}"\n')
    job.configure(CALC, commands=UNITTEST)
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    project.git("switch", "--quiet", "--create", "topic")
    event = {
        "repository": {"default_branch": "main"},
        "pull_request": {"head": {"sha": project.commit(REWRITTEN)}, "base": {"ref": "main"}},
    }

    def log(strict):
        return act("pull_request", event, *action, "--var", f"STRICT={strict}", workflow=workflow)

    finding = " file=tests/test_calc.py,line=8,title=expectation_changed::`test_neg`"
    lenient, strict = log("false"), log("true")

    assert f"::warning{finding}" in lenient
    assert "| success, proved" in lenient
    assert f"::error{finding}" in strict
    assert "| failure, proved" in strict


def test_only_what_concerns_the_bot_starts_a_job(act, project):
    flow = yaml.load((project.path / WORKFLOW_PATH).read_text(), yaml.BaseLoader)
    job = {"if": flow["jobs"]["gitbeat"]["if"], "runs-on": "ubuntu-latest", "steps": [{"run": "echo begun"}]}
    project.write({"probe.yml": yaml.safe_dump({"on": [*flow["on"], "schedule"], "jobs": {"gitbeat": job}})})

    def starts(event, **payload):
        repository = {"full_name": "acme/shop", "default_branch": "main"}
        return "| begun" in act(event, {"repository": repository, **payload}, workflow="probe.yml")

    def pull(branch="gitbeat/issue-1", repo="acme/shop"):
        return {"number": 2, "head": {"ref": branch, "repo": {"full_name": repo}}}

    def comment_starts(body):
        return starts("issue_comment", action="created", comment={"body": body}, issue={"body": "/beat run"})

    commands = ["/beat run", "/BEAT", "Yes.\r\n\r\n/beat approve", " /beat ask why", "Hm\n   /beat stop"]
    ordinary = ["Thanks!", "see src/beat.py", "try `/beat run`", "> /beat run", "    /beat run"]
    for body in (*commands, *ordinary):
        assert comment_starts(body) == bool(split(body).commands) == (body in commands), body
    assert not comment_starts("<!-- gitbeat issue-1 status -->\n/beat run")

    for body, eyes, sender, wanted in [
        ("keep the old name", 1, "User", True),
        ("@GitBeat why?", 0, "User", True),
        ("keep the old name", 0, "User", False),
        ("@gitbeat why?", 1, "Bot", False),
    ]:
        said = {"comment": {"body": body}, "sender": {"type": sender}}
        issue = {"state": "open", "reactions": {"eyes": eyes}}
        assert starts("issue_comment", action="created", issue=issue, **said) == wanted, said

    assert starts("schedule")
    assert starts("merge_group", action="checks_requested")
    assert starts("issues", action="opened", issue={"body": "Broken.\n/beat run"})
    assert not starts("issues", action="opened", issue={"body": None})
    assert starts("issues", action="labeled", label={"name": "GitBeat"})
    assert not starts("issues", action="labeled", label={"name": "bug"}, issue={"body": "/beat run"})
    assert starts("pull_request", action="closed", pull_request=pull())
    assert not starts("pull_request", action="closed", pull_request=pull(repo="stranger/shop"))
    assert starts("pull_request_review", action="submitted", pull_request=pull())
    assert not starts("pull_request_review", action="submitted", pull_request=pull("mine"))
    for branch, wanted in (("main", True), ("gitbeat/issue-1", True), ("mine", False)):
        assert starts("push", ref=f"refs/heads/{branch}") == wanted, branch
    for repo, wanted in (("acme/shop", True), ("stranger/shop", False)):
        run = {"head_branch": "gitbeat/issue-1", "head_repository": {"full_name": repo}}
        assert starts("workflow_run", action="completed", workflow_run=run) == wanted, repo
