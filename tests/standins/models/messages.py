"""The demo's Messages API, with its rules, thinking, errors, and replies that are unstreamed or broken."""

import json

from flask import Response

from gitbeat.bot.demo.models import messages as demo
from gitbeat.bot.demo.models.messages import chain_of, event_stream, text_of, turns_of
from tests.standins.models import messages_rules as rules
from tests.standins.models.faults import Broken
from tests.standins.models.messages_models import MODELS
from tests.standins.models.messages_thinking import Thinking
from tests.standins.models.wire import Call, Refusal, Turn, answer_of, pieces, reading, unstreamed

_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}


class MessagesApi(demo.MessagesApi):
    def __init__(self, key, workspace=None):
        super().__init__()
        self._key, self._workspace = key, workspace
        self._thinking = Thinking()

    def accept(self, request):
        with reading():
            body = self.body_of(request)
            rules.check_parameters(body)
            rules.check_messages(body)
            chain = chain_of(body)
            rules.check_chain(body, chain)
            self._thinking.check(chain)
            return call_of(body)

    def body_of(self, request):
        rules.check_headers(request, self._key, self._workspace)
        return json.loads(request.get_data())

    def streamed(self, events):
        return event_stream(events)

    def reply(self, call, outcome):
        message = self.message(call.raw, answer_of(outcome))
        if not call.raw.get("stream"):
            return unstreamed(message, outcome)
        events = list(self.events(message))
        if isinstance(outcome, Broken):
            # All that follows the last piece of text is lost.
            events[-3:] = [_error(outcome.error, "")] if outcome.error else []
        return self.streamed(events)

    def error(self, fault):
        body = _error(_ERROR_TYPES.get(fault.status, "api_error"), fault.message)
        return Response(json.dumps(body), fault.status, dict(fault.headers), mimetype="application/json")

    def message(self, body, answer):
        message = super().message(body, answer)
        thinking = self._thinking.lead(chain_of(body), message["content"], paused=answer.stop == "pause_turn")
        return message | {"content": [thinking, *message["content"]]}

    def split(self, block, message):
        if block["type"] == "thinking":
            signature = {"type": "signature_delta", "signature": block["signature"]}
            deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(block["thinking"])]
            return block | {"thinking": "", "signature": ""}, [*deltas, signature]
        start, [delta] = super().split(block, message)
        [name] = delta.keys() - {"type"}
        is_cut = message["stop_reason"] == "max_tokens" and block is message["content"][-1]
        sent = delta[name][: len(delta[name]) // 2] if is_cut and name == "partial_json" else delta[name]
        return start, [delta | {name: piece} for piece in pieces(sent)]

    def min_cached(self, model):
        return MODELS[model].min_cached


class OlderGatewayApi(MessagesApi):
    """It knows cache marks only on blocks."""

    def body_of(self, request):
        if "cache_control" in (body := super().body_of(request)):
            raise Refusal("cache_control: Extra inputs are not permitted")
        return body


def call_of(body):
    turns = [
        Turn(
            role,
            text_of(blocks),
            [(block["name"], block["input"]) for block in blocks if block["type"] == "tool_use"],
            [text_of(block.get("content", "")) for block in blocks if block["type"] == "tool_result"],
        )
        for role, blocks in turns_of(body)
    ]
    tools = [tool["name"] for tool in body.get("tools", [])]
    return Call(body["model"], text_of(body.get("system", "")), tools, turns, body)


def _error(kind, message):
    return {"type": "error", "error": {"type": kind, "message": message or kind}}
