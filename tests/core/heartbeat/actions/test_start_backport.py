"""Backports. Where a model speaks, its replies are scripted."""

import pytest

from gitbeat.bot.demo.models.script import block
from tests.support.github import from_bot
from tests.support.project import EXECUTOR, PLANNER, rules, writes


def merged(github, **how):
    """A pull request of two commits, merged after the release branch was cut and the base had moved on."""
    repo = github.repo
    repo.commit("maintainer", "release", {"README.md": "# shop 1\n"}, "Release", start="main")
    repo.commit("maintainer", "topic", {"greeting.txt": "hello\n"}, "Greet", start="main")
    repo.commit("maintainer", "topic", {"farewell.txt": "bye\n"}, "Part")
    repo.commit("maintainer", "main", {"later.txt": "not for the release\n"}, "Go on")
    pull = repo.open_pull("maintainer", "Fix the words", "", "topic", "main")
    pull.merge("maintainer", **how)
    return pull


def changed(github, backport):
    return github.repo.git("diff", "--name-only", backport.base, backport.head).split()


@pytest.mark.parametrize(
    ("how", "command"),
    [
        ({"squash": True}, "/beat backport release"),
        ({"squash": False}, "/beat backport to `release`."),
        ({"rebase": True}, "/beat run --base release"),
    ],
)
def test_it_carries_the_whole_change_and_nothing_else_with_no_model(github, models, how, command):
    pull = merged(github, **how)

    assert github.say(pull, command).all_clear

    backport = github.repo.pulls[-1]
    assert (backport.base, changed(github, backport)) == ("release", ["farewell.txt", "greeting.txt"])
    assert backport.title == "Fix the words (backport to release)"
    assert "Closes" not in backport.body and "git's own cherry-pick" in backport.body
    assert f"cherry picked from commit {pull.merge_commit}" in github.repo.git("log", "-1", backport.head)


def test_it_says_why_not_and_takes_one_branch_after_another(github, models):
    pull = merged(github)
    github.repo.commit("maintainer", "older", {"NEWS.md": "old\n"}, "Older", start="release")
    github.repo.commit(
        "maintainer",
        "has-it",
        {"greeting.txt": "hello\n", "farewell.txt": "bye\n"},
        "By hand",
        start="release",
    )
    branches = set(github.repo.branches())
    for branch, said in (("gone", "There is no branch"), ("has-it", "already has"), ("main", "already has")):
        github.say(pull, f"/beat backport {branch}")
        assert said in from_bot(pull)[-1] and "Nothing was pushed" in from_bot(pull)[-1]
    assert set(github.repo.branches()) == branches

    pull.comment("maintainer", "/beat backport release")
    github.say(pull, "/beat backport older")
    github.wake(pull)

    assert [(each.base, each.state) for each in github.repo.pulls[1:]] == [
        ("release", "open"),
        ("older", "open"),
    ]
    github.repo.pulls[-1].merge("maintainer")
    assert github.wake(pull).ended.how == "merged"
    assert "is for a merged pull request" in (
        github.say(issue := github.issue(), "/beat backport release") and from_bot(issue)[0]
    )


def test_a_conflict_goes_to_the_executor_who_must_keep_both_sides(github, models):
    pull = merged(github)
    github.repo.commit("maintainer", "release", {"greeting.txt": "helo\nand welcome\n"}, "Welcome")
    models.script(EXECUTOR, *writes(word="hello"), *writes(word="hello\nand welcome"))
    models.script(PLANNER, rules(False), block("REBIND", {"guidance": "Keep the welcome."}))

    assert github.say(pull, "/beat backport release").all_clear

    assert "-helo\n+hello" in models.calls_to(EXECUTOR)[0].text.partition("The change itself is")[2]
    assert "a model adapted it" in github.repo.pulls[-1].body
    failures = [each.verdict.failure for each in github.events("pr-1") if each.type == "gated"]
    assert (
        "a conflict is left in `greeting.txt`" in failures[0].summary and "merge_lost" in failures[1].summary
    )
    assert changed(github, github.repo.pulls[-1]) == ["farewell.txt", "greeting.txt"]


@pytest.mark.parametrize("where", ["an issue", "the pull request"])
def test_plain_words_lead_to_the_same_backport(github, models, where):
    pull = merged(github)
    models.script(PLANNER, block("BACKPORT", {"pull": 1, "branch": "release"}))
    if where == "an issue":
        state = github.wake(github.issue("Backport #1 to release.\n/beat run"))
    else:
        state = github.say(pull, "@gitbeat the release branch needs this too")

    assert "+bye" in "".join(turn.text for turn in models.calls_to(PLANNER)[0].turns)
    assert state.all_clear and changed(github, github.repo.pulls[-1]) == ["farewell.txt", "greeting.txt"]
