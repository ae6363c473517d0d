"""Every fault of every API ends in a bounded retry or a clear stop. Faults and replies are scripted."""

import re

import pytest

from gitbeat.bot.demo.models.script import ScriptedReply, say
from gitbeat.core.agents.providers.retries import ATTEMPTS
from tests.standins.models.faults import Endless, broken, fail
from tests.support.apis import NAMES, choose
from tests.support.github import from_bot
from tests.support.project import package, plans, writes

NO_MONEY = {
    "anthropic": fail(400, "You have reached your specified API usage limits."),
    "openai": fail(429, "You exceeded your current quota, please check your plan and billing details."),
    "openai-chat": fail(429, "You exceeded your current quota, please check your plan and billing details."),
}
TOO_LONG = {
    "anthropic": [fail(400, "prompt is too long: 9 tokens > 8 maximum")],
    "openai": [broken("context_length_exceeded")],
    # It is asked once more, with no room set aside for the reply.
    "openai-chat": [fail(400, "the request exceeds the available context size")] * 2,
}


@pytest.fixture(params=NAMES)
def api(request):
    return request.param


def test_an_outage_stops_with_its_fix_and_spends_no_attempt(job, clone, models, api, monkeypatch):
    _, executor = choose(api, models, monkeypatch)
    stops = [
        ([fail(401)], "API key.*GITBEAT_EXECUTOR_API_KEY"),
        ([fail(429)] * ATTEMPTS, "rate limited.*Try again later"),
        ([fail(529)] * ATTEMPTS, "unavailable.*529.*Try again"),
        ([NO_MONEY[api]], "spend limit.*raise the limit"),
        ([broken()] * ATTEMPTS, "unavailable.*ended early.*Try again"),
        (TOO_LONG[api], "too long.*set GITBEAT_EXECUTOR to a model with a larger"),
    ]
    for number, (steps, words) in enumerate(stops):
        models.script(executor, *steps)
        shown = clone.gitbeat("retry", "job", code=1) if number else job.run(package(), code=1)
        assert re.search(words, " ".join(shown.rpartition("needs a person")[2].split()))
        assert (models.unused(), models.unscripted) == (0, [])
    assert clone.events(type="implemented") == []

    write, report = writes()
    invalid = ScriptedReply(
        calls=[("write", '{"path": "greeting.txt", '), ("write", {"file": 1}), ("rm", {})]
    )
    models.script(executor, fail(429), fail(529), broken(), broken("server_error"), invalid, write, report)
    clone.gitbeat("retry", "job")
    not_json, wrong, unknown = models.calls[-2].turns[-1].results
    assert "Give one JSON object" in not_json
    assert "path: Field required" in wrong
    assert "no tool rm" in unknown
    assert clone.status()["tasks"][0]["attempts"] == 1
    assert job.landed() == ["greeting.txt"]


def test_a_refusal_stops_and_a_cut_reply_is_asked_for_again(github, models, api, monkeypatch):
    planner, _ = choose(api, models, monkeypatch)
    models.script(planner, say("I will not.", "refusal"))
    issue = github.issue("/beat plan")
    github.wake(issue)
    assert "refused the request. Reword it" in from_bot(issue, "escalated")[0]

    models.script(
        planner, ScriptedReply("Let me", [("read", {"path": "greeting.txt"})], "max_tokens"), plans()
    )
    assert github.say(issue, "/beat plan").phase == "awaiting_approval"
    assert "Not run" in models.calls[-1].turns[-1].results[0]


def test_a_stream_without_end_stops_the_item_and_is_charged(job, clone, models, monkeypatch):
    monkeypatch.setenv("GITBEAT_MODEL_TIMEOUT", "1")
    monkeypatch.setenv("GITBEAT_EXECUTOR_PRICE", "input=0 output=10")
    models.script(NAMES["anthropic"][1], Endless(b": ping\n\n", pause=0.01))
    assert "did not end in 1 second," in " ".join(job.run(package(), code=1).split())
    assert [spent["usd"] for spent in clone.events(type="spent")] == [0.32]
    assert clone.events(type="implemented") == []
