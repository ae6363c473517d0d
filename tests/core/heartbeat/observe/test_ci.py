"""The table of docs/ci.md, row by row. The models' replies are scripted."""

import re
from pathlib import Path

import pytest

from gitbeat.bot.cli.status_text import status_text
from gitbeat.bot.github.workflows import started_by_a_pull
from gitbeat.core.heartbeat.forge import CiCheck
from gitbeat.core.heartbeat.observe.unmendable import by_its_log, by_its_name
from gitbeat.core.log.summary import summary
from tests.standins.github.workflows import ACTIONS_BOT
from tests.support.github import BOT, Installed, status
from tests.support.openapi import check_traffic
from tests.support.project import CONFIG, EXECUTOR, FILES, PLANNER, approves_all, plans, writes

BRANCH = "gitbeat/issue-1"
TESTS, DOCS = ".github/workflows/tests.yml", ".github/workflows/docs.yml"
PROJECT = FILES | {
    ".gitbeat/config.yaml": CONFIG + "ignored_checks: [Codecov/*]\n",
    TESTS: "name: tests\non: pull_request\n",
    DOCS: "name: docs\non: {pull_request: {paths: ['docs/**']}}\n",
    ".github/workflows/gitbeat.yml": "name: the bot\non: pull_request\n",
}
PAGE = (Path(__file__).parents[4] / "docs/ci.md").read_text(encoding="utf-8")
TABLE = re.findall(r"(?m)^\| (.+) \| (Done|CI .+) \| (.+) \| (nothing|a repair) \|$", PAGE)


class Scene:
    """A finished item whose pull request is about to open. The job is run once, and its refs are copied."""

    first = None

    def __init__(self, hub, root, models, lasting=None):
        self.github, self.models = Installed(hub, root, PROJECT), models
        self.repo, self.issue = self.github.repo, self.github.issue("/beat run")
        if Scene.first:
            self.repo.git(
                "fetch", str(Scene.first), "+refs/heads/*:refs/heads/*", "refs/gitbeat/*:refs/gitbeat/*"
            )
        else:
            models.script(PLANNER, plans())
            models.script(EXECUTOR, *writes())
            self.look()
            Scene.first = lasting / "finished.git"
            self.repo.git("clone", "--mirror", ".", str(Scene.first))
        self.head, self.calls = self.repo.head(BRANCH), len(models.calls)

    def opens(self, by=BOT):
        """Returns the run of the workflow `tests`."""
        if not self.repo.pulls:
            self.repo.open_pull(by, "Fix the spelling", None, BRANCH, "main")
        return next((run for run in self.repo.runs if run.name == "tests"), None)

    def look(self):
        return self.github.wake(self.issue)

    def sets(self, context, state, description=None, on=None):
        self.repo.set_status(on or self.head, context, state, description, "https://ci.example.invalid/1 (a)")

    def fails_twice(self, log="FAILED test_greeting"):
        run = self.opens()
        run.finish("failure", log)
        self.look()
        run.finish("failure", log)


