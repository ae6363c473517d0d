"""What happens when two things that people do cross. The models' replies are scripted."""

import pytest

from gitbeat.bot.demo.models.script import block
from gitbeat.core.errors import GitbeatError
from gitbeat.core.heartbeat.commands.handler import Command
from gitbeat.core.heartbeat.wakes.items import wake_thread
from tests.support.github import from_bot
from tests.support.project import EXECUTOR, PLANNER, approves_all, package, plans, writes

BRANCH = "gitbeat/issue-1"
KEY = "AKIA" + "Q7XN4R2MZ9LW5TB3"


def test_a_waiver_of_a_persons_push_covers_no_executor(github, models, monkeypatch):
    _, pull = github.finished(models)
    pushed = github.repo.commit("maintainer", BRANCH, {"key.txt": KEY}, "A fixture")
    github.wake(pull)
    assert github.say(pull, "/beat waive secrets a fixture").phase == "done"
    monkeypatch.setenv("GITBEAT_EXECUTOR", f"command:echo {KEY[:-1]}X >> greeting.txt")
    monkeypatch.setenv("GITBEAT_PLANNER", "command:true")
    assert github.say(pull, "/beat fix tidy").escalation.check == "secrets"
    assert github.repo.head(BRANCH) == pushed


def test_a_cancelled_sibling_does_not_hide_a_failed_job(github, models):
    issue, _ = github.finished(models)
    failed, sibling = (github.repo.start_ci(github.repo.head(BRANCH), name) for name in ("one", "two"))
    sibling.finish("cancelled")
    failed.finish("failure")
    github.wake(issue)
    assert failed.attempts == 2


def test_a_pull_request_whose_description_was_replaced_is_still_its_issues(github, models):
    _, pull = github.finished(models)
    pull.edit("maintainer", "My own words.")
    models.script(EXECUTOR, *writes("NOTES.md", "noted"))
    models.script(PLANNER, approves_all)
    state = github.say(pull, "/beat fix add NOTES.md, e.g. for self.name, as the readme says")
    assert (state.item, state.phase, pull.body) == ("issue-1", "done", "My own words.")
    assert state.tasks["FIX01"].package.create_intent == ["NOTES.md"]
    assert "README.md" in state.tasks["FIX01"].package.owned_files


def test_a_retargeted_pull_request_follows_its_new_base(github, models):
    _, pull = github.finished(models)
    moved = github.repo.commit("maintainer", "release", {"README.md": "release"}, "Release", start="main")
    pull.base = "release"
    pull.touch()
    assert github.say(pull, "/beat sync").branch.base == "release"
    assert github.repo.git("rev-parse", f"{BRANCH}^2") == moved


def test_two_runners_that_see_one_ci_failure_repair_it_once(github, models, monkeypatch, tmp_path):
    issue, _ = github.finished(models)
    github.repo.set_status(github.repo.head(BRANCH), "outside-ci", "failure", "It broke.")
    models.script(EXECUTOR, *writes(word="mended"))
    models.script(PLANNER, approves_all)

    def the_other_gets_there_first(method, path, when):
        if path.endswith("check-runs"):
            github.hub.on_request = None
            github.wake(issue)

    github.hub.on_request = the_other_gets_there_first
    assert list(github.wake(issue).tasks) == ["WP01", "FIX01"]


def test_the_description_follows_a_branch_that_is_reset_to_where_it_began(github, models):
    _, pull = github.finished(models)
    first = github.repo.head(BRANCH)
    models.script(EXECUTOR, *writes(word="hi"))
    models.script(PLANNER, approves_all)
    github.say(pull, "/beat fix shorter")
    github.repo.git("update-ref", f"refs/heads/{BRANCH}", first)
    github.say(pull, "/beat resume")
    assert "FIX01" not in pull.body
    assert f"Commit {first[:7]} passed" in pull.body


def test_a_persons_push_ends_a_stuck_ci_repair(github, models, monkeypatch):
    issue, _ = github.finished(models)
    for role in ("PLANNER", "EXECUTOR"):
        monkeypatch.setenv(f"GITBEAT_{role}", "command:true")
    github.repo.set_status(github.repo.head(BRANCH), "outside-ci", "failure", "It broke.")
    assert github.wake(issue).phase == "escalated"
    github.repo.commit("maintainer", BRANCH, {"README.md": "mended"}, "Mend it")
    state = github.wake(issue)
    assert (state.phase, state.accounting.ops) == ("done", {})


def test_a_run_in_the_comment_that_stopped_the_item_is_not_dropped_silently(github, models):
    issue, _ = github.finished(models)
    github.say(issue, "/beat stop\n/beat run again")
    assert "a comment of its own" in from_bot(issue, "acknowledged")[0]


def test_every_reply_reaches_the_planner(github, models):
    models.script(PLANNER, block("QUESTION", {"question": "Which word?"}), plans())
    issue = github.issue("/beat plan")
    github.wake(issue)
    issue.comment("maintainer", "Let me think.")
    github.say(issue, "Use FRENCH.")
    assert "FRENCH" in models.calls[-1].text
    assert github.say(issue, "Thanks.").phase == "awaiting_approval"


def test_the_terminal_does_not_work_on_a_closed_issue(github):
    issue = github.issue()
    issue.close("maintainer")
    with pytest.raises(GitbeatError, match="Reopen it"):
        wake_thread(github.runner(), issue.number, Command("run", "maintainer"))


def test_ask_moves_nothing_and_an_edit_to_a_committed_package_is_refused(job, models):
    job.executor("echo hello > greeting.txt")
    job.run(package())
    assert "WP01 is committed" in job.run(package(word="hi"), code=1)
    head = job.clone.git("rev-parse", "gitbeat/job")
    job.clone.commit({"greeting.txt": "a conflict\n"})
    models.script(PLANNER, block("ANSWER", {"answer": "Because."}))
    job.clone.gitbeat("ask", "job", "Why?")
    assert job.clone.git("rev-parse", "gitbeat/job") == head
