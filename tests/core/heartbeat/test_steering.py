"""Budgets, ops, and the commands that steer a run. The models' replies are scripted."""

import time

import pytest

from gitbeat.bot.demo.models.script import block, use
from gitbeat.core.log import events as ev
from gitbeat.core.log.fold import fold
from gitbeat.core.log.journal import Journal
from gitbeat.core.log.ops import IncompleteDebrief
from gitbeat.core.log.ref import events_file, read_events, write_commit
from gitbeat.core.log.shapes import Debrief
from gitbeat.core.secrets import Redactor
from tests.standins.models.faults import fail
from tests.support.github import from_bot, notices, status
from tests.support.project import CONFIG, EXECUTOR, PLANNER, package, plan, plans, report, second, writes


def answers(text):
    return block("ANSWER", {"answer": text})


def test_the_happy_path_is_a_plan_an_executor_run_for_each_package_and_a_review(github, models):
    models.script(PLANNER, plans(package(), second()))
    models.script(EXECUTOR, *writes(), *writes("farewell.txt", "bye"))
    state = github.wake(github.issue("/beat run"))
    assert [(run.role, run.task) for run in state.accounting.spent.runs] == [
        ("planner", None),
        ("executor", "WP01"),
        ("executor", "WP02"),
        ("planner", None),
    ]
    assert len(models.calls) == 5


def test_next_pause_and_resume(github, models):
    third = package("WP03", "README.md", "shop", dependencies=["WP02"])
    models.script(PLANNER, plans(package(), second(), third))
    models.script(EXECUTOR, *writes())
    issue = github.issue()
    assert github.say(issue, "/beat next").done == {"WP01"}
    assert "Paused" in status(issue)

    def paused_meanwhile(call):
        issue.comment("maintainer", "/beat pause")
        return report()

    models.script(EXECUTOR, writes("farewell.txt", "bye")[0], paused_meanwhile)
    state = github.say(issue, "/beat resume")
    assert (state.phase, state.done) == ("paused", {"WP01"})
    models.script(EXECUTOR, *writes("README.md", "shop"))
    assert github.say(issue, "/beat resume").phase == "done"


def test_ask_and_review_change_nothing(github, models):
    issue = github.issue("REPORT of a typo", author="reporter")
    models.script(PLANNER, use("read", path="greeting.txt"), answers("In `greeting.txt`, cc @someone."))
    assert github.say(issue, "/beat ask where is it?").phase == "idle"
    assert "> In `greeting.txt`, cc @\u200bsomeone." in from_bot(issue, "answered")[0]
    assert github.repo.head("refs/heads/gitbeat/issue-1") is None

    models.script(PLANNER, plans(), answers("It is fine."))
    models.script(EXECUTOR, *writes())
    github.say(issue, "/beat run")
    head = github.say(issue, "/beat approve").branch.head
    assert github.say(issue, "/beat review").branch.head == head
    assert "REPORT of a typo" in models.calls_to(PLANNER)[2].text
    assert "  | +hello" in models.calls[-1].text
    finishes = [event.debrief for event in github.events() if isinstance(event, ev.OpFinished)]
    assert (finishes[0], finishes[2]) == (Debrief(intent="where is it?"), Debrief(intent="Review the work."))


def test_a_question_that_cannot_be_answered_stops_nothing(github, models):
    models.script(PLANNER, plans(), fail(401))
    issue = github.issue("/beat plan")
    github.wake(issue)
    assert github.say(issue, "/beat ask why?").phase == "awaiting_approval"
    assert "There is no answer." in from_bot(issue, "answered")[0]


def test_ask_from_a_terminal(clone, models):
    models.script(PLANNER, answers("In greeting.txt."))
    assert clone.gitbeat("ask", "Where is the typo?").endswith("In greeting.txt.\n")


def test_the_base_is_checked_beside_the_planner_and_told_before_an_executor_is_paid(github, models, tmp_path):
    asked = tmp_path / "asked"
    github.configure(
        f"commands: {{setup: 'until [ -e {asked} ]; do sleep 0.1; done', test: sh tests/run.sh}}"
    )
    github.repo.commit("maintainer", "main", {"greeting.txt": "BROKEN\n"}, "Break it")
    issue = github.issue("/beat run")
    told = []

    def planner(call):
        asked.touch()  # setup ends only once the planner has been called
        if "orchestrator: the suite is red" in call.text:
            return plans()
        time.sleep(len(call.turns) / 50)
        return use("search", pattern=str(len(call.turns)))

    models.always(PLANNER, planner)
    models.script(EXECUTOR, lambda call: told.append(status(issue)) or writes()[0], report())
    assert github.wake(issue).phase == "done"
    assert "⚠️ The suite is red" in told[0]


