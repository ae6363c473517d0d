"""`gitbeat action`, with the GitHub stand-in and scripted models."""

import json
import signal
import subprocess
import threading
from datetime import UTC, datetime, timedelta

import pytest
from markdown_it import MarkdownIt

from gitbeat.bot.demo.models.script import block
from gitbeat.bot.github_actions import console, job
from gitbeat.core.log import events as ev
from gitbeat.core.log.journal import Journal
from gitbeat.core.log.shapes import Holder
from tests.bot.github_actions.runs import latest, run_for
from tests.standins.github.workflows import ACTIONS_BOT
from tests.standins.models.faults import fail
from tests.support.clone import Clone
from tests.support.github import BOT, notices, until
from tests.support.project import EXECUTOR, PLANNER, package, plans, second, writes


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(job, "POLL_SECONDS", 0.05)
    monkeypatch.setenv("GITBEAT_SANDBOX", "none")


def approved_under_a_claim(github, models):
    """The approval has not been heard yet, and an Actions run that is in progress holds the item."""
    models.script(PLANNER, plans())
    issue = github.issue("/beat plan")
    github.wake(issue)
    other, runner = run_for(github, "schedule").on_github, github.runner()
    holder = Holder(machine="another", pid=1, disk="another", actions_run=other.id)
    claim = ev.Claimed(token="theirs", holder=holder, expires=datetime.now(UTC) + timedelta(minutes=10))
    journal = Journal(runner.store, "issue-1", runner.redact, durable=True, heard=lambda _: None)
    journal.follow(github.repo.head(journal.ref))
    journal.publish("claim", [claim])
    issue.comment("maintainer", "/beat approve")
    return other


@pytest.mark.fast
def test_an_issue_becomes_a_pull_request_with_outputs_and_a_summary(github, models):
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    github.issue("/beat run")
    payload = latest(github, "issues")
    elsewhere = {**payload, "repository": {"full_name": "acme/another"}}

    run = run_for(github, "issues", elsewhere).go()

    outputs, state = run.outputs, github.state()
    assert [item["item"] for item in json.loads(outputs.pop("items"))] == ["issue-1"]
    assert outputs == {"item": "issue-1", "phase": "done", "branch": "gitbeat/issue-1", "pull-request": "2"}
    assert "Done: pull request #2" in run.summary
    assert "::warning" not in run.log
    assert state.tasks["WP01"].commit[:7] in run.summary
    claims = [event for event in github.events() if isinstance(event, ev.Claimed)]
    assert {claim.holder.actions_run for claim in claims} == {run.on_github.id}
    assert not state.accounting.claim


@pytest.mark.parametrize(
    ("event", "reply"),
    [("schedule", "In French."), ("issue_comment", "In French."), ("issue_comment", "/beat run In French.")],
)
def test_a_question_is_a_green_job_and_any_reply_answers_it(github, models, event, reply):
    models.script(PLANNER, block("QUESTION", {"question": "Which language?"}), plans())
    models.script(EXECUTOR, *writes())
    issue = github.issue("/beat run")
    asked = run_for(github, "issues").go()
    assert asked.outputs["phase"] == "awaiting_answer"
    assert "`/beat run your answer`" in asked.summary

    issue.comment("maintainer", reply)

    assert run_for(github, event).go().outputs["phase"] == "done"
    assert "In French." in models.calls_to(PLANNER)[-1].text


def test_one_threads_failure_does_not_drop_the_others(github, models):
    models.script(PLANNER, plans())
    github.issue("/beat plan")
    github.issue("/beat plan")
    github.hub.fail("GET", "/issues/1$", 403)

    run = run_for(github, "workflow_dispatch").go(code=1)

    assert (run.outputs["item"], run.outputs["phase"]) == ("issue-2", "awaiting_approval")
    assert "::error::#1: GitHub refused" in run.log
    assert "Issues: read" in run.summary


def test_a_job_that_may_not_comment_is_red(github):
    issue = github.issue("/beat help")
    token = github.hub.token_for(BOT, bot=True, without=["issues"])

    run = run_for(github, "issues").go(code=1, GITHUB_TOKEN=token)

    assert not issue.comments
    assert run.log.count("::error::#1: GitHub refused to comment") == 1
    assert "Issues: write" in run.summary


def test_work_with_no_test_command_is_warned_of(github, models):
    github.configure("approval: risky\n")
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    github.issue("/beat run")

    run = run_for(github, "issues").go()

    assert "::warning::issue-1: No test suite was run" in run.log
    assert "`gitbeat init`" in run.summary


