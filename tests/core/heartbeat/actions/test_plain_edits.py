"""A package's `update`. The planner's replies are scripted."""

from gitbeat.bot.demo.models.script import block, use
from gitbeat.core.config import Config
from gitbeat.core.plan.model import Plan
from gitbeat.core.plan.validate import structure
from tests.support.github import from_bot
from tests.support.project import CONFIG, EXECUTOR, PLANNER, package, plan, plans, report

UPDATE = "echo 2.0 > uv.lock; echo litter > greeting.txt"
BUMP = package(file="uv.lock", word="2.0", update=UPDATE)


def locked(github):
    files = {"uv.lock": "1.0\n", ".gitbeat/config.yaml": CONFIG.replace("risky", "never")}
    github.repo.commit("maintainer", "main", files, "Lock")
    return github.issue("/beat run")


def test_a_bump_waits_whatever_the_config_says_and_keeps_only_the_lock_file(github, models):
    issue = locked(github)
    models.script(PLANNER, plans(BUMP))
    assert github.wake(issue).phase == "awaiting_approval"
    assert f"lock files: `{UPDATE}`" in from_bot(issue, "approval_requested")[0]

    assert github.say(issue, "/beat approve").all_clear

    assert github.repo.git("diff", "--name-only", "main", "gitbeat/issue-1") == "uv.lock"


def test_an_amendment_that_brings_one_waits_too(github, models):
    issue = locked(github)
    models.script(PLANNER, plans(package(file="uv.lock", word="2.0")), block("PLAN", plan(BUMP)))
    models.script(EXECUTOR, use("run", command="true"), report("No network.", status="blocked"))
    assert github.wake(issue).phase == "awaiting_approval"
    assert github.say(issue, "/beat approve").all_clear


def test_it_needs_a_lock_file():
    [(_, objection)] = structure(Plan.model_validate(plan(package(update="true"))))
    assert "owns no lock file" in objection


def test_a_template_of_an_env_file_is_not_protected():
    templates = [".env.example", ".env.production.example", ".env.dist", "app/.env.sample.local"]
    secrets = [".env", ".env.production", ".env.distant", "app/.env.local"]
    assert Config().protected_among(templates + secrets) == secrets
