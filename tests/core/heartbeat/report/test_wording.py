"""For each way that an item can stop, what its comment advises is typed, and the work goes on. Models are scripted."""

import re

import pytest

from gitbeat.bot.demo.models.script import block
from gitbeat.core import clock
from gitbeat.core.errors import Unreachable
from gitbeat.core.log import events as ev
from gitbeat.core.log.journal import Journal
from gitbeat.core.log.shapes import Holder
from gitbeat.core.text import sentence
from tests.support.github import from_bot, status
from tests.support.project import CONFIG, EXECUTOR, PLANNER, package, plans, second, writes

BRANCH = "gitbeat/issue-1"
GUIDANCE = block("REBIND", {"guidance": "Mind the vowel."})


def advised(thread, verb):
    """The command with that verb in the last stop's comment, with its blanks filled in."""
    [line] = re.findall(rf"`(/beat {verb}[^`]*)`", from_bot(thread, "escalated")[-1])[:1]
    return line.replace("USD", "9").replace("BRANCH", "main")


def stopped(github, models, *script, body="/beat run"):
    models.script(PLANNER, *script or [plans()])
    issue = github.issue(body)
    assert github.wake(issue).phase == "escalated"
    return issue


@pytest.mark.parametrize("limit", ["usd: 0.000001", "beats: 2"])
def test_a_spent_budget(github, models, limit):
    github.configure(f"{CONFIG}budget: {{{limit}}}\n")
    issue = stopped(github, models)
    github.configure(CONFIG)
    models.script(EXECUTOR, *writes())
    assert github.say(issue, advised(issue, "retry")).all_clear


@pytest.mark.parametrize("verb", ["retry", "waive", "plan"])
def test_a_stuck_package(github, models, verb):
    models.script(EXECUTOR, *writes(word="hullo") * 4)
    issue = stopped(github, models, plans(), GUIDANCE)
    if verb == "plan":
        models.script(PLANNER, plans(package(word="hi")))
    if verb != "waive":
        models.script(EXECUTOR, *writes(word="hi" if verb == "plan" else "hello"))
    state = github.say(issue, advised(issue, verb))
    if verb == "plan":
        state = github.say(issue, "/beat approve")
    assert state.all_clear


def test_a_suite_that_is_red_on_the_base(github, models):
    github.repo.commit("maintainer", "main", {"other.txt": "BROKEN\n"}, "Break")
    models.script(EXECUTOR, *writes())
    issue = stopped(github, models)
    github.repo.commit("maintainer", "main", {"other.txt": "fine\n"}, "Mend")
    assert github.say(issue, advised(issue, "sync")).all_clear


def test_rules_that_refuse_the_branchs_name_or_unsigned_commits(github, models):
    github.repo.forbid_pushes("refs/heads/gitbeat/")
    github.repo.rejection = "Commits must have verified signatures."
    models.script(EXECUTOR, *writes())
    issue = stopped(github, models)
    assert "GITBEAT_SIGNING_KEY" in from_bot(issue, "escalated")[0]
    github.repo.rejection = ""
    github.say(issue, advised(issue, "retry"))
    assert "set a `branch` pattern" in from_bot(issue, "escalated")[1]
    github.configure(CONFIG + "branch: bot/{item}\n")
    assert github.say(issue, advised(issue, "retry")).all_clear
    assert github.repo.pulls[0].head == "bot/issue-1"


@pytest.mark.parametrize(
    "packages", [[package()], [package(), second()]], ids=["no commit", "a committed plan"]
)
def test_a_base_that_is_deleted_while_the_plan_waits(github, models, packages):
    github.repo.commit("maintainer", "next", {"README.md": "# next\n"}, "Next", start="main")
    models.script(PLANNER, plans(*packages))
    issue = github.issue("/beat plan --base next")
    github.wake(issue)
    github.repo.delete_branch("maintainer", "next")
    assert github.say(issue, "/beat approve").phase == "escalated"
    models.script(EXECUTOR, *writes(), *(writes("farewell.txt", "bye") if packages[1:] else ()))
    assert github.say(issue, advised(issue, "run")).all_clear
    assert github.repo.pulls[0].base == "main"


def test_a_setup_or_an_agent_that_fails(github, models, monkeypatch):
    github.configure(CONFIG.replace("commands:", "commands:\n  setup: 'false'"))
    issue = stopped(github, models)
    github.configure(CONFIG)
    monkeypatch.setenv("GITBEAT_EXECUTOR", "command:false")
    assert github.say(issue, advised(issue, "retry")).escalation.cause == "agent"
    monkeypatch.setenv("GITBEAT_EXECUTOR", "command:echo hello > greeting.txt")
    assert github.say(issue, advised(issue, "retry")).all_clear


def test_runners_that_died(github, models):
    models.script(PLANNER, plans())
    issue = github.issue("/beat plan")
    github.wake(issue)
    journal = Journal(github.store(), "issue-1", github.runner().redact, durable=True, heard=lambda _: None)
    journal.follow(github.repo.head(journal.ref))
    holder = Holder(machine="gone", pid=1, disk="gone")
    journal.publish("claim", [ev.Claimed(token=str(n), holder=holder, expires=clock.now()) for n in range(4)])
    assert github.say(issue, "/beat approve").escalation.cause == "crashes"
    models.script(EXECUTOR, *writes())
    assert github.say(issue, advised(issue, "retry")).all_clear


def test_a_push_that_holds_a_secret_and_a_conflict_in_a_protected_file(github, models):
    issue, pull = github.finished(models)
    github.repo.commit("maintainer", BRANCH, {"key.txt": f"ghp_{'a1B2c3' * 6}\n", "a.pem": "ours\n"}, "Oops")
    assert github.wake(issue).escalation.cause == "push"
    assert github.say(pull, advised(pull, "waive")).all_clear
    main = github.repo.commit("maintainer", "main", {"a.pem": "theirs\n"}, "Theirs")
    assert "Merge it by hand" in github.wake(issue).escalation.reason
    tree = github.repo.write_tree(github.repo.head(BRANCH), {"a.pem": "both\n"})
    by_hand = github.repo.write_commit("maintainer", tree, [github.repo.head(BRANCH), main], "Merge")
    github.repo.move("maintainer", BRANCH, by_hand)
    assert github.wake(issue).all_clear


@pytest.mark.parametrize(
    "reason",
    ["Internal Server Error", "Unable to determine if workflow can be created or updated due to timeout"],
)
def test_a_passing_fault_of_githubs_is_no_stop(github, models, reason):
    github.repo.rejection = reason
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    issue = github.issue("/beat run")
    with pytest.raises(Unreachable):
        github.wake(issue)
    github.repo.rejection = ""
    assert github.wake(issue).all_clear and not from_bot(issue, "escalated")


def test_long_notes_are_whole_and_of_longer_ones_a_person_is_told(github, models):
    guide = "".join(f"Rule {number} is to be kept.\n" for number in range(1000))
    github.repo.commit("maintainer", "main", {"AGENTS.md": guide, "tests/AGENTS.md": guide * 4}, "Guide")
    models.script(PLANNER, plans())
    issue = github.issue("/beat plan")
    github.wake(issue)
    assert "Rule 500 " in models.calls[0].turns[-1].text.partition("tests/AGENTS.md)")[0]
    assert "⚠️ `tests/AGENTS.md` is too long" in status(issue) and "`AGENTS.md` is too long" not in status(
        issue
    )


def test_a_commits_id_gets_no_capital():
    assert [sentence(each) for each in ("abc1234 passed", "added it")] == ["abc1234 passed.", "Added it."]
