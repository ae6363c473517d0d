import threading
from concurrent.futures import ThreadPoolExecutor

import anthropic
import pytest

from gitbeat.bot.demo.models.script import block, say, use
from tests.standins.models.faults import broken, fail
from tests.standins.models.standin import ModelStandIn

NAME = "claude-sonnet-5-6"
CACHE = {"type": "ephemeral"}
TOOL = {"name": "read", "input_schema": {"type": "object"}}
CALL = {"type": "tool_use", "id": "t1", "name": "read", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "t1", "content": "text"}


@pytest.fixture
def models():
    with ModelStandIn() as models:
        yield models


def text(words, **more):
    return {"type": "text", "text": words, **more}


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def assistant(*blocks):
    return {"role": "assistant", "content": list(blocks)}


def strict(**schema):
    closed = {"type": "object", "additionalProperties": False}
    return {"tools": [{"name": "read", "strict": True, "input_schema": closed | schema}]}


HI = user(text("Hi."))


def client(models):
    return anthropic.Anthropic(base_url=models.url, api_key=models.key, max_retries=0, timeout=60)


def ask(models, **changes):
    with client(models) as sdk:
        return sdk.messages.create(**{"model": NAME, "max_tokens": 100, "messages": [HI]} | changes)


@pytest.mark.parametrize(
    ("changes", "status", "words"),
    [
        ({"extra_headers": {"Authorization": "Bearer wrong"}}, 401, "API key"),
        ({"extra_headers": {"anthropic-version": anthropic.omit}}, 400, "anthropic-version"),
        ({"model": "claude-unheard-of"}, 404, "model"),
        *(({"extra_body": {name: 1}}, 400, name) for name in ("temperature", "top_p", "top_k")),
        ({"max_tokens": 200_000}, 400, "max_tokens"),
        ({"tools": [TOOL], "tool_choice": {"type": "any"}}, 400, "forced"),
        ({"tools": [TOOL], "tool_choice": {"type": "tool", "name": "read"}}, 400, "forced"),
        ({"thinking": {"type": "disabled"}}, 400, "cannot be disabled"),
        ({"output_config": {"effort": "huge"}}, 400, "effort"),
        ({"output_config": {"format": {"type": "json_schema", "schema": {"type": "object"}}}}, 400, "false"),
        (strict(properties={"n": {"type": "integer", "minimum": 1}}), 400, "minimum"),
        (strict(properties={"child": {"$ref": "#"}}), 400, "recursion"),
        ({"tools": [TOOL, TOOL]}, 400, "unique"),
        ({"tools": [TOOL | {"name": "a b"}]}, 400, "only letters"),
        ({"tools": [TOOL | {"input_schema": {}}]}, 400, "input_schema"),
        ({"messages": []}, 400, "at least one"),
        ({"messages": [{"role": "tool", "content": "x"}]}, 400, "role"),
        ({"messages": [{"role": "user"}]}, 400, "malformed"),
        ({"messages": [user()]}, 400, "non-empty"),
        ({"messages": [user(text(" "))]}, 400, "non-empty"),
        ({"system": [text("")]}, 400, "non-empty"),
        ({"messages": [user(CALL)]}, 400, "not allowed"),
        ({"messages": [HI, assistant(text("The answer is"))]}, 400, "prefill"),
        ({"messages": [HI, assistant({"type": "thinking", "thinking": ""}), HI]}, 400, "final block"),
        ({"messages": [HI, assistant(CALL), HI]}, 400, "no tool_result"),
        ({"messages": [user(RESULT)]}, 400, "no tool_use"),
        ({"messages": [HI, assistant(CALL), user(text("Here."), RESULT)]}, 400, "before any other"),
        ({"messages": [HI, assistant(CALL), user(RESULT, RESULT)]}, 400, "single"),
        ({"messages": [HI, assistant(CALL, CALL), user(RESULT)]}, 400, "unique"),
        ({"messages": [HI, assistant(CALL | {"input": "{"}), user(RESULT)]}, 400, "must be an object"),
        ({"system": [text("x", cache_control=CACHE)] * 4, "cache_control": CACHE}, 400, "maximum of 4"),
        ({"cache_control": CACHE | {"ttl": "2h"}}, 400, "ttl"),
        ({"model": "claude-haiku-4-5", "system": "x" * 800_001}, 400, "prompt is too long"),
    ],
)
def test_a_request_that_breaks_a_rule_is_refused_and_takes_no_step(models, changes, status, words):
    models.script(NAME, say("Hello."))
    with pytest.raises(anthropic.APIStatusError, match=words) as caught:
        ask(models, **changes)
    assert caught.value.status_code == status
    assert (len(models.refused), models.calls, models.unused()) == (1, [], 1)


