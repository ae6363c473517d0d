"""What other vendors' servers send and demand, and replies without end. All of it is scripted."""

import threading

import httpx2
import pytest

from gitbeat.bot.demo.models.script import ScriptedReply, say, use
from gitbeat.core.agents.conversation import (
    Model,
    ModelError,
    Rejected,
    ToolResult,
    ToolSpec,
    Turn,
    View,
    Wasted,
)
from gitbeat.core.agents.providers import bounds
from gitbeat.core.agents.providers.connect import connect
from gitbeat.core.agents.providers.deltas import merged
from tests.standins.models.chat_vendors import THINKING_TOKENS, THOUGHT
from tests.standins.models.faults import Endless, broken, fail
from tests.standins.models.standin import WORKSPACE, ModelStandIn

pytestmark = pytest.mark.usefixtures("no_pauses")

VIEW = View("You plan.", [Turn("user", "Fix it.")])
READ = ToolSpec("read", "Read a file.", {"type": "object", "properties": {"path": {"type": "string"}}})
LOOKS = ScriptedReply("Looking. " * 20, [("read", {"path": "a"}), ("read", {"path": "b"})])
LONG_VIEW = View("rule " * 1000, [Turn("user", "Fix it."), Turn("assistant", "What?"), Turn("user", "That.")])
AZURE = "/azure/deployments/mine"
APIS = [
    ("anthropic", "claude-opus-5-6", ""),
    ("openai", "gpt-6.2-sol", "/v1"),
    ("openai-chat", "m", "/local/v1"),
]


@pytest.fixture(scope="module")
def server():
    with ModelStandIn() as standin:
        yield standin


@pytest.fixture
def start(server):
    def start(provider, name, path, *steps, view=VIEW, **more):
        server.script(name, *steps)
        model = Model(provider, name, "GITBEAT_PLANNER", server.url + path, server.key, **more)
        return connect(model, view, [READ], threading.Event())

    server.calls.clear()
    server.refused.clear()
    yield start
    assert (server.unused(), server.unscripted) == (0, [])


def tool_loop(start, path):
    chat = start("openai-chat", "m", path, LOOKS, LOOKS, say("Done."))
    for _ in range(2):
        reply = chat.send()
        assert (reply.text, [(call.name, call.arguments) for call in reply.calls]) == (
            LOOKS.text,
            LOOKS.calls,
        )
        chat.add_results([ToolResult(call, "text") for call in reply.calls])
    chat.add_text("Finish now.")
    assert chat.send().text == "Done."
    return reply


def test_geminis_signatures_go_back_and_its_thinking_is_charged(start, server):
    assert tool_loop(start, "/gemini/").usage.output > THINKING_TOKENS
    assert server.refused == []
    body = server.calls[1].raw
    del body["messages"][2]["tool_calls"][0]["extra_content"]
    with httpx2.Client(trust_env=False, headers={"Authorization": f"Bearer {server.key}"}) as client:
        assert (
            "missing a thought_signature"
            in client.post(f"{server.url}/gemini/chat/completions", json=body).text
        )


