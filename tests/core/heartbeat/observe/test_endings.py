"""One pull request from its issue to its merge, however deliveries arrive. The models' replies are scripted."""

import random

import pytest

from gitbeat.bot.demo.models.script import block, use
from tests.support.github import from_bot, notices, status, until
from tests.support.openapi import check_traffic
from tests.support.project import EXECUTOR, PLANNER, approves_all, package, plans, report, second, writes

CI_LOG = (
    "collecting\n" * 200
    + "tests/test_x.py:3: in test_x\nE   AssertionError: needs a full stop, cc @someone\n"
    + "cleanup\n" * 200
)


def edits(**files):
    return *(use("write", path=f"{name}.txt", content=text) for name, text in files.items()), report()


def live_through(github, models, catch_up):
    repo, branch = github.repo, "refs/heads/gitbeat/issue-1"
    issue = github.issue("Both words are misspelt.", author="reporter")
    models.script(PLANNER, plans(package(), second()))
    issue.comment("maintainer", "/beat run")
    catch_up()

    models.script(EXECUTOR, *writes(), *writes("farewell.txt", "bye"))
    issue.comment("maintainer", "/beat approve")
    catch_up()
    [pull] = repo.pulls
    assert pull.requested_reviewers == ["maintainer"]

    models.script(EXECUTOR, *edits(greeting="hello\nthere\n", farewell="bye\nnow\n"))
    models.script(PLANNER, approves_all)
    notes = [
        ("greeting.txt", 1, "Add there."),
        ("farewell.txt", 1, "Add now."),
        ("README.md", 1, "Is this still right?"),
    ]
    review = pull.review("maintainer", "changes_requested", "Nearly.", notes)
    catch_up()
    fixed = repo.head(branch)
    replies = {reply.in_reply_to: reply.body for reply in pull.review_comments if reply.in_reply_to}
    assert [f"Changed in {fixed[:7]}" in replies[note.id] for note in review.comments] == [
        True,
        True,
        False,
    ]
    assert "left this file as it was" in replies[review.comments[2].id]

    ci = repo.start_ci(fixed)
    ci.finish("failure", CI_LOG)
    catch_up()
    assert (ci.attempts, repo.head(branch)) == (2, fixed)
    models.script(EXECUTOR, *edits(greeting="hello\nthere.\n"))
    models.script(PLANNER, approves_all)
    ci.finish("failure", CI_LOG)
    catch_up()
    assert "AssertionError: needs a full stop" in models.calls_to(EXECUTOR)[-1].text

    models.script(EXECUTOR, *edits(farewell="bye\nnow\nfrom main\n"))
    moved = repo.commit("maintainer", "main", {"farewell.txt": "by\nfrom main\n"}, "Extend the farewell")
    catch_up()
    assert "<<<<<<< " in models.calls_to(EXECUTOR)[-1].text
    assert repo.git("rev-parse", f"{branch}^2") == moved

    models.script(PLANNER, block("ANSWER", {"answer": "All is well."}))
    pull.comment("maintainer", "/beat ask where are we?")
    catch_up()
    facts = [
        "maintainer approved",
        "pull request #2 opened",
        "with 3 inline comments",
        "Add there.",
        f"FIX01 committed as {fixed[:7]}",
    ]
    facts += ["is being run again", "since CI failed", f"the base moved to {moved[:7]}", "FIX03 committed"]
    assert [fact for fact in facts if fact not in models.calls[-1].text] == []
    assert [fact for fact in facts if fact not in status(issue)] == ["Add there."]
    assert "FIX03: Merge main" in pull.body

    pull.merge("maintainer")
    catch_up()
    assert (github.state().phase, github.state().ended.how) == ("closed", "merged")
    assert (notices(issue), notices(pull)) == (["approval_requested", "pull_opened"], ["reply", "answered"])
    assert len(pull.review_comments) == 6
    assert repo.read("main", "farewell.txt").split() == ["bye", "now", "from", "main"]
    assert "Merged" in status(issue)


@pytest.mark.parametrize("deliveries", ["doubled", "shuffled", "never sent"])
def test_the_end_is_the_same(github, models, deliveries):
    chance = random.Random(1)
    catch_up = {
        "doubled": lambda: github.deliver(lambda new: new * 2),
        "shuffled": lambda: github.deliver(lambda new: chance.sample(new, len(new))),
        "never sent": github.sweep,
    }
    live_through(github, models, catch_up[deliveries])


@pytest.mark.downloads
def test_that_life_fits_githubs_published_schemas(github, models):
    live_through(github, models, github.deliver)
    check_traffic(github.hub)


@pytest.mark.parametrize("size", [1, 4])
def test_a_job_is_frugal_and_a_wake_with_nothing_new_writes_nothing(github, models, size):
    words = [f"word{n}" for n in range(size)]
    models.script(PLANNER, plans(*(package(f"WP{n}", word=word) for n, word in enumerate(words))))
    models.script(EXECUTOR, *(step for word in words for step in writes(word=word)))
    issue = github.issue()
    issue.comment("maintainer", "/beat run")
    github.deliver()
    assert github.state().phase == "done"
    assert len(github.hub.pushes) <= 3 + size
    assert len(github.hub.traffic) <= 31 + 5 * size

    before = len(github.hub.pushes), len(github.writes())
    github.wake(issue)
    github.wake(github.repo.pulls[0])
    github.sweep()
    assert (len(github.hub.pushes), len(github.writes())) == before


def test_a_polling_server_needs_no_webhook(github, models):
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    github.hub.hold_deliveries = True
    with github.serve("--poll", "0.5", GITBEAT_REPOS="acme/shop", GITBEAT_WEBHOOK_SECRET=""):
        issue = github.issue()
        issue.label("maintainer", "gitbeat")
        until(lambda: from_bot(issue, "pull_opened"))
