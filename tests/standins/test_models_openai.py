"""The stand-in's OpenAI APIs, as the SDK's own typed client sees them. The replies are scripted."""

import openai
import pytest

from gitbeat.bot.demo.models.script import ScriptedReply, say, use
from tests.standins.models.standin import ModelStandIn

NAME = "gpt-5.6"
HI = {"role": "user", "content": "Hi."}
FUNCTION = {"name": "read", "arguments": "{}"}
CALLS = {"role": "assistant", "tool_calls": [{"id": "c", "type": "function", "function": FUNCTION}]}
TOOL = {"name": "read", "parameters": {"type": "object"}}
ANSWER = ScriptedReply("Looking. " * 20, [("read", {"path": "a" * 100})])


@pytest.fixture(scope="module")
def models():
    with ModelStandIn() as standin:
        yield standin


@pytest.fixture(scope="module")
def sdk(models):
    http = openai.DefaultHttpxClient(trust_env=False)
    with openai.OpenAI(
        base_url=models.openai_url, api_key=models.key, max_retries=0, http_client=http
    ) as made:
        made._custom_headers = {}
        made.organization = made.project = made.admin_api_key = None
        yield made


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"extra_headers": {"Authorization": "Bearer wrong"}}, "401"),
        ({"model": "gpt-unheard-of"}, "404"),
        ({"temperature": 0}, "temperature"),
        ({"max_output_tokens": 200_000}, "output limit"),
        ({"tools": [{"type": "function", "strict": True, **TOOL}]}, "strict"),
        ({"input": [HI, {"type": "function_call", "call_id": "c", **FUNCTION}]}, "No tool output"),
        ({"input": [{"type": "function_call_output", "call_id": "c", "output": ""}]}, "No tool call"),
        ({"input": [{"role": "assistant", "content": [{"type": "input_text", "text": "x"}]}]}, "output_text"),
    ],
)
def test_responses_refuses(sdk, changes, words):
    with pytest.raises(openai.APIStatusError, match=words):
        sdk.responses.create(**{"model": NAME, "input": [HI]} | changes)


def test_reasoning_must_come_back_whole_and_with_its_item(sdk, models):
    models.script(NAME, use("read"), say("Done."))
    thought, call = (item.to_dict() for item in sdk.responses.create(model=NAME, input="Hi.").output)
    result = {"type": "function_call_output", "call_id": call["call_id"], "output": "text"}
    for items, words in [
        ([call, result], "required 'reasoning' item"),
        ([thought, HI], "required following item"),
        ([thought | {"encrypted_content": "partial"}, call, result], "could not be verified"),
        ([thought | {"encrypted_content": None}, call, result], "not persisted"),
    ]:
        with pytest.raises(openai.APIStatusError, match=words):
            sdk.responses.create(model=NAME, input=[HI, *items])
    assert sdk.responses.create(model=NAME, input=[HI, thought, call, result]).output_text == "Done."


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"max_tokens": 100}, "max_completion_tokens"),
        ({"tools": [{"type": "function", "function": TOOL}]}, "reasoning_effort"),
        ({"stream_options": {"include_usage": True}}, "only allowed"),
        ({"messages": [HI, CALLS, HI]}, "must be followed"),
        ({"messages": [HI, {"role": "tool", "tool_call_id": "c", "content": ""}]}, "must answer"),
        ({"messages": [HI, {"role": "assistant", "content": None}, HI]}, "needs content"),
    ],
)
def test_chat_refuses(sdk, changes, words):
    with pytest.raises(openai.BadRequestError, match=words):
        sdk.chat.completions.create(**{"model": NAME, "messages": [HI]} | changes)


def test_a_local_server_wants_the_roles_to_alternate(sdk, models):
    with pytest.raises(openai.BadRequestError, match="alternate"):
        sdk.with_options(base_url=models.local_url).chat.completions.create(model="any", messages=[HI, HI])


def test_the_sdks_own_gatherers_read_both_streams(sdk, models):
    models.script(NAME, ANSWER, ANSWER)
    with sdk.responses.stream(model=NAME, input="Hi.") as stream:
        response = stream.get_final_response()
    with sdk.chat.completions.stream(model=NAME, messages=[HI]) as stream:
        message = stream.get_final_completion().choices[0].message
    assert response.output_text == message.content == ANSWER.text
    assert response.output[-1].arguments == message.tool_calls[0].function.arguments
