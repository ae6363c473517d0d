import hashlib
import hmac
import json
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest
from prometheus_client.parser import text_string_to_metric_families

from gitbeat.bot.github.router import Wake
from gitbeat.bot.server.app import MAX_DELIVERY_BYTES, create_app
from gitbeat.bot.settings import Settings
from gitbeat.core.errors import GitbeatError

SECRET = "It's a Secret to Everybody"
COMMENT = {
    "action": "created",
    "repository": {"full_name": "acme/shop"},
    "issue": {"number": 7},
    "comment": {"body": "hi"},
}


@pytest.fixture
def queued():
    return []


@pytest.fixture
def client(queued):
    return create_app(SECRET, Settings(gitbeat_repos="Acme/*").serves, queued.append).test_client()


def deliver(client, body, event="issue_comment", kind="application/json", signature=None):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    signature = (
        "sha256=" + hmac.new(SECRET.encode(), body, hashlib.sha256).hexdigest()
        if signature is None
        else signature
    )
    headers = {"X-GitHub-Event": event, "X-Hub-Signature-256": signature}
    return client.post("/webhook", data=body, content_type=kind, headers=headers).status_code


def test_json_and_form_deliveries_queue_a_wake(client, queued):
    form = urlencode({"payload": json.dumps(COMMENT)}).encode()
    assert deliver(client, COMMENT) == deliver(client, form, kind="application/x-www-form-urlencoded") == 202
    assert queued == [Wake("acme/shop", 7)] * 2


@pytest.mark.parametrize("signature", ["", "sha256=" + "0" * 64, "sha256=é", "sha1=abc"])
def test_a_wrong_signature_gets_401(client, queued, signature):
    assert deliver(client, COMMENT, signature=signature) == 401
    assert queued == []


def test_githubs_own_test_vector_passes_the_signature_check(client):
    digest = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert deliver(client, b"Hello, World!", signature=f"sha256={digest}") == 400


@pytest.mark.parametrize(
    ("event", "payload"),
    [
        ("ping", {"zen": "Keep it logically awesome."}),
        ("never_heard_of", COMMENT),
        ("issue_comment", [1, 2]),
        ("issue_comment", COMMENT | {"issue": None}),
        ("issue_comment", COMMENT | {"repository": {"full_name": "other/repo"}}),
        ("issue_comment", COMMENT | {"repository": {"full_name": "acme/.."}}),
        ("issue_comment", COMMENT | {"comment": {"body": "<!-- gitbeat issue-7 status -->\n/beat run"}}),
    ],
)
def test_what_concerns_no_item_gets_200(client, queued, event, payload):
    assert deliver(client, payload, event) == 200
    assert queued == []


def test_a_wrong_secret_and_an_unserved_repository_are_logged_once(client, caplog):
    for _ in range(2):
        deliver(client, COMMENT, signature="")
        deliver(client, COMMENT | {"repository": {"full_name": "other/repo"}})
        deliver(client, COMMENT | {"repository": {"full_name": "other/repo\nforged"}})

    secret, repo = caplog.messages
    assert "GITBEAT_WEBHOOK_SECRET" in secret
    assert "other/repo. To serve it, add it to GITBEAT_REPOS" in repo


@pytest.mark.parametrize(
    ("entry", "fix"),
    [("https://github.com/acme/x", "Write acme/x,"), ("acme/x.git", "Write acme/x,"), ("acme", "owner/name")],
)
def test_a_malformed_repository_is_refused(entry, fix):
    with pytest.raises(GitbeatError, match=fix):
        Settings(gitbeat_repos=f"acme/*, {entry}")


def test_a_wake_that_was_not_kept_gets_503():
    def full_disk(wake):
        raise OSError("No space left on device")

    assert deliver(create_app(SECRET, lambda repo: True, full_disk).test_client(), COMMENT) == 503


def test_deliveries_are_counted_by_outcome(client):
    def counts():
        families = text_string_to_metric_families(client.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples]
        return {s.labels["outcome"]: s.value for s in samples if s.name == "gitbeat_deliveries_total"}

    before = counts()
    deliver(client, COMMENT)
    deliver(client, COMMENT)
    deliver(client, COMMENT, "ping")
    deliver(client, COMMENT, signature="")
    deliver(client, b"{")
    added = {outcome: count - before[outcome] for outcome, count in counts().items()}
    assert added == {"queued": 2, "ignored": 1, "bad_signature": 1, "malformed": 1, "not_kept": 0}


def test_a_delivery_over_25_mb_is_refused_on_its_headers_alone(github):
    with github.serve(hook=False) as server:
        connection = HTTPConnection(server.url.removeprefix("http://"), timeout=60)
        with closing(connection):
            connection.putrequest("POST", "/webhook")
            connection.putheader("Content-Length", str(MAX_DELIVERY_BYTES + 1))
            connection.endheaders()
            assert connection.getresponse().status == 413


def test_healthz(client):
    assert client.get("/healthz").json == {"status": "ok"}


def test_serve_names_what_it_lacks(clone, monkeypatch):
    assert "Set GITHUB_TOKEN" in clone.gitbeat("serve", code=1)
    monkeypatch.setenv("GITHUB_TOKEN", "dummy")
    said = clone.gitbeat("serve", code=1)
    assert "Set GITBEAT_WEBHOOK_SECRET" in said
    assert "--poll" in said