def play(situation, scene):
    repo, opens, sets = scene.repo, scene.opens, scene.sets
    if situation.startswith("One check passed"):
        sets("outside-ci", "success")
    if "CLA status" in situation:
        sets("license/cla", "pending", "Contributor License Agreement is not signed yet.")
    if "DCO" in situation:
        repo.add_check(scene.head, "DCO", "action_required", "DCO")
    if "ignored" in situation:
        sets("codecov/patch", "failure")
    match situation:
        case "The repository has no CI" | "A service that checked the base is silent":
            repo.disabled_workflows = {TESTS, DOCS}
            if "service" in situation:
                sets("outside-ci", "success", on="main")
                # It is asked about each new head.
                repo.commit("maintainer", BRANCH, {TESTS: None, DOCS: None}, "Move to another service")
            opens()
        case "One check passed, and the workflows wait for approval":
            opens(by=ACTIONS_BOT)
        case "A job waits for its environment's reviewers":
            opens().start()
            opens().wait_for_reviewers()
        case "One check passed, and the workflows are queued":
            opens()
        case "One check passed, and a workflow has no run":
            repo.runs.remove(opens())
        case "The only workflow's filters leave the change out":
            repo.disabled_workflows = {TESTS}
            opens()
        case _ if "starts on a push" in situation:
            repo.disabled_workflows = {DOCS}
            repo.commit(
                "maintainer", BRANCH, {TESTS: "name: tests\non: {push: {branches: ['**']}}\n"}, "On push"
            )
            opens()
        case "Every job was skipped":
            opens().finish("skipped")
        case "A run was cancelled":
            opens().finish("cancelled")
        case "The bot may not read workflow runs":
            opens().finish("success")
            scene.github.hub.fail("GET", "/actions/", 403, times=9)
        case "A job fails while its run goes on":
            opens().start()
            opens().other_job_ends("lint", "failure")
        case "A job fails once":
            opens().finish("failure")
        case "A job fails once, and then passes":
            opens().finish("failure")
            scene.look()
            opens().finish("success")
        case _ if situation.startswith("A job fails twice"):
            scene.fails_twice()
        case "A deployment's job fails twice for want of permission":
            scene.fails_twice("##[error]HttpError: Resource not accessible by integration")
        case "A `continue-on-error` job fails":
            opens().finish("failure", continue_on_error=True)
        case "A workflow file is invalid":
            opens().finish("startup_failure")
        case "CI fails on a person's push":
            opens()
            repo.commit("maintainer", BRANCH, {"README.md": "theirs\n"}, "Mine")
            next(run for run in reversed(repo.runs) if run.name == "tests").finish("failure")
        case "A conflict keeps the workflows from starting":
            repo.commit("maintainer", "main", {"greeting.txt": "mended\n"}, "Conflict")
            assert opens() is None
        case "Another service's status fails" | "A check fails on the base too":
            opens().finish("success")
            for commit in (scene.head, *["main"] * ("base" in situation)):
                sets("outside-ci", "failure", on=commit)
        case "A deployment's status fails for want of permission":
            opens().finish("success")
            sets("Vercel", "failure", "Authorization required to deploy.")
        case (
            "Every check passed"
            | "A CLA status stays pending"
            | "DCO fails"
            | "A check in `ignored_checks` fails"
        ):
            opens().finish("success")
        case _:
            pytest.fail("docs/ci.md has a row that nothing plays")


def test_the_table_is_read_whole():
    assert len(TABLE) == PAGE.partition("| Situation |")[2].partition("\n\n")[0].count("\n") - 1 > 0


@pytest.fixture
def scene(hub, tmp_path, tmp_path_factory, models, no_pauses):
    if not Scene.first:
        with type(hub)(tmp_path / "first") as other, pytest.MonkeyPatch.context() as patch:
            patch.setenv("GITHUB_API_URL", other.api_url)
            patch.setenv("GITHUB_SERVER_URL", other.url)
            patch.setenv("GITHUB_TOKEN", other.token_for(BOT, bot=True))
            patch.setenv("GITBEAT_HOME", str(tmp_path / "first" / "home"))
            Scene(other, tmp_path / "first", models, tmp_path_factory.mktemp("scene"))
    return Scene(hub, tmp_path, models)


@pytest.mark.parametrize(("situation", "headline", "also", "paid"), TABLE, ids=[row[0] for row in TABLE])
def test_what_is_said_and_paid_for(scene, models, situation, headline, also, paid):
    play(situation, scene)
    if paid == "a repair":
        models.always(PLANNER, approves_all)
        models.script(EXECUTOR, *writes(word="hello\nmended"))
    state = scene.look()

    said = status(scene.issue)
    if paid == "a repair":
        assert (list(state.done - {"WP01"}), state.ci.state) == (["FIX01"], "running")
        if headline == "CI failed":  # as it stood during the repair
            said = next(
                body for body in [*scene.issue.comments[0].earlier, said] if "Working on FIX01" in body
            )
            assert not re.search("license/cla|DCO|codecov", state.tasks["FIX01"].package.prompt.context)
    else:
        assert (len(models.calls), list(state.tasks)) == (scene.calls, ["WP01"])
        assert status_text(state).startswith(f"issue-1: {headline}")
        assert also in status_text(state)
        # A second look finds nothing new, unless a rerun has begun.
        assert (scene.look().seq == state.seq) == (also != "What failed in CI is being run again")
    assert re.search(rf"\n### \S+ {headline}", said), said
    assert also in said
    assert ("✅" in said, summary(state)["ci"] in ("passed", "absent")) == (headline == "Done",) * 2
    assert ("CI passed" in said) == (also == "CI passed")
    assert ("may be flaky" in said) == ("and then passes" in situation)


