"""`plan_base_commit`, and the plans that the bot commits. The models' replies are scripted."""

import pytest

from gitbeat.core.plan.base import plan_base_commit
from gitbeat.core.plan.model import Plan
from gitbeat.core.workspace.checkout import Checkout
from tests.support.project import CONFIG, EXECUTOR, PLANNER, package, plan, plans, second, writes

FOLDER = ".gitbeat/plans/job"


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Plan\n\nPlan-Base: job {first}", "first"),
        ("Squashed\n\n* Plan\n\n    Plan-Base: job {first}\n\nmore words", "first"),
        ("Squashed\n\nPlan-Base: job {parent}\nPlan-Base: job {first}", "parent"),
        ("Plan", "parent"),
        ("Plan\n\nPlan-Base: job-2 {first}", "parent"),
        ("Plan\n\nPlan-Base: job " + "f" * 40, "parent"),
    ],
)
def test_the_trailer_or_else_the_parent(clone, message, expected):
    commits = {"first": clone.git("rev-parse", "HEAD"), "parent": clone.commit({"README.md": "later"})}
    clone.write_plan(plan())
    clone.commit({}, message.format(**commits))
    source = clone.path / FOLDER / "wps.yaml"
    head = clone.commit({source: "# only a comment\n" + source.read_text()})
    found = plan_base_commit(Checkout.around(clone.path), head, "job", Plan.model_validate(plan()).hash())
    assert found == commits[expected]


def test_a_run_takes_its_base_from_the_trailer(clone, monkeypatch):
    first = clone.git("rev-parse", "HEAD")
    clone.commit({"README.md": "later"})
    clone.write_plan(plan())
    clone.commit({}, f"Plan\n\nPlan-Base: job {first}")
    monkeypatch.setenv("GITBEAT_EXECUTOR", "command:echo hello > greeting.txt")
    clone.gitbeat("run", "--plan", FOLDER)
    assert clone.status()["plan_base_commit"] == first
    assert clone.git("rev-parse", "gitbeat/job~") == clone.git("rev-parse", "main")


def test_a_plan_of_several_packages_is_the_first_commit_and_follows_its_revisions(clone, models):
    base = clone.git("rev-parse", "HEAD")
    models.script(PLANNER, plans(package(), second()), plans())
    clone.gitbeat("plan", "Fix it", "--name", "job", code=3)
    assert clone.git("log", "-1", "--format=%(trailers)", "gitbeat/job").strip() == f"Plan-Base: job {base}"
    assert clone.git("show", f"gitbeat/job:{FOLDER}/wps.yaml").startswith("# yaml-language-server: $schema=")
    clone.gitbeat("plan", "Only the greeting", "--item", "job", code=3)
    models.script(EXECUTOR, *writes(word="hullo"), *writes())
    clone.gitbeat("approve", "job")
    clone.git("checkout", "--quiet", "gitbeat/job")
    clone.gitbeat("check")
    assert clone.gitbeat("hash", FOLDER).strip() == clone.status()["plan_hash"]
    shown = clone.gitbeat("show", "job", "WP01")
    assert "greeting.txt says hello." in shown
    assert "attempt 1 failed the gate" in shown
    assert "failed" not in (clone.path / FOLDER / "tasks/WP01.md").read_text()


@pytest.mark.parametrize(
    ("config", "packages"),
    [
        (CONFIG, [package()]),
        ("keep_plans: false", [package(), second()]),
        ("commands: {lint: test ! -e .gitbeat/plans}", [package(), second()]),
    ],
)
def test_other_plans_stay_in_the_log(clone, models, config, packages):
    clone.commit({".gitbeat/config.yaml": config + "\n"})
    models.script(PLANNER, plans(*packages))
    clone.gitbeat("plan", "Fix it", "--name", "job", code=3)
    assert not clone.has_branch()


def test_a_plan_that_cannot_run_is_refused_before_anything_is_written(clone):
    folder = clone.write_plan(plan(package(owned_files=["greting.txt", ".github/workflows/ci.yml"])))
    output = clone.gitbeat("run", "--plan", folder, code=1)
    assert "wps.yaml:6: WP01 owns `greting.txt`, which does not exist. Did you mean `greeting.txt`?" in output
    assert "wps.yaml:7: WP01 owns `.github/workflows/ci.yml`, which is protected." in output
    assert clone.git("for-each-ref", "refs/gitbeat") == ""
