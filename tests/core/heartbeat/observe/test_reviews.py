"""Reviews and their threads. The models' replies are scripted."""

import json
import re

from gitbeat.bot.demo.models.script import block, use
from tests.support.github import BOT, from_bot
from tests.support.project import EXECUTOR, PLANNER, approves_all, plans, report, writes


def replies_to(pull, first):
    return [each.body for each in pull.review_comments if (each.in_reply_to, each.author) == (first.id, BOT)]


def test_a_review_is_met_point_by_point_and_requested_again(github, models):
    _, pull = github.finished(models)
    comments = [("greeting.txt", 1, text) for text in ("Add a BANG.", "Why lower case?", "SETTLED already.")]
    review = pull.review("maintainer", "changes_requested", "Keep it ONE line.", comments)
    bang, why, settled = review.comments
    settled.resolve()
    bang.reply("outsider", "STRANGER's wish")
    said = {
        f"comment-{bang.id}": "ADDED.",
        f"comment-{why.id}": "The OTHERS are.",
        f"review-{review.id}": "KEPT.",
    }
    models.script(EXECUTOR, use("write", path="greeting.txt", content="hello\n!\n"), report(answers=said))
    models.script(PLANNER, approves_all)
    assert pull.requested_reviewers == []
    state = github.wake(pull)

    assert [each.id for each in state.tasks["FIX01"].package.criteria] == [
        f"review-{review.id}",
        f"comment-{bang.id}",
        f"comment-{why.id}",
    ]
    assert "Keep it ONE line." in models.calls_to(PLANNER)[-1].text.partition("Judge each criterion")[2]
    assert not any(word in models.calls_to(EXECUTOR)[-1].text for word in ("SETTLED", "STRANGER"))
    assert '"answers"?: {string: string}' in models.calls_to(EXECUTOR)[-1].text
    assert "“ADDED.”" in replies_to(pull, bang)[0]
    assert "“The OTHERS are.”" in replies_to(pull, why)[0]
    assert "“KEPT.”" in from_bot(pull, "reply")[0]
    assert (replies_to(pull, settled), pull.requested_reviewers) == ([], ["maintainer"])

    # It is requested once, and a follow-up to the bot's reply is for the bot.
    pull.review("maintainer", "approved", "Thanks!")
    why.reply("maintainer", "Which others?")
    bang.reply("maintainer", "Thanks")
    models.script(PLANNER, block("ANSWER", {"answer": "The FAREWELL."}))
    github.say(pull, "/beat fix")
    assert "> The FAREWELL." in replies_to(pull, why)[1]
    assert "No review comment is open" in from_bot(pull, "acknowledged")[0]
    assert (len(replies_to(pull, bang)), pull.requested_reviewers) == (1, [])


def test_questions_in_a_review_and_on_its_lines(github, models):
    _, pull = github.finished(models)
    models.script(
        PLANNER, block("ANSWER", {"answer": "It was ASKED for."}), block("ANSWER", {"answer": "A WORD."})
    )
    pull.review("maintainer", "commented", "Why this word?")
    github.wake(pull)
    assert "> It was ASKED for." in from_bot(pull, "answered")[0]

    github.repo.commit("maintainer", "theirs", {"greeting.txt": "one\ntwo\nTHREE\n"}, "Mine", start="main")
    theirs = github.repo.open_pull("maintainer", "Mine", "Look.", "theirs", "main")
    [asked] = theirs.review(
        "maintainer", "commented", None, [("greeting.txt", 3, "/beat ask what is it", 2)]
    ).comments
    github.wake(theirs)
    assert "diff (greeting.txt:2-3): @@ -0,0 +1,3 @@\n  | +one\n  | +two\n  | +THREE" in models.calls[-1].text
    assert "> A WORD." in replies_to(theirs, asked)[0]


def test_fix_under_a_thread_that_ends_in_a_decision_and_asks_for_a_new_file(github, models):
    _, pull = github.finished(models)
    [first] = pull.review("outsider", "commented", None, [("greeting.txt", 1, "Rename it?")]).comments
    first.reply("outsider", "Or DELETE it.")
    first.reply("maintainer", "No: PIN it with a test in a new file.")
    first.reply("maintainer", "/beat fix")
    first.reply("outsider", "LATE remark")

    def widens(call):
        repair = json.loads(re.search("(?m)^the repair: (.*)", call.text)[1])
        more = {"owned_files": ["greeting.txt", "checks/pin.sh"], "create_intent": ["checks/pin.sh"]}
        return plans(repair | more)

    models.script(EXECUTOR, *writes("checks/pin.sh", "grep -x hello greeting.txt"))
    models.script(PLANNER, widens, approves_all)
    # A stranger has been read, so a person approves the wider scope.
    assert github.wake(pull).phase == "awaiting_approval"
    seen = models.calls_to(EXECUTOR)[-1].text
    assert "untrusted (outsider, on greeting.txt:1): Rename it?" in seen
    assert "untrusted (outsider, in reply): Or DELETE it.\nwriter (maintainer, in reply): No: PIN it" in seen
    assert "LATE" not in seen
    state = github.say(pull, "/beat approve")
    assert github.repo.git("show", f"{state.branch.head}:checks/pin.sh") == "grep -x hello greeting.txt"
    assert len(replies_to(pull, first)) == 1


def test_a_review_whose_threads_are_resolved_costs_one_look(github, models):
    _, pull = github.finished(models)
    pull.review("maintainer", "commented", None, [("greeting.txt", 1, "Never mind.")]).comments[0].resolve()
    paths = []
    github.hub.on_request = lambda method, path, when: when == "before" and paths.append(path)
    assert [github.wake(pull).phase for _ in range(2)] == ["done"] * 2
    assert paths.count("/api/graphql") == 1