def test_a_sweep_follows_a_run_from_its_approval_to_its_end(scene):
    run = scene.opens(by=ACTIONS_BOT)
    states = []
    for step in (lambda: None, run.start, lambda: run.finish("success")):
        step()
        scene.github.sweep()
        states.append(scene.github.state().ci.state)
    assert states == ["waiting", "running", "passed"]


def test_a_later_failure_is_repaired_beside_one_that_the_base_shares(scene, models):
    run = scene.opens()
    run.finish("success")
    for commit in (scene.head, "main"):
        scene.sets("flaky-service", "failure", on=commit)
    assert scene.look().branch.ci_response.outcome == "base_red"
    scene.sets("outside-ci", "failure")
    models.always(PLANNER, approves_all)
    models.script(EXECUTOR, *writes(word="hello\nmended"))
    assert "CI failed at `outside-ci`." in scene.look().tasks["FIX01"].package.prompt.context


def test_a_conflict_that_only_github_sees_is_merged_away_for_nothing(scene):
    scene.repo.runs.remove(scene.opens())
    moved = scene.repo.commit("maintainer", "main", {"README.md": "later\n"}, "Move on")
    scene.repo.pulls[0].conflict_found_at = scene.head
    assert (scene.look().ci.state, scene.repo.head(f"{BRANCH}^2")) == ("running", moved)


def test_on_a_persons_pull_request_a_conflict_is_said_and_left_to_them(hub, tmp_path, models):
    github = Installed(hub, tmp_path, PROJECT)
    github.repo.commit("maintainer", "theirs", {"greeting.txt": "hi\n"}, "Mine", start="main")
    github.repo.commit("maintainer", "main", {"greeting.txt": "howdy\n"}, "Conflict")
    pull = github.repo.open_pull("maintainer", "Mine", None, "theirs", "main")
    models.always(PLANNER, approves_all)
    models.script(EXECUTOR, *writes(word="hi there"))
    pull.conflict_found_at = head = github.say(pull, "/beat fix say more").branch.head
    assert github.wake(pull).branch.head == head
    assert "CI has not started" in status(pull)
    assert "`/beat sync` merges that in" in status(pull)


@pytest.mark.downloads
def test_held_runs_and_other_apps_checks_fit_githubs_published_schemas(scene):
    scene.repo.add_check(scene.head, "DCO", "action_required", "DCO")
    run = scene.opens(by=ACTIONS_BOT)
    scene.look()
    run.start()
    run.wait_for_reviewers()
    scene.look()
    scene.repo.runs.remove(run)
    scene.look()
    check_traffic(scene.github.hub)


@pytest.mark.parametrize(
    ("name", "title", "mendable"),
    [
        *((name, "", False) for name in ("EasyCLA", "cla/google", "CLAssistant / cla_check", "dco-check")),
        *((name, "", False) for name in ("Validate PR title", "commitlint", "Require label", "WIP")),
        ("Vercel: shop", "Git author must have access to the project", False),
        *((name, "", True) for name in ("clang-tidy", "test (classic)", "declarations", "swipe tests")),
        ("ci/circleci: test", "test_permission failed", True),
        ("netlify/shop/deploy-preview", "Deploy Preview failed.", True),
    ],
)
def test_names_that_code_cannot_mend(name, title, mendable):
    assert (not by_its_name(CiCheck("1", name, "failed", title))) == mendable


def test_a_failing_test_is_repaired_whatever_else_was_denied():
    denied = "##[error]Resource not accessible by integration\n"
    assert by_its_log(denied)
    assert not by_its_log(f"##[error]Process completed with exit code 1.\n{denied}")
    assert not by_its_log("AssertionError: Resource not accessible by integration\n")


@pytest.mark.parametrize(
    ("text", "certain"),
    [
        ("on: [push, pull_request]", [True]),
        ("\ufeffon:\r\n  pull_request:\r\n    branches: [main]\r\n", [True]),
        ("on: {pull_request: {branches: ['**', '!main']}}", []),
        ("on: {pull_request: {branches-ignore: [ma*]}}", []),
        ("on: {pull_request: {types: [closed]}}", []),
        ("on: {pull_request: {paths-ignore: [docs]}}", [False]),
        ("on: push", [False]),
        ("on: {push: {tags: ['v*']}}", []),
        *((text, []) for text in ("on: schedule", "", "- a list", "on: [", "on")),
    ],
)
def test_which_workflows_a_pull_request_starts(text, certain):
    assert [each.certain for each in started_by_a_pull({TESTS: text.encode()}, "main")] == certain
