"""What comes with a request: the thread, linked issues and images. The models' replies are scripted."""

import base64
import json
import struct
from datetime import timedelta

import pytest
from flask import Flask, request

from gitbeat.bot.demo.models.script import block
from gitbeat.bot.github import attachments
from gitbeat.bot.github.attachments import GitHubAttachments
from gitbeat.bot.github.credential import Credential
from gitbeat.bot.loopback import Loopback
from gitbeat.core.agents.images import image_links
from gitbeat.core.agents.providers.bounds import estimate_tokens
from gitbeat.core.errors import GitbeatError
from gitbeat.core.heartbeat.observe.links import issue_links
from gitbeat.core.text import tokens
from tests.standins.models.faults import fail
from tests.support.apis import NAMES, choose
from tests.support.github import from_bot, status
from tests.support.project import EXECUTOR, PLANNER, approves_all, plans, writes

ANSWER = block("ANSWER", {"answer": "I see."})


def png(width=1, height=1):
    return b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", width, height)


def images_in(call, *contents):
    return [json.dumps(call.raw).count(base64.b64encode(each).decode()) for each in contents]


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("details in #1, GH-2 and (Acme/Shop#3); #1 again", [1, 2, 3]),
        ("[it](https://hub.test/acme/shop/pull/4/files) https://hub.test/acme/shop/issues/5#top", [4, 5]),
        ("other/repo#6 https://hub.test/other/repo/issues/7", ["other/repo#6", "other/repo#7"]),
        ("`#1` <!-- #2 --> &#35;x a#3 #4b #0 https://else.test/acme/shop/issues/5 https://a.test/b#6", []),
    ],
)
def test_links(text, links):
    assert issue_links([text], "https://hub.test/acme/shop/issues/9") == links


def test_a_request_brings_the_thread_and_its_links_and_says_what_it_could_not(github, models):
    details = github.issue("The word is ALOHA.", author="reporter", title="Details")
    details.comment("maintainer", "In CAPITALS. See #5.")
    github.issue("DELETED").delete("maintainer")
    moved = github.issue("MOVED")
    moved.transfer("maintainer", github.hub.create_repo("acme/other", {"a": "b"}))
    issue = github.issue("details in #1, #2, #3, #99 and other/repo#7")
    github.issue("UNLINKED")
    issue.comment("outsider", "Read #5 too.")
    issue.comment("maintainer", "The value is 42.")
    models.script(PLANNER, plans())
    state = github.say(issue, "/beat run use the value from my comment above")

    seen = models.calls[0].text
    assert "writer (maintainer): The value is 42." in seen
    assert "untrusted (reporter, in #1): Details\n  | \n  | The word is ALOHA." in seen
    assert "writer (maintainer, in #1): In CAPITALS." in seen
    assert not any(word in seen for word in ("DELETED", "MOVED", "UNLINKED"))
    assert state.phase == "awaiting_approval"
    for left_out in ("#2 (deleted)", "#3 (moved", "#99 (it does not exist", "`other/repo#7` (in another"):
        assert left_out in status(issue)
        assert left_out in seen


def test_fix_brings_the_conversation_to_the_executor(github, models):
    details = github.issue("End with a BANG.")
    models.script(PLANNER, plans(), approves_all)
    models.script(EXECUTOR, *writes(), *writes(word="hello\n42!"))
    github.wake(github.issue("/beat run"))
    pull = github.repo.pulls[-1]
    pull.comment("maintainer", "The value is 42.")
    github.say(pull, f"/beat fix use the value from my comment above, as in #{details.number}")
    assert all(
        text in models.calls_to(EXECUTOR)[-1].text for text in ("The value is 42.", "End with a BANG.")
    )


def test_threads_of_2000_comments_are_bounded(github, models):
    linked, issue = github.issue("LINKED report"), github.issue("THE report, like #1")
    for thread in (linked, issue):
        for number in range(2000):
            author = "maintainer" if number == 5 else f"person-{number}"
            comment = thread.comment_class(thread, author, f"remark {number}. " + "word " * 200)
            comment.created_at -= timedelta(minutes=1)
            thread.comments.append(comment)
    models.script(PLANNER, ANSWER)
    github.say(issue, "/beat ask what now")
    seen = models.calls[0].text
    assert all(
        text in seen for text in ("THE report", "LINKED report", "(maintainer): remark 5.", "remark 1999.")
    )
    assert tokens(seen) < 16_000
    assert len(github.hub.traffic) < 120
    assert "1970 older comments of #2; 1990 older comments of #1" in from_bot(issue, "answered")[0]