def test_the_sweep_hears_a_review_on_the_latest_forks_pull_requests(github, monkeypatch):
    monkeypatch.setattr("gitbeat.core.heartbeat.wakes.sweep.FIRST_SWEEP_PULLS", 1)
    pulls = [github.repo.open_fork_pull(who, "A fork", "Hi.", {"a.txt": who}) for who in ("one", "two")]
    pulls[1].review("maintainer", "commented", "/beat help")
    later = datetime.now(UTC) + timedelta(seconds=5)
    monkeypatch.setattr("gitbeat.bot.demo.github.state.now", lambda: later)
    pulls[0].review("maintainer", "commented", "/beat help")

    run_for(github, "schedule").go()

    assert [notices(pull) for pull in pulls] == [["acknowledged"], []]


def test_a_job_stays_for_a_rerun_that_will_send_no_event(github, models, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", github.hub.token_for(ACTIONS_BOT, bot=True))
    monkeypatch.setattr("gitbeat.bot.github_actions.job.POLL_SECONDS", 0)
    _, pull = github.finished(models)
    tests = github.repo.start_ci(github.repo.head(pull.head))
    tests.finish("failure", "FAILED")
    looks = []

    def pass_after_a_while(method, path, when):
        if tests.status == "queued" and path.endswith("/actions/runs") and when == "after":
            looks.append(path)
            if len(looks) == 3:
                tests.finish("success")

    github.hub.on_request = pass_after_a_while
    [event] = (each.payload for each in github.hub.deliveries if each.event == "workflow_run")

    run_for(github, "workflow_run", event).go()

    assert github.state().all_clear
    assert sum(each.event == "workflow_run" for each in github.hub.deliveries) == 1


def test_a_finished_runs_claim_is_taken_over_at_once(github, models):
    approved_under_a_claim(github, models).finish("cancelled")
    models.script(EXECUTOR, *writes())

    run = run_for(github, "issue_comment").go()

    assert run.outputs["phase"] == "done"
    assert "Waiting" not in run.log


def test_a_rerun_takes_over_from_its_own_earlier_attempt(github, models):
    other = approved_under_a_claim(github, models)
    models.script(EXECUTOR, *writes())

    run = run_for(github, "issue_comment").go(GITHUB_RUN_ID=str(other.id), GITHUB_RUN_ATTEMPT="2")

    assert run.outputs["phase"] == "done"


def test_a_live_claim_is_waited_out(github, models, monkeypatch):
    other, log = approved_under_a_claim(github, models), console.log
    models.script(EXECUTOR, *writes())

    def finish_once_it_waits(text):
        log(text)
        if "Waiting for it" in text:
            assert not models.calls_to(EXECUTOR)
            other.finish("failure")

    monkeypatch.setattr(console, "log", finish_once_it_waits)

    assert run_for(github, "issue_comment").go().outputs["phase"] == "done"


def test_the_wait_is_bounded_and_a_run_that_cannot_be_read_counts_as_live(github, models, monkeypatch):
    approved_under_a_claim(github, models).finish("failure")
    github.hub.fail("GET", "/actions/runs/", 403, times=1000)
    monkeypatch.setattr(job, "WAIT_SECONDS", 0.01)

    run = run_for(github, "issue_comment").go()

    assert "Another runner is working on #1" in run.summary
    assert "Actions: read" in run.log
    assert github.state().accounting.claim.token == "theirs"


def test_comments_during_a_run_cancel_nothing_and_no_command_is_dropped(github, models, monkeypatch):
    working, go_on = threading.Event(), threading.Event()
    edit, report = writes()
    models.script(PLANNER, plans(), *(block("ANSWER", {"answer": text}) for text in ("First.", "Second.")))
    models.script(EXECUTOR, lambda _: (working.set(), go_on.wait(120), edit)[-1], report)
    monkeypatch.setattr(job, "WAIT_SECONDS", 0)
    issue = github.issue("/beat run")
    first = run_for(github, "issues")

    with first.start() as process:
        try:
            until(working.is_set)
            for text in ("Thanks!", "/beat ask Why?", "/beat ask How?"):
                issue.comment("maintainer", text)
                assert "Another runner" in run_for(github, "issue_comment").go().summary
        finally:
            go_on.set()

    assert (process.returncode, first.outputs["phase"]) == (0, "done")
    assert notices(issue).count("answered") == 2
    assert len(github.repo.pulls) == 1


@pytest.mark.parametrize("signals", [(signal.SIGINT, signal.SIGTERM), (signal.SIGTERM,)])
def test_a_cancelled_job_releases_its_claim(github, models, tmp_path, signals):
    models.script(PLANNER, plans())
    github.issue("/beat run")
    run, started = run_for(github, "issues"), tmp_path / "started"
    run.env["GITBEAT_EXECUTOR"] = f"command:touch '{started}'; sleep 100"

    with run.start() as process:
        until(lambda: started.exists() or process.poll() is not None)
        assert github.state().accounting.claim
        for number in signals:
            process.send_signal(number)

    assert process.returncode == 1
    assert github.state().planning.plan
    assert not github.state().accounting.claim
    assert not github.state().escalation
    assert "was cancelled" in run.summary


def test_a_models_text_is_no_workflow_command_output_or_markup(github, models):
    text = "odd\n::set-output name=phase::done\r::error::x ##[error]y %0A\nphase=done\n```\n<img src=x>"
    models.script(PLANNER, plans(package(title="Say ##[error]it"), title="Fix ##[error]it"))
    models.script(EXECUTOR, fail(400, text))
    github.issue("/beat run")

    run = run_for(github, "issues").go()

    assert "odd" in run.log
    assert "##[" not in run.log
    [command] = [line for line in run.log.splitlines() if not line.startswith("| ")]
    assert command.startswith("::warning::issue-1: ")
    assert list(run.outputs) == ["item", "phase", "branch", "pull-request", "items"]
    assert run.outputs["phase"] == "escalated"
    assert "<img" not in MarkdownIt("commonmark").render(run.summary)


def test_every_line_of_the_log_is_defused(capsys):
    console.log("a\n  ::error::b\r::error::c\u2028::error::d #\x1b#[error]e")
    console.annotate("error", "100%0A\n::error::f")

    assert capsys.readouterr().out.splitlines() == [
        "| a",
        "|   ::error::b::error::c",
        "| ::error::d ## [error]e",
        "::error::100%250A%0A::error::f",
    ]


def test_an_event_that_concerns_nothing_asks_github_nothing(github):
    run = run_for(github, "watch", {"action": "started"}).go()

    assert (run.outputs["item"], run.outputs["items"], github.hub.traffic) == ("", "[]", [])


@pytest.mark.parametrize(
    ("env", "code", "fix"),
    [
        ({"GITHUB_REPOSITORY": None}, 2, "gitbeat init --actions"),
        ({"GITHUB_REPOSITORY": "../shop", "GITHUB_EVENT_NAME": "schedule"}, 2, "owner/name"),
        ({"GITHUB_EVENT_PATH": "missing.json"}, 2, "Set GITHUB_EVENT_PATH"),
        ({"GITHUB_EVENT_PATH": __file__}, 2, "Set GITHUB_EVENT_PATH"),
        ({"GITHUB_TOKEN": None}, 1, "Set GITHUB_TOKEN"),
    ],
)
def test_a_bad_environment_names_its_fix(github, env, code, fix):
    assert fix in run_for(github, "issues", {}).go(code, **env).log


def test_the_server_begins_an_actions_run_continues_and_a_terminal_finishes(
    github, models, tmp_path, monkeypatch
):
    models.script(PLANNER, plans(package(), second()))
    models.script(EXECUTOR, *writes(), *writes("farewell.txt", "bye"))
    with github.serve():
        issue = github.issue("/beat plan")
        until(lambda: "approval_requested" in notices(issue))
        github.at_rest("awaiting_approval")

    def cloned(name, *options):
        subprocess.run(
            ["git", "clone", "-q", *options, github.repo.path.as_uri(), tmp_path / name], check=True
        )
        return Clone(tmp_path / name, files=None)

    issue.comment("maintainer", "/beat approve\n/beat next")
    shallow, run = cloned("shallow", "--depth=1"), run_for(github, "issue_comment")
    monkeypatch.chdir(shallow.path)
    assert run.go().outputs["phase"] == "paused"
    assert github.state().done == {"WP01"}
    assert shallow.git("status", "--porcelain", "--ignored") == ""

    laptop = cloned("laptop")
    monkeypatch.chdir(laptop.path)
    monkeypatch.setenv("GITBEAT_HOME", str(tmp_path / "laptop-home"))
    monkeypatch.setenv("GITBEAT_REPOS", github.repo.full_name)
    laptop.gitbeat("resume", "issue-1")

    assert (github.state().phase, github.state().done, len(github.repo.pulls)) == (
        "done",
        {"WP01", "WP02"},
        1,
    )
    assert len({event.holder.disk for event in github.events() if isinstance(event, ev.Claimed)}) == 3
