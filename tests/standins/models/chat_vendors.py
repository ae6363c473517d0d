"""Chat Completions as Gemini, Mistral and Azure serve it. The rules are those that their users report."""

import json
import re
import secrets
from itertools import pairwise

from flask import Response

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

    def error(self, fault):
        body = {"object": "error", "message": fault.message, "type": "invalid_request_error", "code": None}
        return Response(json.dumps(body), fault.status, mimetype="application/json")


class AzureApi(ChatApi):
    """The dated API, where the address names the model."""

    def check(self, request, body):
        if not re.fullmatch(r"\d{4}-\d\d-\d\d(-preview)?", request.args.get("api-version", "")):
            raise Refusal("Resource not found", 404)
        _check_key(request.headers.get("api-key"), self._key)
