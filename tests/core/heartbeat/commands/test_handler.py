"""Who may command the bot, and what the planner hears of the thread. The models' replies are scripted."""

from datetime import timedelta

import pytest

from gitbeat.bot.demo.models.script import block, say
from tests.support.github import from_bot, notices, status
from tests.support.project import CONFIG, EXECUTOR, PLANNER, package, plans, writes


def test_only_writers_command(github, models):
    github.repo.grant("triager", "triage")
    issue = github.issue("/beat run", author="reporter")
    issue.comment("outsider", "/beat run", association="MEMBER")
    issue.comment("triager", "/beat run")
    issue.comment(None, "/beat run")
    issue.label("triager", "gitbeat")
    github.wake(issue)
    assert (github.writes(), github.hub.pushes) == ([], [])

    models.script(PLANNER, plans())
    issue.comment("maintainer", "/beat plan", association="CONTRIBUTOR")
    assert github.wake(issue).phase == "awaiting_approval"


def test_an_edited_or_deleted_command_does_not_run_again(github, models):
    models.script(PLANNER, plans())
    issue = github.issue()
    command = issue.comment("maintainer", "/beat plan")
    before = github.wake(issue).seq
    command.edit("/beat run something else")
    assert github.wake(issue).seq == before
    command.delete()
    assert github.wake(issue).seq == before


