import json
import subprocess
import sys
import threading
import traceback
from dataclasses import replace

import pytest
from flask import Response

from gitbeat.bot.demo.models.script import ScriptedReply, say, use
from gitbeat.bot.loopback import Loopback
from gitbeat.core.agents.conversation import Model, ModelError, ToolResult, ToolSpec, Turn, Usage, View
from gitbeat.core.agents.providers import retries
from gitbeat.core.agents.providers.anthropic_client import client_for
from gitbeat.core.agents.providers.connect import check_model, connect
from gitbeat.core.errors import Cancelled
from tests.standins.models.faults import broken, fail
from tests.standins.models.standin import ModelStandIn

pytestmark = pytest.mark.usefixtures("no_pauses")

NAME = "claude-sonnet-5-6"
MODEL = Model("anthropic", NAME, "GITBEAT_PLANNER", api_key="a-key")
VIEW = View("You plan.", [Turn("user", "Fix it."), Turn("assistant", "What?"), Turn("user", "The parser.")])
READ = ToolSpec("read", "Read a file.", {"type": "object", "properties": {"path": {"type": "string"}}})


@pytest.fixture
def models():
    with ModelStandIn() as models:
        yield models


def start(models, *steps, view=VIEW, cancel=None, **changes):
    models.script(NAME, *steps)
    model = replace(MODEL, **{"base_url": models.url, "api_key": models.key} | changes)
    return connect(model, view, [READ], cancel or threading.Event())


def send_to_raw(*events):
    """For streams that the stand-in, being well behaved, never sends."""
    body = "".join(f"event: x\ndata: {json.dumps(event)}\n\n" for event in events)
    with Loopback(Response(body, mimetype="text/event-stream")) as server:
        return connect(replace(MODEL, base_url=server.url), VIEW, [], threading.Event()).send()


def test_a_tool_loop_only_appends_and_returns_its_thinking(models):
    both = ScriptedReply("Looking.", [("read", {"path": "é" * 200}), ("read", {})])
    chat = start(models, both, say("Done."))
    reply = chat.send()
    assert (reply.stop, reply.text) == ("tools", "Looking.")
    assert [(call.name, call.arguments) for call in reply.calls] == both.calls
    reply.calls[0].arguments.clear()
    chat.add_results([ToolResult(reply.calls[0], "text"), ToolResult(reply.calls[1], "no path", failed=True)])
    assert chat.send().stop == "done"

    first, second = (call.raw["messages"] for call in models.calls)
    assert second[:3] == first
    assert [block["type"] for block in second[3]["content"]] == ["thinking", "text", "tool_use", "tool_use"]
    assert [block["is_error"] for block in second[4]["content"]] == [False, True]
    assert models.calls[1].turns[3].calls == both.calls
    assert {call.raw["stream"] for call in models.calls} == {True}


def test_each_call_reads_what_the_last_one_cached(models):
    view = View("rule " * 1000, [Turn("user", "Go.")])
    chat = start(models, say("One."), say("Two."), say("Three."), view=view)
    first = chat.send().usage
    chat.add_text("More.")
    second = chat.send().usage
    assert (first.input, first.cache_read) == (0, 0)
    assert second.cache_read == first.cache_write > 1250
    assert 0 < second.cache_write < 100
    assert second.output > 1
    assert start(models, view=replace(view, turns=[Turn("user", "Other.")])).send().usage.cache_read > 1250