@pytest.mark.parametrize("api", NAMES)
def test_an_image_goes_to_a_model_that_takes_it_and_one_that_refuses_goes_on(
    github, models, monkeypatch, api
):
    planner, _ = choose(api, models, monkeypatch)
    models.script(planner, ANSWER, fail(400, "This model does not support image input."), ANSWER)
    issue = github.issue(f"![broken]({github.hub.attach(png())})")
    github.say(issue, "/beat ask what is it\n/beat ask and again")
    assert [images_in(call, png()) for call in models.calls] == [[1], [1], [0]]
    assert "You are not shown these images" in models.calls[2].text
    assert all("> I see." in each for each in from_bot(issue))


def test_bad_images_are_left_out_and_the_run_goes_on(github, models):
    heard, elsewhere = [], Flask(__name__)
    elsewhere.before_request(lambda: heard.append(request.path))
    attach = github.hub.attach
    with Loopback(elsewhere) as other:
        urls = {
            attach(png(2, 2), private_to="acme/shop"): None,
            attach(png() + bytes(4_000_000)): "over 3.75 MB",
            attach(b"<svg/>"): "not a PNG",
            attach(png(10, 9000)): "over 8,000 pixels",
            attach(f"{other.url}/user-attachments/assets/a"): "leads away",
            attach(png(3, 3)): "only 5 are fetched",
            f"{other.url}/user-attachments/assets/b": "not attached on GitHub",
        }
        models.script(PLANNER, plans())
        models.script(EXECUTOR, *writes())
        issue = github.issue("\n".join(f'<img width="9" src="{url}">' for url in urls))
        assert github.say(issue, "/beat run").phase == "done"
    assert [images_in(call, png(2, 2), png(3, 3), png(10, 9000)) for call in models.calls[:2]] == [
        [1, 0, 0]
    ] * 2
    assert [reason for reason in urls.values() if reason and reason not in status(issue)] == []
    assert heard == []


def test_a_store_gets_no_token(hub, monkeypatch):
    heard, app = [], Flask(__name__)

    @app.get("/1/a.png")
    def stored():
        heard.append(request.headers.get("Authorization"))
        return png()

    with Loopback(app) as store:
        monkeypatch.setitem(attachments.STORES, hub.url, (store.url,))
        files = GitHubAttachments(hub.url, hub.api_url, "acme/shop", Credential(hub.token_for("maintainer")))
        assert files.fetch(hub.attach(f"{store.url}/1/a.png?signed=1"), 100) == png()
        with pytest.raises(GitbeatError, match="answered 404"):
            files.fetch(f"{store.url}/1/gone.png", 100)
    assert heard == [None]


@pytest.mark.parametrize(
    ("url", "held"),
    [
        ("https://github.com/user-attachments/assets/0a-1b", True),
        ("https://github.com/acme/shop/assets/12/0a-1b", True),
        ("https://private-user-images.githubusercontent.com/1/2-0a.png?jwt=a.b-c_d", True),
        ("http://github.com/user-attachments/assets/0a", False),
        ("https://github.com/user-attachments/assets/../../settings", False),
        ("https://github.com/acme/../assets/12/0a", False),
        ("https://github.com@else.test/user-attachments/assets/0a", False),
        ("https://user-images.githubusercontent.com.else.test/1/a.png", False),
        ("https://raw.githubusercontent.com/acme/shop/main/a.png", False),
    ],
)
def test_which_addresses_are_attachments(url, held):
    """Only the text is judged: nothing is fetched."""
    assert GitHubAttachments("https://github.com", "", "acme/shop", Credential()).holds(url) == held


def test_only_images_that_github_would_show_count_and_none_is_charged_as_text():
    text = "![a](one) `![b](no)` <IMG alt=x SRC='two?a&amp;b'>\n\n<!-- <img src=no> -->\n\n    ![c](no)"
    assert list(image_links(text)) == ["one", "two?a&b"]
    assert estimate_tokens({"url": "data:image/png;base64," + "A" * 3_000_000}) < 6000


def test_nothing_is_quoted_twice_but_an_issue_that_was_edited(github, models):
    models.script(PLANNER, plans(), ANSWER, ANSWER)
    issue = github.issue("FIRST report\n/beat plan BRIEFLY")
    github.wake(issue)
    github.say(issue, "SECOND thought")
    issue.edit("maintainer", "EDITED report\n/beat plan BRIEFLY")
    issue.comment("maintainer", "/beat ask and now").created_at += timedelta(seconds=2)
    github.wake(issue)
    counts = [models.calls[-1].text.count(word) for word in ("FIRST", "BRIEFLY", "SECOND", "EDITED")]
    assert counts == [1, 1, 1, 1]
