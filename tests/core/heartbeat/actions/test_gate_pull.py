"""`/beat gate` and `gate_pulls`, with no model."""

import pytest

from tests.support.github import from_bot
from tests.support.job import CALC, FIXED, REWRITTEN, TESTED, TESTS, UNITTEST


def pull_with(github, files, more=""):
    config = {".gitbeat/config.yaml": f"commands: {UNITTEST!r}\n{more}"}
    github.repo.commit("maintainer", "main", CALC | config, "Calc")
    github.deliver()
    github.repo.commit("maintainer", "topic", files, "Mine", start="main")
    return github.repo.open_pull("maintainer", "My change", "Please look.", "topic", "main")


def gate_status(github):
    statuses = github.repo.statuses(github.repo.head("refs/heads/topic"))
    return next(
        ((each.state, each.description) for each in reversed(statuses) if each.context == "gitbeat/gate"),
        None,
    )


def test_one_comment_and_the_status_follow_each_push(github):
    pull = pull_with(github, REWRITTEN, "gate_pulls: true\n")
    github.deliver()
    [comment] = from_bot(pull)
    assert "`expectation_changed` at `tests/test_calc.py:8`" in comment
    assert gate_status(github) == ("pending", "Needs a look: a test now expects something else")

    github.repo.commit("maintainer", "topic", FIXED | TESTED, "Leave neg alone")
    github.deliver()

    [comment] = from_bot(pull)
    assert "expectation_changed" not in comment
    assert gate_status(github) == ("success", "Proved, with nothing to look at")
    assert [each.type for each in github.events(f"pr-{pull.number}")].count("pull_gated") == 2


def test_a_change_cannot_choose_its_checks_and_a_waiver_holds_for_one_head(github):
    pull = pull_with(github, TESTED | {".gitbeat/config.yaml": "commands: {test: 'true'}\n"})
    github.deliver()
    assert (from_bot(pull), gate_status(github)) == ([], None)

    github.say(pull, "/beat gate")
    assert gate_status(github) == ("failure", "Fails test")
    assert all(text in from_bot(pull)[0] for text in ("test_add", "`checks_changed`"))

    github.say(pull, "/beat waive test it is red on purpose", author="outsider")
    assert gate_status(github)[0] == "failure"
    github.say(pull, "/beat waive test it is red on purpose")
    assert gate_status(github)[0] == "success"
    assert "it is red on purpose" in from_bot(pull)[0]

    github.repo.commit("maintainer", "topic", {TESTS: TESTED[TESTS] + "# More\n"}, "More")
    github.say(pull, "/beat gate")
    assert gate_status(github)[0] == "failure"


def test_findings_keep_the_status_pending_until_a_writer_waives_them_as_advised(github):
    pull = pull_with(github, {"calc.py": "def add(a, b):\n    return 0\n", TESTS: None})

    github.say(pull, "/beat gate")

    assert gate_status(github)[0] != "success"
    github.repo.commit("maintainer", "topic", REWRITTEN, "Keep the sign")
    github.say(pull, "/beat gate")
    assert gate_status(github)[0] == "pending"
    assert "`/beat waive tampering REASON`" in from_bot(pull)[0]
    github.say(pull, "/beat waive tampering neg keeps the sign now")
    assert gate_status(github) == ("success", "Proved, with 1 finding waived")


def test_with_no_config_it_runs_what_init_would_write(github):
    files = CALC | {".gitbeat/config.yaml": None}
    github.repo.commit("maintainer", "main", files, "Calc")
    github.repo.commit("maintainer", "topic", FIXED | TESTED, "Mine", start="main")
    pull = github.repo.open_pull("maintainer", "My change", "/beat gate", "topic", "main")

    github.wake(pull)

    assert gate_status(github) == ("success", "Proved, with nothing to look at")


@pytest.mark.parametrize("asked", [True, False])
def test_a_forks_code_never_runs(github, tmp_path, asked):
    pull_with(github, FIXED, "gate_pulls: true\n").close("maintainer")
    files = {"calc.py": f"open({str(tmp_path / 'ran')!r}, 'w')\n"}
    pull = github.repo.open_fork_pull("outsider", "Theirs", "Look.", files)
    if asked:
        pull.comment("maintainer", "/beat gate")

    github.deliver()
    github.sweep()

    assert ["`command: gate`" in body for body in from_bot(pull)] == [True] * asked
    assert not (tmp_path / "ran").exists()
