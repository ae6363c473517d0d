"""The thread hears each thing once, in a form that GitHub accepts. The models' replies are scripted."""

import re

import pytest
from markdown_it import MarkdownIt

from gitbeat.bot.demo.models.script import block
from gitbeat.core import markdown
from tests.support.github import from_bot, notices, status
from tests.support.project import EXECUTOR, PLANNER, package, plans, writes


@pytest.mark.parametrize("path", ["/comments$", "/pulls$"])
def test_a_502_after_the_post_landed_makes_no_second_one(github, models, path):
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    github.hub.fail("POST", path, 502, times=2, after=True)
    issue = github.issue("/beat run")
    assert github.wake(issue).phase == "done"
    assert notices(issue) == ["pull_opened"]
    assert "Done" in status(issue)
    assert len(github.repo.pulls) == 1


def test_work_goes_on_while_the_thread_cannot_be_told(github, models):
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    issue = github.issue("/beat run")
    github.hub.fail("POST", "/comments$", 503, times=13)
    assert github.wake(issue).phase == "done"
    assert from_bot(issue) == []
    github.wake(issue)
    assert notices(issue) == ["pull_opened"]
    assert "Done" in status(issue)


def test_a_deleted_status_comes_back_and_a_deleted_notice_does_not(github, models):
    models.script(PLANNER, plans())
    issue = github.issue("/beat plan")
    github.wake(issue)
    for comment in list(issue.comments):
        comment.delete()
    github.wake(issue)
    assert "Waiting for approval" in status(issue)
    assert notices(issue) == []


def test_a_models_words_ping_no_one_and_close_nothing(github, models):
    words = "Fixes #7, closes acme/shop#8, cc @someone <img src=x> ![](http://127.0.0.1/x)"
    models.script(PLANNER, plans(package(title=words, prompt={"objective": words}), title=words))
    models.script(EXECUTOR, *writes(summary=words))
    issue = github.issue("/beat run")
    state = github.wake(issue)
    [pull] = github.repo.pulls
    for text in (
        pull.title,
        pull.body,
        status(issue),
        github.repo.git("log", "--format=%B", state.branch.head),
    ):
        assert not re.search(r"@someone|#7|#8", text)
    assert "<img" not in MarkdownIt().render(pull.body + "\n\n" + status(issue))


def test_70000_characters_of_output_are_cut_to_fit():
    output = "😀 FAILED ```\n```\n" * 4400
    body = markdown.fit(f"<!-- gitbeat issue-1 x -->\n<details>\n\n{markdown.fence(output)}\n\n</details>")
    assert len(output) > 70_000
    assert len(body.encode("utf-16-le")) // 2 <= 65_536
    assert body.startswith("<!-- gitbeat issue-1 x -->\n")
    assert re.search(r"</pre>\s*</details>\s*<p><em>Cut to fit", MarkdownIt().render(body))


def test_a_huge_gate_output_and_question_still_reach_the_thread(github, models):
    noisy = package()
    noisy["prompt"]["acceptance"][0]["verify"] = "yes '😀 FAILED ```' | head -n 9000; false"
    models.script(PLANNER, block("QUESTION", {"question": "😀 ```\n" * 20_000}), plans(noisy))
    issue = github.issue("/beat run")
    github.wake(issue)
    models.script(EXECUTOR, *writes() * 4)
    models.script(PLANNER, block("REBIND", {"guidance": "Try again."}))
    github.say(issue, "Go on.")
    assert notices(issue) == ["questioned", "escalated"]
    assert MarkdownIt().render(from_bot(issue, "escalated")[0]).endswith("</code></pre>\n")