def test_mistrals_parts_are_read_and_go_back_whole(start, server):
    tool_loop(start, "/mistral")
    assert server.calls[1].raw["messages"][2]["content"] == [
        {"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]},
        {"type": "text", "text": LOOKS.text},
    ]
    options, order = server.refused
    assert "stream_options" in options and "after role 'tool'" in order


def test_a_field_that_a_server_will_not_take_back_is_left_out(start, server, monkeypatch):
    def deltas(self, message):
        return [{"reasoning_content": "Hm."}, {"content": message["content"]}]

    monkeypatch.setattr("tests.standins.models.chat_vendors.MistralApi.deltas", deltas)
    chat = start("openai-chat", "m", "/mistral", say("One."), say("Two."), say("Three."))
    assert [chat.send().text for _ in range(3)] == ["One.", "Two.", "Three."]
    assert sum("reasoning_content" in each for each in server.refused) == 1


@pytest.mark.parametrize(
    "api",
    [
        ("openai-chat", "anthropic/claude-sonnet-5.6", "/openrouter"),
        ("anthropic", "claude-opus-5-6", "/older"),
    ],
)
def test_claude_behind_a_gateway_reads_all_that_the_last_call_cached(start, server, api):
    chat, cached = start(*api, LOOKS, LOOKS, LOOKS, view=LONG_VIEW), 0
    for _ in range(3):
        reply = chat.send()
        assert (reply.usage.input, reply.usage.cache_read) == (0, cached)
        cached += reply.usage.cache_write
        chat.add_results([ToolResult(call, "text") for call in reply.calls])
    later = start(*api, say("Hi."), view=View(LONG_VIEW.system, [Turn("user", "Other.")]))
    assert later.send().usage.cache_read >= 1250
    assert server.refused == []


def test_a_gateway_that_refuses_cache_marks_is_asked_without_them(start, server):
    chat = start("openai-chat", "claude-sonnet-5-6", "/snowflake", say("One."), say("Two."))
    assert [chat.send().text for _ in range(2)] == ["One.", "Two."]
    assert len(server.refused) == 1


def test_mistrals_cached_tokens_are_counted(start):
    chat = start("openai-chat", "m", "/mistral", say("One."), say("Two."), view=LONG_VIEW)
    assert [chat.send().usage.cache_read > 1250 for _ in range(2)] == [False, True]


@pytest.mark.parametrize("path", ["/snowflake", "/slipping"])
def test_calls_are_read_with_no_finish_reason_and_with_a_piece_under_the_next_index(start, path):
    tool_loop(start, path)


def test_a_tool_call_that_the_server_refuses_is_asked_for_again_with_the_reason(start, server):
    bad = broken("tool_use_failed")
    chat = start("openai-chat", "m", "/groq", bad, use("read", path="a"), *[bad] * 4)
    first, second = chat.send(), chat.send()
    assert (first.stop, second.stop) == ("again", "tools") and first.usage.input > 0
    assert "missing properties: 'path'" in server.calls[1].turns[-1].text
    chat.add_results([ToolResult(second.calls[0], "text")])
    assert [chat.send().stop for _ in range(3)] == ["again"] * 3
    with pytest.raises(ModelError, match=r"tool_use_failed.*another model"):
        chat.send()


def test_the_cause_that_a_router_passes_on_is_shown(start):
    with pytest.raises(ModelError, match="Provider returned error: Your region is blocked"):
        start("openai-chat", "m", "/openrouter", fail(403, "Your region is blocked")).send()


@pytest.mark.parametrize("api", APIS)
def test_an_image_error_in_a_stream_is_a_rejection_so_that_the_run_goes_on_without_it(start, api):
    with pytest.raises(Rejected, match="image_parse_error"):
        start(*api, broken("image_parse_error")).send()


@pytest.mark.parametrize("api", APIS)
def test_a_stream_that_breaks_is_charged_and_a_refused_request_is_not(start, api):
    def read(usage):
        return usage.input + usage.cache_read + usage.cache_write

    whole = start(*api, fail(529), say("Hi.")).send().usage
    assert read(start(*api, say("Hi.")).send().usage) == read(whole)
    mended = start(*api, broken(), say("Hi.")).send().usage
    assert read(mended) >= 2 * read(whole) and mended.output > whole.output
    with pytest.raises(Wasted, match="unavailable") as caught:
        start(*api, *[broken()] * 6).send()
    assert read(caught.value.usage) >= 6 * read(whole)


def test_words_are_joined_and_signatures_are_not():
    said = {"type": "reasoning.text", "index": 0}
    sealed = {"type": "reasoning.encrypted", "index": 0, "data": "abc"}
    parts = [said | {"text": "a"}, said | {"text": "a", "signature": "s"}, sealed]
    pieces = [{"reasoning": "a", "reasoning_details": [part], "signature": "s"} for part in parts]
    assert merged(pieces) == {
        "reasoning": "aaa",
        "reasoning_details": [said | {"text": "aa", "signature": "s"}, sealed],
        "signature": "s",
    }


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_azures_address_keeps_its_query(start, ending):
    tool_loop(start, f"{AZURE}{ending}?api-version=2024-10-21")
    with pytest.raises(ModelError, match=r"404.*GITBEAT_PLANNER_BASE_URL"):
        start("openai-chat", "m", AZURE + ending).send()


def test_a_key_that_is_tied_to_no_workspace(start):
    place = ("anthropic", "claude-opus-5-6", "/workspaces")
    with pytest.raises(ModelError, match="Set ANTHROPIC_WORKSPACE_ID"):
        start(*place).send()
    assert start(*place, say("Hi."), workspace=WORKSPACE).send().text == "Hi."


def test_effort_is_sent_in_each_apis_own_words(start, server):
    for api in APIS:
        start(*api, say("Hi."), effort="low").send()
    messages, responses, chat = (call.raw for call in server.calls)
    assert messages["output_config"] == responses["reasoning"] == {"effort": "low"}
    assert chat["reasoning_effort"] == "low"
    with pytest.raises(ModelError, match=r"refused the effort max.*GITBEAT_PLANNER_EFFORT"):
        start(*APIS[2], fail(400, "This model does not support thinking."), effort="max").send()


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(
    ("body", "seconds", "why"),
    [
        ({"piece": b": ping\n\n", "pause": 0.01}, 0.5, "did not end.*GITBEAT_MODEL_TIMEOUT"),
        ({"piece": b"x" * 50_000}, 60, "grew past 1 MB"),
        ({"piece": b"x" * 50_000, "status": 500}, 60, "grew past 1 MB"),
        ({"piece": b"x" * 500_000, "gzip": True, "pause": 0.01}, 60, "grew past 1 MB"),
    ],
)
def test_a_reply_without_end_is_cut_off_once_and_charged(start, monkeypatch, api, body, seconds, why):
    start(*api, say("Warm.")).send()  # so that loading the SDK takes none of the time
    monkeypatch.setattr(bounds, "MAX_REPLY_BYTES", 10**6)
    with pytest.raises(Wasted, match=why) as caught:
        start(*api, endless := Endless(**body), seconds=seconds).send()
    assert caught.value.usage.input > 0 and caught.value.usage.output == bounds.MAX_OUTPUT_TOKENS
    assert endless.hung_up.wait(30)
