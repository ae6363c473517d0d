"""The real server, from a signed delivery to the pull request. The models' replies are scripted."""

import threading
from urllib.parse import urlsplit

import pytest

from gitbeat.bot.demo.models.script import block, use
from tests.support.github import from_bot, notices, status, until
from tests.support.openapi import check_traffic
from tests.support.project import EXECUTOR, PLANNER, package, plans, second, writes


def converse(github, models):
    repo = github.repo
    with github.serve():
        issue = github.issue("The greeting and the farewell are misspelt.", author="reporter")

        models.script(
            PLANNER, use("read", path="greeting.txt"), block("QUESTION", {"question": "Hello, or hi?"})
        )
        command = issue.comment("maintainer", "/beat run")
        github.at_rest("awaiting_answer")
        assert command.reactions == ["eyes"]
        assert "> Hello, or hi?" in from_bot(issue, "questioned")[0]

        models.script(PLANNER, plans(package(), second()))
        issue.comment("maintainer", "Hello, please.")
        github.at_rest("awaiting_approval")
        assert "without write permission" in from_bot(issue, "approval_requested")[0]

        models.script(
            EXECUTOR,
            *writes(word="hullo", summary="All checks pass."),
            *writes(),
            *writes("farewell.txt", "bye"),
        )
        issue.comment("maintainer", "/beat approve")
        state = github.at_rest("done")

    first, last = (task.commit for task in state.tasks.values())
    assert repo.head("refs/heads/gitbeat/issue-1") == last
    assert repo.read(last, "greeting.txt").strip() == "hello"
    assert notices(issue) == ["questioned", "approval_requested", "pull_opened"]
    assert "WP01 attempt 1 failed the gate at `acceptance` (AC-01)" in status(issue)
    assert f"WP01 committed as {first[:7]} by the executor ({EXECUTOR})" in status(issue)
    [pull] = repo.pulls
    assert (pull.title, pull.head, pull.base) == ("Fix the spelling", "gitbeat/issue-1", "main")
    assert "- [x] WP01 **AC-01** It says hello." in pull.body
    assert "AC-01: `grep -qx hello greeting.txt`: it fails without the change" in pull.body
    assert "All checks pass." not in pull.body
    pull.merge("maintainer")
    assert issue.state == "closed"


def test_a_comment_becomes_a_gated_pull_request(github, models):
    converse(github, models)


@pytest.mark.downloads
def test_that_conversation_fits_githubs_published_schemas(github, models):
    converse(github, models)
    check_traffic(github.hub)


@pytest.mark.parametrize("end", ["kill", "terminate"])
def test_a_restart_mixes_no_items_and_forgets_nothing(github, models, end):
    working, restarted = threading.Event(), threading.Event()

    def hang(call):
        working.set()
        restarted.wait()
        return use("read", path="README.md")

    models.script(
        PLANNER, plans(title="ALPHA plan"), plans(package(file="farewell.txt", word="bye"), title="BETA plan")
    )
    models.script(EXECUTOR, *writes(summary="ALPHA report"), use("read", path="farewell.txt"), hang)
    with github.serve(form=True) as server:
        alpha = github.issue("ALPHA request\n\n/beat run")
        github.at_rest("done")
        beta = github.issue("BETA request")
        beta.label("maintainer", "gitbeat")
        until(working.is_set)
        getattr(server.process, end)()
        server.process.wait()
    restarted.set()

    # The run died between a tool call and its result. The stand-in would refuse a request that showed it.
    models.script(EXECUTOR, *writes("farewell.txt", "bye", summary="BETA report"))
    item = f"issue-{beta.number}"
    with github.serve(port=urlsplit(server.url).port):
        state = github.at_rest("done", item)
        models.script(PLANNER, block("QUESTION", {"question": "What else?"}))
        beta.comment("maintainer", "/beat plan BETA follow-up")
        github.at_rest("awaiting_answer", item)

    _, first_look, second_look = models.calls_to(PLANNER)
    assert "ALPHA" not in first_look.text + second_look.text
    assert [turn.role for turn in second_look.turns] == ["user", "assistant", "user"]
    opening, own, since = second_look.turns
    assert "BETA request" in opening.text
    assert "BETA plan" in own.text
    assert f"executor ({EXECUTOR}) reports on WP01: BETA report" in since.text
    assert f"orchestrator: WP01 committed as {state.branch.head[:7]}" in since.text
    assert f"orchestrator: pull request #{state.branch.pull.number} opened" in since.text
    assert not any(turn.calls or turn.results for turn in second_look.turns)
    assert len(github.repo.pulls) == 2
    assert len(from_bot(alpha, "status")) == len(from_bot(beta, "status")) == 1


def test_a_repeated_delivery_runs_once(github, models):
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    with github.serve():
        issue = github.issue()
        issue.comment("maintainer", "/beat run")
        delivery = github.hub.deliveries[-1]
        assert [github.hub.deliver(delivery), github.hub.deliver(delivery, new_id=True)] == [202, 202]
        github.at_rest("done")
        issue.comment("maintainer", "/beat status")
        until(lambda: from_bot(issue, "acknowledged"))
    assert notices(issue) == ["pull_opened", "acknowledged"]
    assert len(github.repo.pulls) == 1


def test_stop_ends_a_running_executor(github, models, tmp_path):
    started = tmp_path / "started"
    models.script(PLANNER, plans())
    with github.serve(GITBEAT_EXECUTOR=f"command:touch {started}; sleep 600"):
        issue = github.issue("/beat run")
        until(started.exists)
        issue.comment("maintainer", "/beat stop")
        state = github.at_rest("closed")
    assert state.branch.head is None
    assert "Stopped" in status(issue)
