"""OpenAI's two APIs, one conversation at a time. The replies are scripted."""

import json
import threading
import traceback
from dataclasses import replace

import pytest
from flask import Request, Response

from gitbeat.bot.demo.models.script import ScriptedReply, say, use
from gitbeat.bot.loopback import Loopback
from gitbeat.core.agents.conversation import Model, ModelError, ToolResult, ToolSpec, Turn, Usage, View
from gitbeat.core.agents.providers.connect import connect
from gitbeat.core.agents.providers.openai_client import client_for
from gitbeat.core.errors import Cancelled
from tests.standins.models.faults import broken, fail
from tests.standins.models.standin import ModelStandIn

VIEW = View("You plan.", [Turn("user", "Fix it."), Turn("assistant", "What?"), Turn("user", "The parser.")])
READ = ToolSpec("read", "Read a file.", {"type": "object", "properties": {"path": {"type": "string"}}})
KINDS = ["responses", "chat", "local"]

pytestmark = pytest.mark.usefixtures("no_pauses")


@pytest.fixture(scope="module")
def server():
    """One address for all tests, so that they share a client."""
    with ModelStandIn() as standin:
        yield standin


@pytest.fixture
def models(server):
    yield server
    for record in (server.calls, server.refused):
        record.clear()
    server.local.__init__()
    assert (server.unused(), server.unscripted) == (0, [])


def start(models, kind, *steps, view=VIEW, cancel=None, **changes):
    model = {
        "responses": Model("openai", "gpt-6.2-sol", "GITBEAT_PLANNER", models.openai_url, models.key),
        "chat": Model("openai-chat", "gpt-5.6", "GITBEAT_PLANNER", models.openai_url, models.key),
        "local": Model("openai-chat", "small:8b", "GITBEAT_PLANNER", models.local_url),
    }[kind]
    models.script(model.name, *steps)
    return connect(replace(model, **changes), view, [READ], cancel or threading.Event())


@pytest.fixture(scope="module")
def raw():
    """For streams that the stand-in never sends. Returns the reply and the request's headers."""
    last = {}

    @Request.application
    def app(request):
        last["headers"] = request.headers
        return Response(last["body"], mimetype="text/event-stream")

    def send(*events, provider="openai-chat", key=None):
        last["body"] = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
        model = Model(provider, "any", "GITBEAT_PLANNER", loopback.url, key)
        return connect(model, VIEW, [], threading.Event()).send(), last["headers"]

    with Loopback(app) as loopback:
        yield send


def delta(finish_reason=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish_reason}]}


def piece(name=None, arguments=None, **fields):
    return delta(tool_calls=[{"function": {"name": name, "arguments": arguments}, **fields}])


@pytest.mark.parametrize("kind", KINDS)
def test_a_tool_loop_only_appends(models, kind):
    both = ScriptedReply("Looking.", [("read", {"path": "é" * 200}), ("read", {})])
    chat = start(models, kind, both, say("Done."))
    reply = chat.send()
    assert (reply.stop, reply.text) == ("tools", "Looking.")
    assert [(call.name, call.arguments) for call in reply.calls] == both.calls
    chat.add_results([ToolResult(reply.calls[0], "caf\udce9"), ToolResult(reply.calls[1], "", failed=True)])
    assert chat.send().stop == "done"

    first, second = (call.raw.get("input") or call.raw["messages"] for call in models.calls)
    assert second[: len(first)] == first
    assert models.calls[1].turns[3].calls == both.calls
    assert models.calls[1].turns[4].results == ["caf?", "Error: (no output)"]
    assert {call.raw["stream"] for call in models.calls} == {True}


