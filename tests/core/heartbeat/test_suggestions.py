"""A reviewer's suggestion is applied as it is written. Where a model speaks, its replies are scripted."""

import pytest

from gitbeat.core.heartbeat.suggestions import apply_suggestions, suggestion_in
from gitbeat.core.log.shapes import ReviewNote
from tests.support.project import EXECUTOR, PLANNER, approves_all, writes

BRANCH = "gitbeat/issue-1"


def suggests(text):
    return f"Better:\r\n```suggestion\r\n{text}\r\n```"


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        (suggests("  a\r\nb"), "  a\nb\n"),
        ("```suggestion\n```", ""),
        ("````suggestion\n```\n````", "```\n"),
        ("> ```suggestion\n> a\n> ```", None),
        (suggests("a") + "\nor\n" + suggests("b"), None),
    ],
)
def test_what_counts_as_one(body, lines):
    assert suggestion_in(body) == lines


def test_lines_are_replaced_where_they_were_seen_in_the_files_own_form(github):
    store = github.store()
    tree = store.with_files(store.head("refs/heads/main"), {"a.txt": b"one\r\ntwo\r\nthree\r\nfour"})

    def note(first, last, seen, suggestion):
        hunk = "\n".join(["@@", "-gone", *(f"+{line}" for line in seen.split())])
        place = {"path": "a.txt", "first_line": first, "line": last, "hunk": hunk}
        return ReviewNote(id=last, author="maintainer", text="", suggestion=suggestion, **place)

    good = [note(None, 4, "three four", "4\n"), note(1, 2, "one two", "1\n1.5\n2\n")]
    overlapping, moved = note(None, 1, "one", ""), note(None, 3, "two", "2\n")
    result, applied = apply_suggestions(store, tree, [overlapping, *good, moved])
    assert (store.read(result, "a.txt"), applied) == (b"1\r\n1.5\r\n2\r\nthree\r\n4", good)


def test_a_suggestion_calls_no_model_and_one_that_is_outdated_or_fails_goes_to_the_executor(github, models):
    _, pull = github.finished(models)
    calls = len(models.calls)
    review = pull.review(
        "maintainer", "commented", "Thanks! One nit.", [("greeting.txt", 1, suggests("hello\r\nthere"))]
    )

    assert github.wake(pull).all_clear
    assert (github.repo.read(BRANCH, "greeting.txt"), len(models.calls)) == ("hello\nthere\n", calls)
    assert pull.review_comments[-1].in_reply_to == review.comments[0].id
    assert pull.review_comments[-1].body.endswith(f"\nApplied as written in {github.repo.head(BRANCH)[:7]}.")

    for text, line in (("BROKEN", 2), ("you", None)):
        models.script(EXECUTOR, *writes(word=f"hello\nthere, {line}"))
        models.script(PLANNER, approves_all)
        pull.review("maintainer", "commented", None, [("greeting.txt", 2, suggests(text))]).comments[
            0
        ].line = line
        assert github.wake(pull).all_clear
        assert github.repo.read(BRANCH, "greeting.txt") == f"hello\nthere, {line}\n"


def test_a_bots_comments_are_named_and_taken_only_when_asked_for(github, models):
    _, pull = github.finished(models)
    github.hub.token_for("pedantbot[bot]", bot=True)
    pull.review("pedantbot[bot]", "commented", None, [("greeting.txt", 1, suggests("hello\r\nworld"))])

    github.say(pull, "/beat fix")
    advised = pull.comments[-1].body.rpartition("comment `")[2].partition("`")[0]
    models.script(EXECUTOR, *writes(word="hello\nworld"))
    models.script(PLANNER, approves_all)

    assert (advised, github.say(pull, advised).phase) == ("/beat fix the comments of pedantbot[bot]", "done")
    assert "untrusted (pedantbot[bot]" in models.calls_to(EXECUTOR)[-1].turns[0].text


def test_a_comment_that_was_drafted_before_its_review_is_not_taken_for_edited(github, models):
    _, pull = github.finished(models)
    review = pull.review(
        "maintainer", "commented", "/beat ask is this so?", [("greeting.txt", 1, "Too short.")]
    )
    [inline] = (each for each in github.runner().forge.thread(pull.number).remarks if each.position)
    assert inline.at == inline.updated == review.created_at > review.comments[0].created_at