@pytest.mark.parametrize("follow_up", [None, "Go on."])
@pytest.mark.parametrize(
    ("answer", "stop", "text"),
    [
        (ScriptedReply("Hi."), "done", "Hi."),
        (ScriptedReply("Hi.", stop="stop_sequence"), "done", "Hi."),
        (ScriptedReply("Hi.", stop="tool_use"), "done", "Hi."),
        (ScriptedReply("Hi.", stop="not_yet_invented"), "done", "Hi."),
        (ScriptedReply(""), "done", ""),
        (ScriptedReply(" \n"), "done", " \n"),
        (ScriptedReply("Hal", stop="max_tokens"), "cut", "Hal"),
        (ScriptedReply("", stop="max_tokens"), "cut", ""),
        (ScriptedReply("", [("read", {"path": "a"}), ("read", {"path": "b"})], "max_tokens"), "cut", ""),
        (ScriptedReply("Wait.", stop="pause_turn"), "again", "Wait."),
        (ScriptedReply("", stop="pause_turn"), "again", ""),
        (ScriptedReply("Bad.", [("read", {})], "schema_enforcement_failed"), "again", ""),
        (ScriptedReply("No.", [("read", {})], "refusal"), "refused", "No."),
        (ScriptedReply("So", [("read", {})], "model_context_window_exceeded"), "overflow", "So"),
    ],
)
def test_the_request_after_any_reply_is_valid(models, answer, stop, text, follow_up):
    chat = start(models, answer, say("Next."), say("Last."))
    reply = chat.send()
    assert (reply.stop, reply.text, reply.calls) == (stop, text, ())
    assert reply.usage.output > 0
    if follow_up:
        chat.add_text(follow_up)
    assert chat.send().text == "Next."
    chat.add_text("And?")
    assert chat.send().text == "Last."


def test_a_paused_turn_goes_back_and_a_failed_one_does_not(models):
    chat = start(models, say("Bad.", "schema_enforcement_failed"), say("Wait.", "pause_turn"), say("Done."))
    assert [chat.send().stop for _ in range(3)] == ["again", "again", "done"]
    assert models.calls[1].raw == models.calls[0].raw
    assert (models.calls[2].turns[-1].role, models.calls[2].turns[-1].text) == ("assistant", "Wait.")


def test_blank_and_undecodable_text_is_made_sendable(models):
    chat = start(models, use("read"), say("Done."), view=View(" ", [Turn("user", "")]))
    chat.add_results([ToolResult(chat.send().calls[0], "")])
    chat.add_text("caf\udce9")
    assert chat.send().text == "Done."
    assert models.calls[1].text == "(empty)\n(no output)\ncaf?"


def test_arguments_that_are_not_json_reach_the_tool_as_text():
    call = {"type": "tool_use", "id": "t", "name": "read", "input": {}}
    reply = send_to_raw(
        {"type": "message_start", "message": {"usage": {"input_tokens": 7, "cache_read_input_tokens": None}}},
        {"type": "content_block_start", "index": 0, "content_block": call},
        {
            "type": "content_block_delta",
            "index": 0,
            "delta": {"type": "input_json_delta", "partial_json": "{x"},
        },
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 3}},
        {"type": "message_stop"},
    )
    assert (reply.calls[0].arguments, reply.usage) == ("{x", Usage(input=7, output=3))


def test_a_malformed_stream_is_a_model_error():
    with pytest.raises(ModelError, match="malformed"):
        send_to_raw({"type": "message_start", "message": None})


@pytest.mark.parametrize(
    "trouble",
    [*(fail(status) for status in (200, 408, 409, 429, 500, 503, 529)), broken(), broken("overloaded_error")],
)
def test_passing_trouble_is_retried_with_the_same_request(models, trouble):
    assert start(models, trouble, say("Fine.")).send().text == "Fine."
    assert models.calls[0].raw == models.calls[1].raw


@pytest.mark.parametrize(
    ("header", "waited"), [("7", 7), ("86400", retries.MAX_DELAY), ("soon", 0), ("-1", 0), ("nan", 0)]
)
def test_retry_after_is_obeyed_up_to_a_cap(models, header, waited):
    waits, cancel = [], threading.Event()
    cancel.wait = waits.append
    start(models, fail(429, headers={"Retry-After": header}), say("Fine."), cancel=cancel).send()
    assert waits == [waited]


@pytest.mark.parametrize(
    ("step", "attempts", "words"),
    [
        (fail(402), 1, "out of credit.*Add credit"),
        (fail(400, "You have reached your specified API usage limits."), 1, "spend limit.*raise the limit"),
        (fail(403), 1, "may not use.*GITBEAT_PLANNER_API_KEY"),
        (fail(400, "prompt is too long: 9 tokens > 8 maximum"), 1, "too long for.*smaller piece"),
        (fail(413), 1, "too long for"),
        (fail(400, "data retention is required"), 1, "refused.*data retention"),
        (broken("invalid_request_error"), 1, "refused"),
        (fail(429), retries.ATTEMPTS, "rate limited.*later"),
        (fail(529), retries.ATTEMPTS, "unavailable.*529.*Try again"),
        (broken(), retries.ATTEMPTS, "unavailable.*ended early"),
    ],
)
def test_a_final_failure_names_the_cause_and_the_fix(models, step, attempts, words):
    models.always(NAME, step)
    with pytest.raises(ModelError, match=words):
        start(models).send()
    assert len(models.calls) == attempts