def test_responses_stores_nothing_and_returns_reasoning_and_phase(models):
    chat = start(models, "responses", ScriptedReply("Looking.", [("read", {})]), say("Done."))
    chat.add_results([ToolResult(chat.send().calls[0], "text")])
    chat.send()
    request = models.calls[1].raw
    reasoning, message, *_ = request["input"][4:]
    assert (request["store"], reasoning["type"], message["phase"]) == (False, "reasoning", "commentary")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("answer", "stop", "text"),
    [
        (ScriptedReply(""), "done", ""),
        (ScriptedReply("Hal", stop="max_tokens"), "cut", "Hal"),
        (ScriptedReply("", stop="max_tokens"), "cut", ""),
        (ScriptedReply("", [("read", {"path": "a"}), ("read", {"path": "b"})], "max_tokens"), "cut", ""),
        (ScriptedReply("No.", [("read", {})], "refusal"), "refused", "No."),
        (ScriptedReply("So", [("read", {})], "content_filter"), "refused", "So"),
    ],
)
def test_the_request_after_any_reply_is_valid(models, kind, answer, stop, text):
    chat = start(models, kind, answer)
    reply = chat.send()
    assert (reply.stop, reply.text, reply.calls) == (stop, text, ())
    if stop != "refused":
        models.script(models.calls[0].model, say("Next."))
        chat.add_text("Go on.")
        assert chat.send().text == "Next."


@pytest.mark.parametrize("kind", ["responses", "chat"])
def test_cached_tokens_are_counted_once(models, kind):
    view = View("rule " * 1000, [Turn("user", "Go.")])
    chat = start(models, kind, say("One."), say("Two."), view=view)
    first = chat.send().usage
    chat.add_text("More.")
    second = chat.send().usage
    assert (first.cache_read, second.input) == (0, 0)
    assert second.cache_read == first.cache_write > 1250
    assert 0 < second.cache_write < 200
    if kind == "responses":
        later = start(models, kind, say("Three."), view=replace(view, turns=[Turn("user", "Other.")]))
        assert later.send().usage.cache_read > 1250


def test_hosted_chat_learns_its_options_once_a_run(models):
    chat = start(models, "chat", say("One."), say("Two."))
    assert [chat.send().text for _ in range(2)] == ["One.", "Two."]
    assert len(models.refused) == 2
    assert {"max_completion_tokens", "reasoning_effort"} <= models.calls[1].raw.keys()


def test_a_model_with_no_tools_over_chat_names_the_other_provider(models):
    with pytest.raises(ModelError, match=r"Set GITBEAT_PLANNER to openai:gpt-6\.3-astra"):
        start(models, "chat", name="gpt-6.3-astra").send()


def test_a_small_window_is_used_without_an_output_limit_until_it_is_full(models):
    models.local.context = 4096
    chat = start(models, "local", say("One."))
    assert chat.send().text == "One."
    assert "max_tokens" not in models.calls[0].raw
    chat.add_text("word " * 4000)
    with pytest.raises(ModelError, match=r"too long.*larger context window"):
        chat.send()


def test_a_prompt_that_the_server_silently_shortened_stops_the_run(models):
    models.local.context, models.local.truncates = 2048, True
    chat = start(models, "local", say("One."), say("Nonsense."))
    assert chat.send().text == "One."
    chat.add_text("word " * 4000)
    with pytest.raises(ModelError, match=r"read 2048 tokens.*OLLAMA_CONTEXT_LENGTH"):
        chat.send()


def test_a_sloppy_server_still_makes_a_valid_history_and_is_counted(models):
    models.local.sloppy = True
    calls = [("read", {"path": "a"}), ("read", {"path": "b"}), ("read", "{not json")]
    chat = start(models, "local", ScriptedReply(calls=calls), say("Done."))
    reply = chat.send()
    assert (reply.stop, [(call.name, call.arguments) for call in reply.calls]) == ("tools", calls)
    assert reply.usage.input > 0 < reply.usage.output
    chat.add_results([ToolResult(call, "text") for call in reply.calls])
    assert chat.send().text == "Done."


@pytest.mark.parametrize(
    "chunks",
    [
        [piece("read", '{"a"'), piece(None, ": 1}"), piece("read", "{}")],
        [piece("read", '{"a"', index=0), piece("read", ": 1}", index=0), piece("read", "", index=1)],
        [piece("read", '{"a"', index=0), piece("read", "{}", index=1), piece(None, ": 1}", index=0)],
        [piece("read", {"a": 1}, id="same"), piece("read", {}, id="same")],
        [delta(function_call={"name": "read", "arguments": '{"a": 1}'}), piece("read", None, id="b")],
    ],
)
def test_calls_are_told_apart_however_they_are_streamed(raw, chunks):
    reply, _ = raw(*chunks, delta("stop"))
    assert [(call.name, call.arguments) for call in reply.calls] == [("read", {"a": 1}), ("read", {})]
    assert len({call.id for call in reply.calls}) == 2


