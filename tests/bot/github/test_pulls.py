"""Drafts, and comments on the lines of a pull request."""

import pytest

from gitbeat.bot.github.api import Api
from gitbeat.bot.github.forge import GitHubForge
from gitbeat.core.errors import Unreachable
from gitbeat.core.heartbeat.forge import Refused
from tests.support.openapi import check_traffic

BOT = "gitbeat[bot]"
TEXT = "".join(f"line {number}\n" for number in range(1, 21))


@pytest.fixture
def repo(hub, no_pauses):
    made = hub.create_repo("acme/notes", {"long.txt": TEXT, "same.txt": "same\n", "gone.txt": "gone\n"})
    made.commit("acme", "work", {"long.txt": TEXT.replace("line 10", "ten"), "gone.txt": None}, "Change")
    yield made
    check_traffic(hub)


def connect(hub, **options):
    return GitHubForge(Api(hub.api_url, hub.accounts.issue_token(BOT, **options)), "acme/notes")


@pytest.fixture
def forge(hub, repo):
    return connect(hub)


@pytest.fixture
def pull(repo):
    return repo.open_pull(BOT, "Change", "Why", "work", "main")


@pytest.mark.parametrize(("asked", "allowed"), [(True, True), (True, False), (False, True)])
def test_a_draft_is_opened_where_the_repository_has_them(repo, forge, asked, allowed):
    repo.allows_drafts = allowed
    opened = forge.open_pull("work", "main", "Change", "Why", draft=asked)
    [pull] = repo.pulls
    assert {opened.draft, pull.draft, forge.find_pull("work").draft} == {asked and allowed}


def test_another_refusal_of_a_draft_is_not_tried_again(hub, forge, pull):
    with pytest.raises(Refused, match="already exists"):
        forge.open_pull("work", "main", "Change", "Why", draft=True)
    assert [each.status for each in hub.traffic if each.method == "POST"] == [422]


def test_a_pull_request_becomes_a_draft_and_ready_again(hub, forge, pull):
    posts = []
    hub.on_request = lambda method, path, when: (method, when) == ("POST", "before") and posts.append(path)
    for draft in (False, True, True, False):
        forge.set_draft(pull.number, draft=draft)
        assert (pull.draft, forge.thread(pull.number).pull.draft) == (draft, draft)
    assert posts == ["/api/graphql"] * 2


def test_a_change_of_draft_whose_answer_was_lost_still_succeeds(hub, forge, pull):
    hub.fail("POST", "graphql$", 502, after=True)
    forge.set_draft(pull.number, draft=True)
    assert pull.draft


@pytest.mark.parametrize("cause", ["not supported", "closed", "not accessible"])
def test_a_change_of_draft_can_be_refused(hub, repo, pull, cause):
    repo.allows_drafts = cause != "not supported"
    if cause == "closed":
        pull.close("acme")
    forge = connect(hub, without=["pull_requests"] if cause == "not accessible" else [])
    with pytest.raises(Refused, match=cause):
        forge.set_draft(pull.number, draft=True)
    assert not pull.draft


def test_a_comment_is_on_its_line_within_the_diff_and_else_on_the_file(repo, forge, pull):
    forge.thread(pull.number)
    for line in (7, 10, 13, 6, 14, None):
        forge.comment_on_line(pull.number, repo.head("work"), "long.txt", line, "Look.")
    forge.comment_on_line(pull.number, repo.head("work"), "gone.txt", 1, "Look.")
    assert [each.line for each in pull.review_comments] == [7, 10, 13, None, None, None, None]
    inline = [each for each in forge.thread(pull.number).remarks if each.kind == "inline"]
    assert {(each.author, each.body) for each in inline} == {(BOT, "Look.")}
    assert [each.position.path for each in inline] == ["long.txt"] * 6 + ["gone.txt"]
    assert [each.position.line for each in inline[:3]] == [7, 10, 13]


@pytest.mark.parametrize("line", [1, None])
@pytest.mark.parametrize(
    ("ref", "path", "field"),
    [("work", "same.txt", "path"), ("main", "long.txt", "commit_id"), ("unknown", "long.txt", "commit_id")],
)
def test_a_comment_outside_the_pull_request_is_refused(repo, forge, pull, ref, path, field, line):
    with pytest.raises(Refused, match=field):
        forge.comment_on_line(pull.number, repo.head(ref) or "f" * 40, path, line, "Look.")
    assert not pull.reviews


def test_a_comment_whose_answer_was_lost_is_not_repeated(hub, repo, forge, pull):
    hub.fail("POST", "comments$", 502, after=True)
    with pytest.raises(Unreachable):
        forge.comment_on_line(pull.number, repo.head("work"), "long.txt", 10, "Look.")
    assert len(pull.review_comments) == 1