def test_a_wrong_key_or_model_names_its_setting(models):
    with pytest.raises(ModelError, match=r"rejected.*ANTHROPIC_API_KEY or GITBEAT_PLANNER_API_KEY"):
        start(models, api_key="wrong").send()
    with pytest.raises(ModelError, match=r"no model claude-2.*Set GITBEAT_PLANNER"):
        start(models, name="claude-2").send()


def test_a_server_that_is_down_is_an_outage():
    with ModelStandIn() as models:
        chat = start(models)
    with pytest.raises(ModelError, match=r"unavailable.*connection failed.*GITBEAT_PLANNER_BASE_URL"):
        chat.send()


def test_a_key_that_the_server_echoes_is_never_shown(models):
    with pytest.raises(ModelError) as caught:
        start(models, fail(401, f"bad key {models.key}")).send()
    assert "bad key [key]" in str(caught.value)
    assert models.key not in "".join(traceback.format_exception(caught.value))


def test_nothing_is_sent_once_cancelled(models):
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(Cancelled):
        start(models, say("Hi."), cancel=cancel).send()
    assert models.calls == []


def test_cancelling_ends_a_backoff(models):
    cancel = threading.Event()
    cancel.wait = lambda _: cancel.set()
    with pytest.raises(Cancelled):
        start(models, fail(529), say("Hi."), cancel=cancel).send()
    assert models.unused() == 1


@pytest.mark.parametrize("silent", [False, True])
def test_cancelling_ends_a_call_in_flight(models, silent):
    cancel, release = threading.Event(), threading.Event()

    def step(call):
        cancel.set()
        if silent:
            release.wait()
        return say("Late.")

    try:
        with pytest.raises(Cancelled):
            start(models, step, cancel=cancel).send()
    finally:
        release.set()


def test_the_environment_changes_neither_key_nor_address(models, monkeypatch):
    with ModelStandIn() as other:
        for name in ("ANTHROPIC_BASE_URL", "http_proxy"):
            monkeypatch.setenv(name, other.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "other")
        monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "Authorization: Bearer other")
        assert start(models, say("Hi.")).send().text == "Hi."


def test_runs_share_a_client(models):
    built = client_for.cache_info().misses
    for _ in range(2):
        start(models, say("Hi.")).send()
    assert client_for.cache_info().misses == built + 1


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"provider": "acme"}, "GITBEAT_PLANNER names an unknown provider"),
        ({"api_key": None}, "set ANTHROPIC_API_KEY or GITBEAT_PLANNER_API_KEY"),
        ({"api_key": "a-key\n"}, "line break"),
        ({"base_url": "localhost:80"}, "GITBEAT_PLANNER_BASE_URL"),
        ({"base_url": "http://127.0.0.1:port"}, "GITBEAT_PLANNER_BASE_URL"),
    ],
)
def test_a_model_that_cannot_work_is_refused_before_any_request(changes, words):
    with pytest.raises(ModelError, match=words):
        check_model(replace(MODEL, **changes))


def test_a_command_needs_no_key_and_has_no_conversation():
    command = Model("command", "agent --token s3cret", "GITBEAT_EXECUTOR")
    check_model(command)
    with pytest.raises(ModelError, match=r"^GITBEAT_EXECUTOR is a command"):
        connect(command, VIEW, [], threading.Event())


def test_checking_a_model_loads_no_slow_library():
    program = (
        "import sys\n"
        "from gitbeat.core.agents.conversation import Model\n"
        "import gitbeat.core.agents.meter\n"
        "from gitbeat.core.agents.providers.connect import check_model\n"
        "model = Model('anthropic', 'claude-opus-5-6', 'X', api_key='k')\n"
        "check_model(model)\n"
        "print(sys.modules.keys() & {'anthropic', 'openai', 'genai_prices'})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