def test_a_stream_with_no_finish_reason_is_whole_only_if_something_marks_its_end(raw):
    counted = {"usage": {"prompt_tokens": 70, "completion_tokens": 3}}
    assert raw(delta(content="Hi."), counted)[0].text == "Hi."
    with pytest.raises(ModelError, match="ended early"):
        raw(delta(content="H") | counted, delta(content="i") | counted)


@pytest.mark.parametrize("prompt_tokens", [1070, 70])
def test_a_gateways_count_may_hold_claudes_cached_tokens_or_not(raw, prompt_tokens):
    cached = {"cache_creation_input_tokens": 400, "prompt_tokens_details": {"cached_tokens": 600}}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 3, "total_tokens": 1073} | cached
    assert raw(delta("stop") | {"usage": usage})[0].usage == Usage(70, 600, 400, 3)


def test_tokens_that_count_as_both_read_and_written_are_charged_once(raw):
    details = {"cached_tokens": 60, "cache_write_tokens": 60}
    usage = {"prompt_tokens": 60, "completion_tokens": 3, "prompt_tokens_details": details}
    assert raw(delta("stop") | {"usage": usage})[0].usage == Usage(cache_read=60, output=3)


def test_groqs_count_is_read_from_its_own_field(raw):
    usage = {"prompt_tokens": 60, "completion_tokens": 3}
    assert raw(delta("stop") | {"x_groq": {"usage": usage}})[0].usage == Usage(input=60, output=3)


def test_reasoning_is_no_part_of_the_text_and_null_counts_are_none(raw):
    usage = {"prompt_tokens": 70, "completion_tokens": 3, "prompt_tokens_details": {"cached_tokens": None}}
    reply, _ = raw(delta(reasoning="Hm."), delta("stop", content="Hi."), {"choices": None, "usage": usage})
    assert (reply.text, reply.usage) == ("Hi.", Usage(input=70, output=3))


@pytest.mark.parametrize(
    ("provider", "event", "words"),
    [
        ("openai-chat", {"choices": [{"delta": {"content": 1}}]}, "malformed"),
        ("openai-chat", delta("abort"), "ended early"),
        ("openai-chat", {"error": {"code": 500, "message": "exceeds the context size"}}, "too long"),
        ("openai-chat", {"choices": [{"error": {"code": 402, "message": "No."}}]}, "out of credit"),
        ("openai", {"type": "response.completed", "response": None}, "malformed"),
        ("openai", {"type": "error", "code": "insufficient_quota", "message": "No."}, "out of credit"),
        ("openai", delta("stop"), "no Responses API stream"),
    ],
)
def test_a_strange_stream_is_a_model_error(raw, provider, event, words):
    with pytest.raises(ModelError, match=words):
        raw(event, provider=provider, key="a-key")


@pytest.mark.parametrize("key", [None, "its-own"])
def test_nothing_from_the_environment_is_sent(raw, monkeypatch, key):
    client_for.cache_clear()
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer ambient\nX-Other: ambient")
    _, headers = raw(delta("stop"), key=key)
    assert headers.get("Authorization") == (key and f"Bearer {key}")
    assert "ambient" not in str(headers)


def test_a_key_is_never_shown_even_in_part(models):
    with pytest.raises(ModelError, match="OPENAI_API_KEY or GITBEAT_PLANNER_API_KEY") as caught:
        start(models, "responses", fail(401, f"Not {models.key}, nor sk-ab********yz.")).send()
    assert "Not [key], nor [key]." in str(caught.value)
    assert models.key not in "".join(traceback.format_exception(caught.value))


def test_a_wrong_address_or_a_blocked_prompt_is_not_retried(models):
    with pytest.raises(ModelError, match=r"GITBEAT_PLANNER_BASE_URL, which usually ends in /v1"):
        start(models, "local", base_url=models.url).send()
    with pytest.raises(ModelError, match=r"refused.*invalid_prompt"):
        start(models, "responses", broken("invalid_prompt")).send()


@pytest.mark.parametrize("kind", ["responses", "local"])
def test_cancelling_ends_a_call_in_flight(models, kind):
    cancel = threading.Event()
    with pytest.raises(Cancelled):
        start(models, kind, lambda call: cancel.set() or use("read"), cancel=cancel).send()
