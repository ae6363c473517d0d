"""Replies without end, from a server on this machine."""

import gzip
import itertools
import threading
import time
import tracemalloc
from datetime import UTC, datetime

import pytest
from flask import Flask, Response, request

from gitbeat.bot.github import transport
from gitbeat.bot.github.api import Api
from gitbeat.bot.github.forge import GitHubForge
from gitbeat.bot.loopback import Loopback
from gitbeat.core.errors import GitbeatError, Unreachable
from gitbeat.core.recent import Recent

MEGABYTE = b" " * transport.MEGABYTE


def serving(reply):
    app = Flask(__name__)
    app.add_url_rule("/<path:_>", view_func=lambda _: reply())
    return Loopback(app)


def read(server):
    return GitHubForge(Api(server.url, "a-token"), "acme/shop").issues_since(datetime.now(UTC))


@pytest.mark.parametrize("packed", [False, True])
def test_a_reply_of_a_gigabyte_is_dropped_at_the_limit_and_not_asked_for_again(packed):
    chunk, headers = (gzip.compress(MEGABYTE), {"Content-Encoding": "gzip"}) if packed else (MEGABYTE, {})
    replies = [Response(itertools.repeat(chunk, 1024), headers=headers)]
    tracemalloc.start()
    try:
        with serving(replies.pop) as server, pytest.raises(GitbeatError, match="list issues is over 32 MB"):
            read(server)
        assert tracemalloc.get_traced_memory()[1] < 2 * transport.MAX_REPLY_BYTES
    finally:
        tracemalloc.stop()


def test_a_reply_that_drips_is_cut_off_and_its_connection_closed(monkeypatch, no_pauses):
    monkeypatch.setattr(transport, "REQUEST_SECONDS", 0.1)
    closed = threading.Event()

    def drip():
        try:
            while True:
                yield b" "
                time.sleep(0.01)
        finally:
            closed.set()

    with serving(lambda: Response(drip())) as server:
        with pytest.raises(Unreachable, match="Timeout"):
            read(server)
        assert closed.wait(60)


@pytest.mark.parametrize(
    ("limit", "value", "said"),
    [
        ("MAX_READ_REQUESTS", 5, "over 5 pages"),
        ("MAX_READ_BYTES", 1000, "MB"),
        ("READ_SECONDS", 0.05, "seconds"),
    ],
)
def test_a_list_whose_pages_never_end_is_given_up(monkeypatch, limit, value, said):
    monkeypatch.setattr(transport, limit, value)
    pages = itertools.count(2)

    def page():
        link = f'<{request.base_url}?page={next(pages)}>; rel="next"'
        return [{"id": 1, "url": request.base_url}], {"Link": link}

    with serving(page) as server, pytest.raises(GitbeatError, match=said):
        api = Api(server.url, "a-token")
        api.call("list", lambda: list(api.github.get_repo("acme/shop").get_issues_comments()), needs="")


def test_a_jobs_log_is_read_for_its_end_unless_it_has_none(monkeypatch):
    monkeypatch.setattr(transport, "MAX_READ_BYTES", 3 * transport.MEGABYTE)
    logs = [itertools.repeat(MEGABYTE), [MEGABYTE, MEGABYTE, b"the end"]]
    with serving(lambda: Response(logs.pop())) as server:
        assert transport.download_tail(f"{server.url}/log", 8) == b" the end"
        with pytest.raises(transport.TooMuch, match="over 3 MB"):
            transport.download_tail(f"{server.url}/log", 8)


def test_what_is_kept_is_bounded_and_the_least_used_goes_first():
    recent = Recent(10)
    for key in "abb":
        recent.put(key, key, 4)
    recent.get("a")
    recent.put("c", "c", 4)
    assert [recent.get(key) for key in "abc"] == ["a", None, "c"]
