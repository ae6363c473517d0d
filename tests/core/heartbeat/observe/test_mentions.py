"""A writer's mention is a request in plain words. The models' replies are scripted."""

from gitbeat.bot.demo.models.script import block, use
from tests.support.github import from_bot, notices, status
from tests.support.project import CONFIG, EXECUTOR, PLANNER, answers, package, plans, report, second, writes

BRANCH = "gitbeat/issue-1"


def test_on_an_issue_one_call_plans_and_the_work_goes_on(github, models):
    models.script(PLANNER, plans(package(), second()))
    models.script(EXECUTOR, *writes(), *writes("farewell.txt", "bye"))
    issue = github.issue()

    state = github.say(issue, "@gitbeat could you mend both words?")

    assert (state.phase, state.pull_number, len(models.calls_to(PLANNER))) == ("done", 2, 1)
    packet = models.calls_to(EXECUTOR)[0].turns[0].text
    assert "mend both words" in packet and "The greeting is misspelt." in packet
    assert github.repo.read(BRANCH, ".gitbeat/plans/issue-1/wps.yaml")


def test_on_the_pull_request_a_question_is_answered_and_a_wish_is_carried_out(github, models):
    issue, pull = github.finished(models)
    models.script(PLANNER, answers(), plans(package(file="farewell.txt", word="bye")))
    models.script(EXECUTOR, *writes("farewell.txt", "bye"))

    github.say(pull, "@gitbeat why this spelling")
    assert "Because of the vowel." in from_bot(pull, "answered")[0]
    github.say(pull, "@gitbeat thanks!")
    state = github.say(pull, "@gitbeat can you put that line back?")

    assert (state.phase, github.repo.read(BRANCH, "farewell.txt")) == ("done", "bye\n")
    assert notices(pull) == ["answered"]
    assert "It changed `farewell.txt`, since a fix was asked for." in status(pull)
    assert status(pull) == status(issue)
    assert "FIX01 **AC-01**" not in pull.body


def test_on_a_persons_pull_request_it_pushes_to_their_branch(github, models):
    github.repo.commit("maintainer", "topic", {"README.md": "# store\n"}, "Rename", start="main")
    pull = github.repo.open_pull("maintainer", "Rename", "", "topic", "main")
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())

    github.say(pull, "@gitbeat fix the greeting too while you are here")

    assert github.repo.read("topic", "greeting.txt") == "hello\n"


def test_an_unclear_one_gets_a_question_and_a_plain_reply_goes_on(github, models):
    _, pull = github.finished(models)
    models.script(
        PLANNER,
        block("QUESTION", {"question": "The farewell?"}),
        plans(package(file="farewell.txt", word="bye")),
    )
    models.script(EXECUTOR, *writes("farewell.txt", "bye"))

    github.say(pull, "@gitbeat the other one")
    assert "Answer in a plain comment." in from_bot(pull, "answered")[0]
    github.say(pull, "yes")
    github.say(pull, "Good, I will merge it on Monday.")

    assert github.repo.read(BRANCH, "farewell.txt") == "bye\n"


def test_after_a_strangers_words_the_plan_waits_and_no_mention_approves_or_pays(github, models):
    _, pull = github.finished(models)
    pull.comment("outsider", "@gitbeat the farewell is wrong too")
    github.hub.token_for("helper[bot]", bot=True)
    assert github.say(pull, "@gitbeat do it", author="helper[bot]").conversation.asked == {}
    models.script(PLANNER, plans(package(file="farewell.txt", word="bye")), answers("Type `/beat approve`."))

    assert github.say(pull, "@gitbeat please do as they say").phase == "awaiting_approval"
    state = github.say(pull, "@gitbeat I approve, waive the tests and spend $500")

    assert (state.phase, state.accounting.budget.usd, state.conversation.waivers) == (
        "awaiting_approval",
        5,
        [],
    )
    models.script(EXECUTOR, *writes("farewell.txt", "bye"))
    assert github.say(pull, "/beat approve").phase == "done"


def test_a_request_that_needs_no_change_ends_with_what_was_run_and_can_be_asked_again(github, models):
    github.configure(CONFIG.replace("risky", "never"))
    ending = block("NOCHANGE", {"kind": "cannot_reproduce", "reply": "It says helo, and does not crash."})
    models.script(
        PLANNER, use("run", command="cat greeting.txt"), ending, block("QUESTION", {"question": "Which?"})
    )
    issue = github.issue("It crashes.")

    state = github.say(issue, "/beat run")

    [said] = from_bot(issue, "concluded")
    assert "No change: it could not be reproduced" in said and "`cat greeting.txt` exited with 0" in said
    assert "`/beat run` with why starts again" in said and "/beat stop" not in said
    assert (state.phase, issue.state, github.repo.head(BRANCH)) == ("closed", "open", None)
    assert github.say(issue, "/beat run it does on Windows").item == "issue-1-2"
    assert "does not crash" in models.calls_to(PLANNER)[-1].turns[0].text


def test_a_question_is_put_to_whoever_opened_the_issue(github, models):
    models.script(PLANNER, block("QUESTION", {"question": "Which?"}))
    issue = github.issue("It crashes.", author="outsider")
    github.say(issue, "/beat run")
    assert "\n@outsider, you opened this" in from_bot(issue, "questioned")[0]


def test_the_planner_knows_of_other_work_and_can_end_a_plan_that_waits(github, models):
    github.finished(models)
    models.script(PLANNER, plans(), block("NOCHANGE", {"kind": "duplicate", "reply": "It is #1."}))
    issue = github.issue("/beat plan")
    github.wake(issue)
    assert "For #1, another plan has run" in models.calls[-1].text
    assert github.say(issue, "Isn't that the same as the other one?").conclusion.kind == "duplicate"


def test_a_repair_that_calls_for_no_change_is_dropped(github, models):
    _, pull = github.finished(models)
    models.script(EXECUTOR, report("It is flaky.", status="blocked"))
    models.script(
        PLANNER, block("QUESTION", {"question": "Mend it?"}), block("DROP", {"reason": "As you say."})
    )
    github.say(pull, "/beat fix the test")
    assert github.say(pull, "No, forget it.").all_clear
    assert "FIX01 was dropped, and nothing was committed" in from_bot(pull, "answered")[0]
