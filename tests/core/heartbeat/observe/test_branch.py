"""What people do to the work branch and its base. The models' replies are scripted."""

import subprocess

import pytest
import yaml

from gitbeat.core.log import events as ev
from tests.support.clone import Clone
from tests.support.github import Installed, from_bot, notices, status
from tests.support.project import (
    CONFIG,
    EXECUTOR,
    FILES,
    PLANNER,
    package,
    plan,
    plans,
    report,
    rules,
    second,
    writes,
)

BRANCH = "gitbeat/issue-1"
PLAN_FILE = ".gitbeat/plans/issue-1/wps.yaml"
HELLO = "echo hello > greeting.txt"


def test_a_persons_push_is_a_fact_gated_and_kept(github, models):
    issue, _ = github.finished(models)
    pushed = github.repo.commit(
        "maintainer", BRANCH, {"README.md": "theirs\n", "farewell.txt": "BROKEN\n"}, "Mine"
    )
    models.script(EXECUTOR, *writes("farewell.txt", "mended"))
    github.deliver()
    assert f"the branch is at {pushed[:7]}, with 1 commit by maintainer" in status(issue)
    assert f"the push to {pushed[:7]} failed the gate at `test`" in status(issue)
    assert github.repo.git("rev-parse", f"{BRANCH}^") == pushed


def test_a_push_during_an_attempt_is_kept_and_the_attempt_gated_on_top(github, models):
    def meanwhile(call):
        github.repo.commit("maintainer", BRANCH, {"README.md": "theirs\n"}, "Mine")
        return writes()[0]

    models.script(PLANNER, plans(package(), second()))
    models.script(EXECUTOR, meanwhile, writes()[1], *writes("farewell.txt", "bye"))
    assert github.wake(github.issue("/beat run")).phase == "done"
    assert github.repo.git("log", "--format=%s", f"main..{BRANCH}").splitlines() == [
        "Say bye",
        "Say hello",
        "Mine",
        "Plan: Fix the spelling",
    ]


def test_a_pushed_secret_stops_until_it_is_corrected(github, models):
    issue, pull = github.finished(models)
    github.repo.commit("maintainer", BRANCH, {"key.txt": "AKIA" + "Q7XN4R2MZ9LW5TB3"}, "Oops")
    assert github.wake(issue).phase == "escalated"
    assert "`key.txt:1`" in from_bot(pull, "escalated")[0]
    github.repo.commit("maintainer", BRANCH, {"key.txt": None}, "Remove it")
    assert github.wake(issue).phase == "done"


def test_an_edited_plan_becomes_the_plan_and_still_waits(github, models):
    models.script(PLANNER, plans(package(), second()))
    issue = github.issue(author="reporter")
    github.say(issue, "/beat run")
    github.repo.commit("maintainer", BRANCH, {PLAN_FILE: "work_pakages: []"}, "A typo")
    github.deliver()
    assert "nearest known key is `work_packages`" in from_bot(issue, "escalated")[0]
    edited = github.repo.commit(
        "maintainer", BRANCH, {PLAN_FILE: yaml.safe_dump(plan(package(word="hi")))}, "Edit"
    )
    github.deliver()
    assert github.state().phase == "awaiting_approval"
    assert [(each.context, each.state) for each in github.repo.statuses(edited)] == [
        ("gitbeat/plans", "failure")
    ]

    models.script(EXECUTOR, *writes(word="hi"))
    state = github.say(issue, "/beat approve")
    assert (state.phase, list(state.tasks)) == ("done", ["WP01"])
    assert "says hi" in github.repo.read(BRANCH, PLAN_FILE.replace("wps.yaml", "tasks/WP01.md"))


def test_a_base_that_changes_pending_files_is_merged_and_any_other_move_is_left_alone(github, models):
    models.script(PLANNER, plans(package(), second()))
    issue = github.issue("/beat plan")
    before = github.wake(issue).seq
    github.repo.commit("maintainer", "main", {"README.md": "other\n"}, "Unrelated")
    assert github.wake(issue).seq == before
    moved = github.repo.commit("maintainer", "main", {"farewell.txt": "NEWER text\n"}, "Related")
    models.script(EXECUTOR, *writes(), *writes("farewell.txt", "bye"))
    github.say(issue, "/beat approve")
    assert f"{moved[:7]} merged in as" in status(issue)
    assert "NEWER text" in models.calls[-1].text


