"""Exact replies from GitHub: its rate limits, and pages of results that are broken. No socket is opened."""

import json
from datetime import UTC, datetime

import pytest
import requests
import responses
from responses.registries import OrderedRegistry

from gitbeat.bot.github import api
from gitbeat.bot.github.forge import GitHubForge
from gitbeat.core.errors import Unreachable
from gitbeat.core.heartbeat.forge import Refused

URL = "https://github.invalid:8443/api/v3"
ISSUES = f"{URL}/repos/acme/shop/issues"
COMMENTS = f"{ISSUES}/1/comments"
# GitHub links to later pages by the repository's id.
PAGE_TWO = f"{URL}/repositories/7/issues?page=2"
NOW = 1_800_000_000


class Clock:
    def __init__(self):
        self.slept = []

    def time(self):
        return NOW + sum(self.slept)

    monotonic = time

    def sleep(self, seconds):
        self.slept.append(seconds)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    monkeypatch.setattr(api, "time", made := Clock())
    monkeypatch.setattr("gitbeat.core.clock.time", made)
    monkeypatch.setattr("gitbeat.core.clock._origin", None)
    monkeypatch.setattr(api, "_limited_until", {})
    return made


@pytest.fixture
def replies():
    """Each is given once and in order, and a test fails if one is left over."""
    with responses.RequestsMock(registry=OrderedRegistry) as mock:
        yield mock


def forge(token="a-token"):
    return GitHubForge(api.Api(URL, token), "acme/shop")


def spent(seconds):
    return {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(NOW + seconds)}


@pytest.mark.parametrize("status", [403, 429])
@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"Retry-After": "7"}, 7),
        ({"Retry-After": "0"}, 0),
        (spent(30), 31),
        (spent(-30), 1),
        (spent(3000) | {"Retry-After": "7"}, 7),
        (spent(3000) | {"X-RateLimit-Remaining": "12"}, 60),
        ({}, 60),
    ],
)
def test_a_short_limit_is_waited_out_even_for_a_post(replies, clock, status, headers, wait):
    limit = {"message": "You have exceeded a secondary rate limit."}
    replies.post(COMMENTS, status=status, headers=headers, json=limit)
    replies.post(COMMENTS, status=201, json={"id": 5})
    assert forge().post(1, "Hello.") == 5
    assert clock.slept == [wait]


@pytest.mark.parametrize("status", [403, 429])
@pytest.mark.parametrize("headers", [{"Retry-After": "3000"}, spent(2999)])
def test_a_long_limit_holds_off_every_wake_with_that_token_until_it_ends(replies, clock, status, headers):
    replies.post(COMMENTS, status=status, headers=headers, json={"message": "API rate limit exceeded"})
    for number in (5, 6):
        replies.post(COMMENTS, status=201, json={"id": number})
    with pytest.raises(Unreachable, match="rate limit exceeded"):
        forge().post(1, "Hello.")
    with pytest.raises(Unreachable, match="another 3000 seconds"):
        forge().post(1, "Hello.")
    assert (len(replies.calls), clock.slept) == (1, [])
    assert forge("another-token").post(1, "Hello.") == 5
    clock.sleep(3000)
    assert forge().post(1, "Hello.") == 6


def test_a_limit_that_never_lifts_is_given_up_on(replies, clock):
    for _ in range(4):
        replies.post(COMMENTS, status=429, headers={"Retry-After": "5"}, json={})
    with pytest.raises(Unreachable, match="429"):
        forge().post(1, "Hello.")
    assert clock.slept == [5] * 3


def test_a_403_that_is_no_limit_names_the_permission(replies, clock):
    headers = spent(30) | {"X-RateLimit-Remaining": "4999"}
    replies.post(COMMENTS, status=403, headers=headers, json={"message": "Resource not accessible"})
    with pytest.raises(Refused, match="Issues: write"):
        forge().post(1, "Hello.")
    assert clock.slept == []


def page(number):
    times = dict.fromkeys(("created_at", "updated_at"), "2026-01-01T00:00:00Z")
    post = {"id": number, "body": "", "user": {"login": "reporter", "type": "User"}, **times}
    issue = {"number": number, "url": f"{ISSUES}/{number}", "title": "Bug", "state": "open", "labels": []}
    return json.dumps([post | issue])


def two_pages(replies, **second):
    replies.get(ISSUES, body=page(1), headers={"Link": f'<{PAGE_TWO}>; rel="next"'})
    replies.get(PAGE_TWO, **second)


def listed():
    return [thread.number for thread in forge().issues_since(datetime(2026, 1, 1, tzinfo=UTC))]


BROKEN = {
    "an error": {"status": 502, "body": "<html>Bad Gateway</html>"},
    "a limit": {"status": 429, "headers": {"Retry-After": "1"}, "json": {}},
    "a dropped connection": {"body": requests.ConnectionError()},
    "half of the JSON": {"body": page(2)[:40]},
    "a proxy's page": {"body": "<html>Please wait</html>"},
    "nothing": {"body": ""},
}


@pytest.mark.parametrize("broken", BROKEN.values(), ids=BROKEN)
def test_a_broken_page_is_read_again_and_nothing_is_lost_or_doubled(replies, broken):
    two_pages(replies, **broken)
    two_pages(replies, body=page(2))
    assert listed() == [1, 2]


@pytest.mark.parametrize("broken", BROKEN.values(), ids=BROKEN)
def test_a_page_that_stays_broken_never_passes_for_the_end_of_the_list(replies, broken):
    for _ in range(4):
        two_pages(replies, **broken)
    with pytest.raises(Unreachable, match="list issues"):
        listed()


@pytest.mark.parametrize("reply", [{"status": 502}, {"status": 201, "body": '{"id": 5, "bo'}])
def test_a_post_that_may_have_been_carried_out_is_not_repeated(replies, reply):
    replies.post(COMMENTS, **reply)
    with pytest.raises(Unreachable):
        forge().post(1, "Hello.")
    assert len(replies.calls) == 1