def test_the_bots_own_comments_are_no_commands_under_a_shared_login(github, models, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", github.hub.token_for("maintainer"))
    models.script(PLANNER, block("QUESTION", {"question": "Shall I?\n\n/beat stop"}))
    issue = github.issue()
    github.say(issue, "/beat run")
    issue.comment("maintainer", "<!-- gitbeat issue-1 other -->\n/beat stop")
    assert github.wake(issue).phase == "awaiting_answer"
    assert len(from_bot(issue, "status")) == 1


def test_an_outsiders_marker_is_not_taken_for_the_status_comment(github, models):
    models.script(PLANNER, plans())
    issue = github.issue()
    forged = issue.comment("outsider", "<!-- gitbeat issue-1 status -->\nmine")
    github.say(issue, "/beat plan")
    assert forged.body.endswith("mine")
    assert "Waiting for approval" in from_bot(issue, "status")[1]


def test_a_null_body_and_a_deleted_author(github, models):
    models.script(PLANNER, plans())
    issue = github.issue(None, title="Only a title")
    issue.comment(None, "It broke for me too.")
    github.say(issue, "/beat plan")
    assert (
        "writer (maintainer): Only a title\nuntrusted (ghost): It broke for me too." in models.calls[0].text
    )


def test_the_planner_sees_the_thread_as_of_the_command(github, models):
    models.script(PLANNER, plans())
    issue = github.issue("ORIGINAL report", author="reporter", title="FIRST title")
    early = issue.comment("outsider", "EARLY remark")
    swapped = issue.comment("outsider", "harmless")
    early.created_at = swapped.created_at = issue.created_at = issue.created_at - timedelta(minutes=1)
    issue.comment("maintainer", "/beat plan")
    issue.edit("reporter", "SWAPPED report", title="SWAPPED title")
    swapped.edit("SWAPPED remark")
    issue.comment("outsider", "LATE remark")
    github.wake(issue)
    seen = models.calls[0].text
    assert "untrusted (reporter): FIRST title\n  | \n  | ORIGINAL report" in seen
    assert "untrusted (outsider): EARLY remark" in seen
    assert "SWAPPED" not in seen
    assert "LATE" not in seen


def test_only_a_writers_reply_below_the_question_answers_it(github, models):
    models.script(PLANNER, block("QUESTION", {"question": "Which word?"}))
    issue = github.issue()
    issue.comment("maintainer", "/beat plan")
    issue.comment("maintainer", "CHATTER from before the question")
    github.wake(issue)
    assert github.say(issue, "OUTSIDER's idea", author="outsider").phase == "awaiting_answer"
    models.script(PLANNER, plans())
    assert github.say(issue, "Use hello.").phase == "awaiting_approval"
    assert "operator (maintainer): Use hello." in models.calls[1].text
    assert "OUTSIDER" not in models.calls[1].text


def test_a_mistyped_command_gets_one_reply(github):
    issue = github.issue()
    github.say(issue, "/beat rnu")
    github.wake(issue)
    [reply] = from_bot(issue)
    assert "Did you mean `/beat run`?" in reply


def test_help_and_status_need_no_work(github):
    issue = github.issue()
    github.say(issue, "/beat help\n/beat status")
    listing, standing = from_bot(issue)
    assert "| `/beat approve` |" in listing
    assert "No work has been requested" in standing


def test_an_old_command_is_history(github):
    issue = github.issue()
    issue.comment("maintainer", "/beat run").created_at -= timedelta(days=4)
    assert github.wake(issue).seq == 0


def test_an_approval_binds_to_the_plan_that_was_shown(github, models):
    issue = github.issue()

    def approved_meanwhile(call):
        issue.comment("maintainer", "/beat approve")
        return plans(package(word="hi"))

    models.script(PLANNER, plans(), approved_meanwhile)
    github.say(issue, "/beat plan")
    assert github.say(issue, "/beat plan say hi instead").phase == "awaiting_approval"
    assert "No plan is waiting" in from_bot(issue, "acknowledged")[0]
    assert github.say(issue, "/beat run").phase == "awaiting_approval"
    models.script(EXECUTOR, *writes(word="hi"))
    assert github.say(issue, "/beat approve").phase == "done"


@pytest.mark.parametrize(
    ("approval", "risk", "phase"),
    [("always", "L0", "awaiting_approval"), ("risky", "L2", "awaiting_approval"), ("never", "L2", "done")],
)
def test_the_approval_setting(github, models, approval, risk, phase):
    github.configure(CONFIG.replace("risky", approval))
    models.script(PLANNER, plans(package(risk=risk, prompt={"risks": ["It must stay one line."]})))
    models.script(EXECUTOR, *(writes() if phase == "done" else ()))
    assert github.wake(github.issue("/beat run")).phase == phase


def test_a_run_after_a_stop_is_a_new_item(github, models):
    models.script(PLANNER, plans(title="OLD plan"), plans())
    models.script(EXECUTOR, *writes())
    issue = github.issue()
    github.say(issue, "/beat plan")
    issue.comment("maintainer", "/beat stop")
    state = github.say(issue, "/beat run")
    assert (state.item, state.branch.name, state.phase) == ("issue-1-2", "gitbeat/issue-1-2", "done")
    assert github.state("issue-1").phase == "closed"
    assert "OLD plan" not in models.calls[1].text
    assert github.wake(issue).seq == state.seq


def test_closing_the_issue_closes_the_item(github, models):
    models.script(PLANNER, plans())
    issue = github.issue("/beat plan")
    github.wake(issue)
    issue.close("maintainer")
    assert github.wake(issue).phase == "closed"


def test_a_bad_config_is_named_and_the_command_works_once_it_is_fixed(github, models):
    github.configure("comands:\n  test: make\n")
    issue = github.issue()
    github.say(issue, "/beat plan")
    assert (
        ".gitbeat/config.yaml:1: unknown key `comands`. The nearest known key is `commands`."
        in from_bot(issue)[0]
    )
    github.configure(CONFIG)
    models.script(PLANNER, plans())
    assert github.say(issue, "/beat plan").phase == "awaiting_approval"


def test_a_missing_key_stops_and_can_be_resumed(github, models, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    issue = github.issue("/beat run")
    github.wake(issue)
    assert "set ANTHROPIC_API_KEY" in from_bot(issue, "escalated")[0]
    monkeypatch.setenv("ANTHROPIC_API_KEY", models.key)
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    assert github.say(issue, "/beat run").phase == "done"


def test_a_planner_with_no_valid_block_stops_after_two_repairs(github, models):
    models.script(
        PLANNER, say("Sure!"), block("PLAN", {"work_packages": []}), plans(package(file="greting.txt"))
    )
    issue = github.issue("/beat plan")
    state = github.wake(issue)
    assert "has no block" in models.calls[1].turns[-1].text
    assert "work_packages" in models.calls[2].turns[-1].text
    assert "Did you mean `greeting.txt`?" in status(issue)
    assert state.accounting.spent.usd > 0
    models.script(PLANNER, plans())
    github.say(issue, "/beat run")
    assert notices(issue) == ["escalated", "approval_requested"]