@pytest.mark.parametrize("change", ["system", "tools", "history", "thought", "dropped"])
def test_thinking_is_bound_to_all_that_came_before(models, change):
    models.script(NAME, use("read"), say("Done."))
    fixed = {"system": "Rules.", "tools": [TOOL]}
    thought, call = ask(models, **fixed).to_dict()["content"]
    result = user(RESULT | {"tool_use_id": call["id"]})
    intact = fixed | {"messages": [user(text("Hi.", cache_control=CACHE)), assistant(thought, call), result]}
    changes = {
        "system": {"system": "Other rules."},
        "tools": {"tools": [TOOL, TOOL | {"name": "edit"}]},
        "history": {"messages": [user(text("Ho.")), assistant(thought, call), result]},
        "thought": {"messages": [HI, assistant(thought | {"thinking": ""}, call), result]},
        "dropped": {"messages": [HI, assistant(call), result]},
    }
    with pytest.raises(anthropic.BadRequestError, match="thinking block"):
        ask(models, **intact | changes[change])
    assert ask(models, **intact).content[1].text == "Done."


def test_the_sdk_gathers_a_stream_into_the_unstreamed_reply(models):
    models.always(NAME, use("read", tool_name="é" * 200))
    whole = ask(models)
    with client(models) as sdk, sdk.messages.stream(model=NAME, max_tokens=100, messages=[HI]) as stream:
        streamed = stream.get_final_message()
    assert streamed.content[0].to_dict() == whole.content[0].to_dict()
    assert streamed.content[1].input == whole.content[1].input == {"tool_name": "é" * 200}
    assert (streamed.stop_reason, streamed.usage) == ("tool_use", whole.usage)


def test_a_long_prefix_is_cached_for_its_own_model(models):
    def usage(characters, model=NAME):
        models.script(model, say("Hello."))
        used = ask(models, model=model, system=[text("x" * characters, cache_control=CACHE)]).usage
        return used.input_tokens, used.cache_creation_input_tokens, used.cache_read_input_tokens

    assert [usage(4000), usage(4000)] == [(1, 1000, 0), (1, 0, 1000)]
    assert usage(4000, "claude-opus-5-6") == (1, 1000, 0)
    assert [usage(400), usage(400)] == [(101, 0, 0)] * 2


def test_the_queue_comes_first_then_the_standing_reply(models):
    with pytest.raises(anthropic.BadRequestError, match="the script has no reply left"):
        ask(models)
    models.always(NAME, say("Always."))
    models.script(NAME, say("One."), lambda call: lambda call: say(call.model))
    models.script("claude-opus-5-6", say("Never."))
    assert [ask(models).content[1].text for _ in range(3)] == ["One.", NAME, "Always."]
    assert models.unscripted == models.calls[:1]
    assert (len(models.calls_to(NAME)), models.calls_to("claude-opus-5-6"), models.unused()) == (4, [], 1)


def test_a_block_takes_the_last_nonce_that_the_user_wrote(models):
    models.script(NAME, block("PLAN", {"title": "x"}, before="Here."))
    messages = [
        user(text("NONCE=AAAAAA")),
        user(text("NONCE=4F2C9A")),
        assistant(text("NONCE=BBBBBB"), CALL),
        user(RESULT | {"content": [text("NONCE=CCCCCC")]}),
    ]
    reply = ask(models, system="Rules.", tools=[TOOL], messages=messages).content[1].text
    assert reply == 'Here.\n<<<PLAN:V1:NONCE=4F2C9A>>>\n{"title": "x"}\n<<<END_PLAN:NONCE=4F2C9A>>>'
    (call,) = models.calls
    assert (call.system, call.tools, call.turns[1].calls) == ("Rules.", ["read"], [("read", {})])
    assert call.text == "Rules.\nNONCE=AAAAAA\nNONCE=4F2C9A\nNONCE=BBBBBB\nNONCE=CCCCCC"


def test_scripted_trouble_reaches_the_client(models):
    models.script(NAME, fail(429, "slow down", {"Retry-After": "3"}), broken())
    with pytest.raises(anthropic.RateLimitError, match="slow down") as caught:
        ask(models)
    assert caught.value.response.headers["retry-after"] == "3"
    with client(models) as sdk:
        events = list(sdk.messages.create(model=NAME, max_tokens=100, messages=[HI], stream=True))
    assert events[-1].type == "content_block_delta"


def test_steps_overlap(models):
    both = threading.Barrier(2, timeout=60)

    def meet(call):
        both.wait()
        return say("Met.")

    models.always(NAME, meet)
    with ThreadPoolExecutor() as pool:
        list(pool.map(ask, [models] * 2))
    first, second = models.calls
    assert first.started <= second.started <= min(first.ended, second.ended)


def test_an_error_in_a_step_is_not_lost():
    with pytest.raises(ZeroDivisionError), ModelStandIn() as models:
        models.script(NAME, lambda call: say(str(1 / 0)))
        with pytest.raises(anthropic.BadRequestError, match="ZeroDivisionError"):
            ask(models)