def test_a_plan_is_kept_when_setup_fails_beside_it(github, models):
    github.configure("commands: {setup: exit 4, test: sh tests/run.sh}")
    models.script(PLANNER, plans())
    issue = github.issue("/beat run")
    assert "`commands.setup` fails before any change" in github.wake(issue).escalation.reason
    github.configure("commands: {setup: 'true'}")
    models.script(EXECUTOR, *writes())
    assert github.say(issue, "/beat retry").phase == "done"


def test_the_pull_request_shows_waivers_debriefs_and_a_missing_test_command(github, models):
    github.configure("commands: {lint: grep -q helo greeting.txt}\n")
    models.script(PLANNER, plans())
    models.script(
        EXECUTOR, writes()[0], report(decisions=["Kept it short."], open_risks=["Other languages."])
    )
    issue = github.issue("/beat plan")
    github.wake(issue)
    assert "The repository has no test command" in from_bot(issue, "approval_requested")[0]
    github.say(issue, "/beat waive lint it pins the typo\n/beat approve")
    body = github.repo.pulls[0].body
    expected = [
        "maintainer waived `lint`: it pins the typo",
        "no tests were run",
        "> Decision: Kept it short.",
        "The executor sees a risk: “Other languages.”",
    ]
    assert [text for text in expected if text not in body] == []


def test_dollars_warn_stop_and_never_pass_the_ceiling(github, models, monkeypatch):
    def costs(usd, step):
        """By its output, at the planner's $20 for a million tokens of four characters."""
        return block("PLAN", step, before="x" * int(usd / 20 * 4_000_000))

    monkeypatch.setenv("GITBEAT_MAX_USD", "0.1")
    issue, told = github.issue(), []
    models.script(PLANNER, costs(0.08, plan()))
    models.script(
        EXECUTOR, lambda call: told.append(status(issue)) or use("write", path="x", content="x" * 20_000)
    )
    state = github.say(issue, "/beat run --budget 50")
    assert state.accounting.budget.usd == 0.1
    assert "Over three quarters of the budget" in told[0]
    assert "GITBEAT_MAX_USD must be raised" in from_bot(issue, "escalated")[0]
    assert github.say(issue, "/beat retry --budget 50").phase == "escalated"
    monkeypatch.delenv("GITBEAT_MAX_USD")
    models.script(EXECUTOR, *writes())
    assert github.say(issue, "/beat retry --budget 1").tasks["WP01"].attempts == 1


@pytest.mark.parametrize(
    ("budget", "reason"), [("beats: 2", "2 beats"), ("hours: 0.0000001", "working hours")]
)
def test_beats_and_hours_stop_and_a_retry_grants_them_anew(github, models, budget, reason):
    github.configure(f"{CONFIG}budget: {{{budget}}}\n")
    models.script(PLANNER, plans())
    issue = github.issue("/beat run")
    github.wake(issue)
    assert f"{reason} is spent" in from_bot(issue, "escalated")[0]
    models.script(EXECUTOR, *writes())
    github.say(issue, "/beat retry")
    assert notices(issue) == ["escalated", "pull_opened"]


STARTED = ev.OpStarted(seq=1, op="WP01-1", task="WP01", mode_of_work="mission_step", intent="Greet.")


@pytest.mark.parametrize(
    "debrief", [None, Debrief(intent="Greet."), Debrief(intent="Greet.", change_surface=["a"])]
)
def test_the_writer_refuses_a_changes_finish_without_its_debrief(github, debrief):
    journal = Journal(github.store(), "job", Redactor(), durable=True, heard=lambda event: None)
    journal.record("start", [STARTED])
    with pytest.raises(IncompleteDebrief):
        journal.record("finish", [ev.OpFinished(op="WP01-1", outcome="done", debrief=debrief)])
    assert len(journal.events) == 1
    journal.record("finish", [ev.OpFinished(op="WP01-1", outcome="failed", debrief=Debrief(intent="Greet."))])


def test_the_reader_takes_a_finish_with_no_debrief(github):
    store = github.store()
    events = [
        ev.Opened(seq=1, item="job", title=""),
        STARTED.model_copy(update={"seq": 2}),
        ev.OpFinished(seq=3, op="WP01-1", outcome="done"),
    ]
    state = fold(read_events(store, write_commit(store, None, "old", events_file(events), None)))
    assert (state.seq, state.accounting.ops) == (3, {})
