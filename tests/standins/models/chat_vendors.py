"""Chat Completions as other vendors and gateways serve it, by their users' reports and by recordings."""

import json
import re
import secrets
from itertools import pairwise

from flask import Response

from gitbeat.bot.demo.models.messages import MessagesApi, blocks_of
from tests.standins.models.chat import ChatApi
from tests.standins.models.wire import Refusal, pieces

THOUGHT = "First one thing, and then the other. " * 3
THINKING_TOKENS = 500


def _check_key(given, wanted):
    if given != wanted:
        raise Refusal("Unauthorized", 401)


class GeminiApi(ChatApi):
    """A reply's first call is signed. Calls come whole, with no index, and thinking is only in the total."""

    def __init__(self, key):
        super().__init__(key)
        self._signatures = {}

    def check(self, request, body):
        _check_key(request.headers.get("Authorization"), f"Bearer {self._key}")
        for first in (each["tool_calls"][0] for each in body["messages"] if each.get("tool_calls")):
            if not (signature := first.get("extra_content", {}).get("google", {}).get("thought_signature")):
                raise Refusal("Function call is missing a thought_signature in functionCall parts.")
            if signature != self._signatures.get(first["id"]):
                raise Refusal("Corrupted thought signature.")

    def deltas(self, message):
        yield from ({"role": "assistant", "content": piece} for piece in pieces(message["content"] or ""))
        for at, call in enumerate(message.get("tool_calls", [])):
            if at == 0:
                self._signatures[call["id"]] = signature = secrets.token_urlsafe(24)
                call = call | {"extra_content": {"google": {"thought_signature": signature}}}
            yield {"role": "assistant", "tool_calls": [call]}

    def usage(self, body, answer):
        usage = super().usage(body, answer)
        return usage | {"total_tokens": usage["total_tokens"] + THINKING_TOKENS}

    def error(self, fault):
        body = [{"error": {"code": fault.status, "message": fault.message, "status": "INVALID_ARGUMENT"}}]
        return Response(json.dumps(body), fault.status, mimetype="application/json")


class MistralApi(ChatApi):
    """Thinking comes as lists of parts, and the answer begins as a part and goes on as text."""

    def check(self, request, body):
        _check_key(request.headers.get("Authorization"), f"Bearer {self._key}")
        messages = body["messages"]
        extra = body.keys() - {"model", "messages", "stream", "tools", "max_tokens", "reasoning_effort"}
        extra |= {name for each in messages for name in each} - {
            "role",
            "content",
            "tool_calls",
            "tool_call_id",
        }
        if extra:
            raise Refusal(f"extra_forbidden at {min(extra)}: Extra inputs are not permitted", 422)
        if ("tool", "user") in pairwise(each["role"] for each in messages):
            raise Refusal("Unexpected role 'user' after role 'tool'")
        for call in (call for each in messages for call in each.get("tool_calls", [])):
            if not re.fullmatch("[a-zA-Z0-9]{9}", call["id"]):
                raise Refusal(f"Tool call id was {call['id']} but must be a-z, A-Z, 0-9, with a length of 9.")

    def deltas(self, message):
        yield {"role": "assistant", "content": ""}
        for piece in pieces(THOUGHT):
            yield {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": piece}]}]}
        for at, piece in enumerate(pieces(message["content"] or "")):
            yield {"content": piece if at else [{"type": "text", "text": piece}]}
        if calls := message.get("tool_calls"):
            whole = [
                {"id": call["id"][-9:], "function": call["function"], "index": at}
                for at, call in enumerate(calls)
            ]
            yield {"content": "", "tool_calls": whole}

    def tells_usage(self, body):
        return True

    def usage(self, body, answer):
        usage = super().usage(body, answer)
        details = usage.pop("prompt_tokens_details")
        return usage | {"num_cached_tokens": details["cached_tokens"]}

    def error(self, fault):
        body = {"object": "error", "message": fault.message, "type": "invalid_request_error", "code": None}
        return Response(json.dumps(body), fault.status, mimetype="application/json")


class AzureApi(ChatApi):
    """The dated API, where the address names the model."""

    def check(self, request, body):
        if not re.fullmatch(r"\d{4}-\d\d-\d\d(-preview)?", request.args.get("api-version", "")):
            raise Refusal("Resource not found", 404)
        _check_key(request.headers.get("api-key"), self._key)


class AnyModelApi(ChatApi):
    def check(self, request, body):
        _check_key(request.headers.get("Authorization"), f"Bearer {self._key}")


class OpenRouterApi(AnyModelApi):
    """Claude is cached only up to a mark, and an error's cause is the provider's own body, as text."""

    def __init__(self, key):
        super().__init__(key)
        self._claude = MessagesApi()

    def check(self, request, body):
        super().check(request, body)
        if json.dumps(body).count('"cache_control"') > 4:
            raise Refusal("A maximum of 4 blocks with cache_control may be provided.")

    def usage(self, body, answer):
        messages = [
            {"role": each["role"], "content": blocks_of(each["content"])} for each in body["messages"]
        ]
        counts = self._claude.input_usage(body | {"messages": messages})
        details = {
            "cached_tokens": counts["cache_read_input_tokens"],
            "cache_write_tokens": counts["cache_creation_input_tokens"],
        }
        return {
            "prompt_tokens": sum(counts.values()),
            "completion_tokens": 9,
            "prompt_tokens_details": details,
        }

    def error(self, fault):
        raw = json.dumps({"type": "error", "error": {"message": fault.message}})
        error = {"code": fault.status, "message": "Provider returned error", "metadata": {"raw": raw}}
        return Response(json.dumps({"error": error}), fault.status, mimetype="application/json")


class GroqApi(AnyModelApi):
    """It checks tool calls itself. A script's `broken("tool_use_failed")` stands for one that fails the check."""

    def error_in_stream(self, kind):
        return {"type": "invalid_request_error", "code": kind, "message": "missing properties: 'path'"}


class SnowflakeApi(AnyModelApi):
    """It gives no finish reason, and fills unused fields with empty values. It stands in, too, for gateways
    that take content only as text.
    """

    tells_reason = False

    def check(self, request, body):
        super().check(request, body)
        if not all(isinstance(each["content"], str) for each in body["messages"]):
            raise Refusal("The request body is invalid.")

    def deltas(self, message):
        empty = {"function_call": {"name": "", "arguments": ""}, "refusal": "", "tool_calls": None}
        return [empty | delta for delta in super().deltas(message)]


class SlippingApi(AnyModelApi):
    """The last piece of a tool call's arguments comes under the next index, with no id or name."""

    def deltas(self, message):
        deltas = list(super().deltas(message))
        for piece in deltas[-1].get("tool_calls", []):
            piece["index"] += 1
        return deltas
