"""`gitbeat init --actions`."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from gitbeat.bot.starter.workflow import SWEEP_PATH, WORKFLOW_PATH

ROOT = Path(__file__).parents[3]
COMMIT = "0123456789" * 4
INIT = ("init", "--actions", "--source", "acme/gitbeat@v1")


def written(clone):
    return yaml.load((clone.path / WORKFLOW_PATH).read_text(), yaml.BaseLoader)


def installed_from(monkeypatch, origin):
    found = SimpleNamespace(read_text=lambda _: origin and json.dumps(origin))
    monkeypatch.setattr("gitbeat.bot.starter.source.metadata", SimpleNamespace(distribution=lambda _: found))


def from_git(url):
    return {"url": url, "vcs_info": {"vcs": "git", "commit_id": COMMIT, "requested_revision": "main"}}


def test_it_writes_the_workflow_and_prints_what_remains(clone):
    said = clone.gitbeat(*INIT)

    flow = written(clone)
    assert [step["uses"] for step in flow["jobs"]["gitbeat"]["steps"]] == ["acme/gitbeat@v1"]
    assert flow["concurrency"] == {"group": "gitbeat-${{ github.run_id }}", "cancel-in-progress": "false"}
    assert "workflow_run" not in flow["on"]
    for step in ("ANTHROPIC_API_KEY", "create and approve pull requests", "GITBEAT_TOKEN", "Pin", "No CI"):
        assert step in said


def test_it_follows_the_repositorys_ci_and_branch_names(clone):
    clone.write(
        {
            ".gitbeat/config.yaml": "branch: bot/{item}\n",
            ".github/workflows/a.yml": "name: 'C++: tests'\non: push\n",
            ".github/workflows/b.yaml": "on:\n  pull_request:\n",
            ".github/workflows/nightly.yml": "name: nightly\non: [schedule]\n",
            ".github/workflows/broken.yml": "on: [",
        }
    )

    clone.gitbeat(*INIT)

    flow = written(clone)
    assert flow["on"]["workflow_run"]["workflows"] == [".github/workflows/b.yaml", r"C\+\+: tests"]
    assert "'refs/heads/bot/'" in flow["jobs"]["gitbeat"]["if"]


def test_it_overwrites_nothing(clone):
    clone.write({WORKFLOW_PATH: "mine\n"})

    assert "Your workflow is unchanged" in clone.gitbeat(*INIT)
    assert written(clone) == "mine"


@pytest.mark.parametrize(
    "url", ["https://github.com/acme/gitbeat", "ssh://git@github.com/acme/gitbeat.git"], ids=["https", "ssh"]
)
def test_the_source_is_the_commit_that_was_installed(clone, monkeypatch, url):
    installed_from(monkeypatch, from_git(url))

    assert "Pin" not in clone.gitbeat("init", "--actions")
    assert written(clone)["jobs"]["gitbeat"]["steps"][0]["uses"] == f"acme/gitbeat@{COMMIT}"


@pytest.mark.parametrize(
    "origin",
    [
        None,
        {"url": "file:///acme/gitbeat", "dir_info": {"editable": True}},
        {"url": "https://github.com/acme/gitbeat/archive/main.zip", "archive_info": {}},
        from_git("file:///acme/gitbeat"),
        from_git("https://git.example.invalid/acme/gitbeat.git"),
    ],
)
def test_no_address_is_invented(clone, monkeypatch, origin):
    installed_from(monkeypatch, origin)

    assert "--source OWNER/REPO@REF" in clone.gitbeat("init", "--actions", code=2)
    assert clone.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "source", ["", "acme/gitbeat", "gitbeat@v1", "acme/gitbeat@v1\nrun: x", "acme/..@v1"]
)
def test_a_malformed_source_is_refused(clone, source):
    assert "OWNER/REPO@REF" in clone.gitbeat("init", "--actions", "--source", source, code=2)


@pytest.mark.parametrize("source", ["OWNER/REPO@REF", "acme/gitbeat@REF", f"acme/gitbeat@{COMMIT[:7]}"])
def test_a_source_that_github_would_refuse_is_refused(clone, source):
    assert "git rev-parse HEAD" in clone.gitbeat("init", "--actions", "--source", source, code=2)


@pytest.mark.parametrize(
    ("setup", "lines"),
    [
        ("uv sync", ["pipx install uv"]),
        ("poetry install && pnpm install", ["pipx install poetry", "npm install --global pnpm"]),
        ("yarn install", ["corepack enable"]),
        ("pip install uv && .tools/uv sync", []),
    ],
)
def test_it_installs_what_the_runner_lacks(clone, setup, lines):
    clone.commit({".gitbeat/config.yaml": f"commands:\n  setup: {setup}\n"})

    clone.gitbeat(*INIT)

    assert [step["run"] for step in written(clone)["jobs"]["gitbeat"]["steps"][:-1]] == lines


def test_source_needs_actions(clone):
    assert "Add --actions" in clone.gitbeat("init", "--source", "acme/gitbeat@v1", code=2)


def test_only_the_sweep_has_a_schedule_for_github_to_disable(clone):
    clone.gitbeat(*INIT)

    sweep = yaml.load((clone.path / SWEEP_PATH).read_text(), yaml.BaseLoader)
    called, job = written(clone), sweep["jobs"]["gitbeat"]
    assert "schedule" in sweep["on"] and "schedule" not in called["on"]
    assert {"workflow_call", "merge_group"} <= called["on"].keys()
    assert (job["uses"], job["permissions"]) == (
        f"./{WORKFLOW_PATH}",
        called["jobs"]["gitbeat"]["permissions"],
    )


def test_pushing_a_copy_of_this_repository_starts_nothing():
    for path in ROOT.glob(".github/workflows/*"):
        assert yaml.load(path.read_text(), yaml.BaseLoader)["on"].keys() <= {
            "pull_request",
            "workflow_dispatch",
        }