def test_sync_merges_the_base_in_and_a_merge_that_breaks_the_suite_is_repaired(github, models):
    issue, pull = github.finished(models)
    github.say(pull, "/beat sync")
    assert "already holds the base's" in status(issue)
    github.repo.commit("maintainer", "main", {"tests/run.sh": "! grep -x hello greeting.txt\n"}, "Forbid it")
    models.script(EXECUTOR, *writes(word="hello there"))
    models.script(PLANNER, rules(True))  # The repair changes a line that this side added.
    state = github.say(pull, "/beat sync")
    assert (state.phase, github.repo.git("rev-parse", f"{BRANCH}^2")) == ("done", github.repo.head("main"))


def test_markers_that_break_setup_are_settled_once_however_often_that_is_asked(github, models):
    github.configure(CONFIG.replace("commands:", "commands:\n  setup: \"! grep '^<<<' greeting.txt\""))
    _, pull = github.finished(models)
    github.repo.commit("maintainer", "main", {"greeting.txt": "howdy\n", "b.txt": ""}, "Conflict")

    def settle(call):
        pull.comment("maintainer", "/beat sync")
        return writes(word="hello\nhowdy")[0]

    models.script(EXECUTOR, settle, report())
    state = github.wake(pull)
    assert (state.phase, list(state.tasks)) == ("done", ["WP01", "FIX01"])
    assert state.tasks["FIX01"].debrief.change_surface == ["greeting.txt"]


def test_a_resolution_that_leaves_markers_lands_nothing_and_a_persons_merge_ends_the_stop(
    github, models, monkeypatch
):
    issue, _ = github.finished(models)
    monkeypatch.setenv("GITBEAT_EXECUTOR", "command:true")
    monkeypatch.setenv("GITBEAT_PLANNER", "command:true")
    head = github.repo.head(BRANCH)
    base = github.repo.commit("maintainer", "main", {"greeting.txt": "howdy\n"}, "Conflict")
    assert github.wake(issue).phase == "escalated"
    assert github.repo.head(BRANCH) == head
    merge = github.repo.git("commit-tree", f"{head}^{{tree}}", "-p", head, "-p", base, "-m", "Merge by hand")
    github.repo.git("update-ref", f"refs/heads/{BRANCH}", merge)
    assert github.wake(issue).phase == "done"


def test_a_rewound_branch_pauses_and_resume_redoes_what_it_lost(github, models):
    issue, pull = github.finished(models, package(), second())
    kept = github.repo.git("rev-parse", f"{BRANCH}^")
    github.repo.git("update-ref", f"refs/heads/{BRANCH}", kept)
    assert github.wake(issue).phase == "paused"
    assert (notices(pull), github.repo.head(BRANCH)) == (["rewound"], kept)
    models.script(EXECUTOR, *writes("farewell.txt", "bye"))
    assert github.say(pull, "/beat resume").phase == "done"


def test_a_deleted_branch_pauses(github, models):
    models.script(PLANNER, plans(package(), second()))
    issue = github.issue("/beat plan")
    github.deliver()
    github.repo.delete_branch("maintainer", BRANCH)
    github.deliver()
    assert "A person deleted the branch." in from_bot(issue, "rewound")[0]
    models.script(EXECUTOR, *writes(), *writes("farewell.txt", "bye"))
    assert github.say(issue, "/beat resume\n/beat approve").phase == "done"


