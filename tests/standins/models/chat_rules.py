"""The rules of Chat Completions: OpenAI's own, a local server's, and those of both."""

import json
from itertools import pairwise

from tests.standins.models.openai_common import MODELS, ROLES, check_request, text_of
from tests.standins.models.wire import Refusal, Turn

_ALLOWED = {
    *("messages", "max_completion_tokens", "metadata", "parallel_tool_calls", "reasoning_effort"),
    *("response_format", "store", "stream_options"),
}


def check_hosted(request, key, body):
    check_request(request, key, body, _ALLOWED | {"max_tokens"})
    if "max_tokens" in body:
        raise Refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if "stream_options" in body and not body.get("stream"):
        raise Refusal("The 'stream_options' parameter is only allowed when 'stream' is enabled.")
    if body.get("tools") and not MODELS[body["model"]]:
        raise Refusal("Function tools are not supported for this model here. Use /v1/responses.")
    if body.get("tools") and body.get("reasoning_effort") != "none":
        raise Refusal("For function tools, use /v1/responses or set reasoning_effort to 'none'.")


def check_template(messages):
    """Many chat templates raise on these."""
    roles = [message["role"] for message in messages]
    if "developer" in roles or "system" in roles[1:]:
        raise Refusal("Only the first message may be a system message.")
    if any(one == other != "tool" for one, other in pairwise(roles)):
        raise Refusal("Conversation roles must alternate user/assistant/user/assistant.")


def check_messages(messages):
    if not messages:
        raise Refusal("Invalid 'messages': empty array.")
    waiting = []
    # The last one leaves a closing call unanswered.
    for message in [*messages, {"role": "user", "content": ""}]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                raise Refusal("A message with role 'tool' must answer a preceding message's 'tool_calls'.")
            waiting.remove(message["tool_call_id"])
            continue
        if waiting:
            raise Refusal(f"'tool_calls' must be followed by tool messages: {waiting[0]} has none.")
        if message.get("tool_calls") == [] or (
            message.get("content") is None and "tool_calls" not in message
        ):
            raise Refusal("A message needs content, or at least one of 'tool_calls'.")
        waiting = [call["id"] for call in message.get("tool_calls", [])]
        if not all(waiting) or len(set(waiting)) < len(waiting):
            raise Refusal("Each of 'tool_calls' needs an id of its own.")


def turn_of(message):
    text = text_of(message.get("content"))
    if message["role"] == "tool":
        return Turn("user", "", [], [text])
    functions = [call["function"] for call in message.get("tool_calls", [])]
    calls = [(function["name"], json.loads(function["arguments"])) for function in functions]
    return Turn(ROLES[message["role"]], text, calls, [])
