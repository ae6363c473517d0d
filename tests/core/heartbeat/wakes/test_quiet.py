"""Requests are in proportion to what has changed. The models' replies are scripted."""

from datetime import timedelta
from functools import partial

from gitbeat.bot.dispatch import dispatch
from gitbeat.bot.github.api import Api
from gitbeat.bot.github.router import Wake
from gitbeat.core.log import events as ev
from gitbeat.core.log import open_items
from gitbeat.core.log.ref import events_file, log_ref, write_commit
from gitbeat.core.workspace.git import Git
from gitbeat.core.workspace.repository import Repository
from tests.support.github import BOT, notices
from tests.support.project import CONFIG


def cost(github, work):
    """How many requests it makes, and how many of them count against the rate limit."""
    github.hub.traffic.clear()
    work()
    return len(github.hub.traffic), sum(each.counted for each in github.hub.traffic)


def woken(github, **wake):
    wakes = dispatch(github.runner(), Wake(github.repo.full_name, **wake), github.sweeper).next
    return [each.number for each in wakes]


def test_polls_and_pushes_wake_only_the_items_that_they_concern(github, models, monkeypatch):
    github.repo.commit("maintainer", "main", {".github/workflows/tests.yml": "on: pull_request\n"}, "Add CI")
    issue, _ = github.finished(models)
    monkeypatch.setattr("gitbeat.core.heartbeat.wakes.sweep.OVERLAP", timedelta(seconds=-2))  # time passes
    assert (woken(github), woken(github)) == ([1], [])
    assert cost(github, github.sweep) == (4, 0)  # the issues, and three for the CI that it waits for
    github.wake(issue)
    assert cost(github, lambda: github.wake(issue))[1] == 0

    def push(files):
        before = github.repo.head("main")
        github.repo.commit("maintainer", "main", files, "Move on")
        return woken(github, branch="main", before=before)

    assert (push({"README.md": "later\n"}), woken(github)) == ([], [])
    github.repo.runs[-1].finish("success")
    assert (woken(github), woken(github)) == ([1], [])
    assert github.wake(issue).all_clear
    for _ in range(2):  # past its own edit of the status comment
        github.sweep()
    assert cost(github, github.sweep) == (1, 0)
    assert push({".gitbeat/config.yaml": CONFIG + "gate_pulls: true\n"}) == [1]
    assert push({"greeting.txt": "howdy\n"}) == [1]


def test_a_repeated_read_is_free_until_the_token_or_the_answer_changes(github):
    issue = github.issue()
    path = f"/repos/{github.repo.full_name}/issues/{issue.number}"
    old, new = (Api(github.hub.api_url, github.hub.token_for(BOT, bot=True)) for _ in range(2))
    costs = [cost(github, partial(api.json, "read", "GET", path))[1] for api in (old, old, new, new)]
    assert costs == [1, 0, 1, 0]
    issue.comment("maintainer", "More.")
    assert old.json("read", "GET", path)["comments"] == 1


def test_strangers_are_asked_about_once_and_again_when_they_next_write(github):
    issue = github.issue()
    for number in range(100):
        issue.comment(f"stranger{number}", "/beat help")
    github.wake(issue)
    requests, counted = cost(github, lambda: github.wake(issue))
    assert requests <= 4 and counted <= 1  # a full last page is read again
    github.repo.grant("stranger7", "write")
    assert cost(github, lambda: github.say(issue, "/beat help", "stranger7"))[0] < 20
    assert notices(issue) == ["acknowledged"] * 2  # the one on the second page too


def test_a_sweep_reads_only_the_logs_that_moved_however_many_are_open(github, monkeypatch):
    remote, read = Repository(Git(github.repo.path)), []
    for number in range(1, 261):
        files = events_file([ev.Opened(seq=1, item=f"issue-{number}", title="Open", thread=number)])
        write_commit(
            remote, None, "open\n", files | {"STATE.yaml": b"phase: idle\n"}, log_ref(f"issue-{number}")
        )
    read_events = open_items.read_events
    monkeypatch.setattr(open_items, "read_events", lambda *log: read.append(log) or read_events(*log))
    assert (len(woken(github)), woken(github), len(read)) == (260, [], 260)