def test_an_autorun_plan_gets_one_tracking_issue(github, models):
    models.script(EXECUTOR, *writes())
    files = {
        f".gitbeat/plans/{name}/wps.yaml": yaml.safe_dump(plan() | {"autorun": name == "spelling"})
        for name in ("spelling", "later")
    }
    github.hub.fail("POST", "/issues$", 502, after=True)
    github.repo.commit("maintainer", "main", files, "Plans")
    with pytest.raises(Exception, match="502"):
        github.deliver()
    github.sweep()
    github.deliver()
    assert [issue.title for issue in github.repo.issues.values()] == ["Fix the spelling"] * 2
    assert (github.state("spelling").phase, github.repo.pulls[0].head) == ("done", "gitbeat/spelling")


def test_the_plans_status_is_set_only_on_pushes_that_touch_them(github):
    github.configure(
        "derived: [{sources: [greeting.txt], outputs: [copy.txt], run: cp greeting.txt copy.txt}]\n"
    )
    changes = [{"README.md": "x"}, {"greeting.txt": "new"}, {"copy.txt": "new"}]
    commits = [github.repo.commit("maintainer", "topic", files, "Change") for files in changes[:1]]
    for files in changes[1:]:
        github.deliver()
        commits.append(github.repo.commit("maintainer", "topic", files, "Change"))
    github.deliver(lambda new: new * 2)
    assert [[each.state for each in github.repo.statuses(commit)] for commit in commits] == [
        [],
        ["failure"],
        ["success"],
    ]


@pytest.mark.parametrize("name", ["feat/機能追加", "#12-bugfix", "feat(x)-y"])
def test_any_base_that_git_accepts(github, models, name):
    github.repo.commit("maintainer", name, {"README.md": "topic"}, "Topic", start="main")
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    github.wake(github.issue(f"/beat run --base {name}"))
    assert github.repo.pulls[0].base == name


def test_the_default_branch_is_looked_up(hub, models, tmp_path):
    assert Installed(hub, tmp_path, default_branch="trunk").finished(models)[1].base == "trunk"


def test_a_branch_named_gitbeat_is_named_as_the_clash(github, models):
    github.repo.commit("maintainer", "gitbeat", {"README.md": "x"}, "In the way", start="main")
    issue = github.issue("/beat plan")
    github.wake(issue)
    assert "The branch `gitbeat` already exists" in from_bot(issue)[0]
    assert "`branch: beat/{item}`" in from_bot(issue)[0]
    github.configure(CONFIG + "branch: beat/{item}\n")
    models.script(PLANNER, plans())
    assert github.say(issue, "/beat plan").branch.name == "beat/issue-1"


def test_a_plan_that_owns_a_workflow_is_said_before_an_executor_is_paid(github, models):
    models.script(PLANNER, *[plans(package(owned_files=[".github/workflows/ci.yml"]))] * 3)
    issue = github.issue("/beat run")
    github.wake(issue)
    assert "which is protected. A person must make that change." in from_bot(issue, "escalated")[0]
    assert not any(isinstance(event, ev.PacketGenerated) for event in github.events())


@pytest.mark.parametrize("depth", [["--depth=1"], []])
def test_a_clone_of_depth_one_whose_base_moves(tmp_path, monkeypatch, depth):
    origin = Clone(tmp_path / "origin", FILES)
    origin.commit({"README.md": "second"})
    subprocess.run(["git", "clone", "--quiet", *depth, origin.path.as_uri(), tmp_path / "mine"], check=True)
    mine = Clone(tmp_path / "mine", None)
    monkeypatch.chdir(mine.path)
    monkeypatch.setenv("GITBEAT_EXECUTOR", f"command:{HELLO}")
    mine.gitbeat("run", "--plan", mine.write_plan(plan()))
    origin.commit({"README.md": "third"})
    mine.git("pull", "--quiet")
    mine.gitbeat("sync", "job")
    assert mine.git("show", "gitbeat/job:README.md") == "third"
    assert mine.git("rev-parse", "--is-shallow-repository") == str(bool(depth)).lower()


def test_a_local_branch_that_was_merged_and_deleted_closes_its_item(job):
    job.executor(HELLO)
    job.run(package())
    job.clone.git("merge", "--quiet", "gitbeat/job")
    job.clone.git("branch", "--delete", "gitbeat/job")
    assert "job: Merged" in job.clone.gitbeat("run", "--item", "job")
