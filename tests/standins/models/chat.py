"""Chat Completions, as OpenAI serves it or as a local server does."""

import json
import secrets
from dataclasses import dataclass

from gitbeat.bot.demo.models.messages import event_stream, output_tokens, tokens
from tests.standins.models import chat_rules as rules
from tests.standins.models import openai_common as common
from tests.standins.models.faults import Broken
from tests.standins.models.wire import Refusal, answer_of, pieces, reading, unstreamed

_REASONS = {"max_tokens": "length", "content_filter": "content_filter"}


@dataclass
class LocalServer:
    context: int = 131_072
    truncates: bool = False  # as Ollama does, where vLLM refuses
    sloppy: bool = False  # no call ids, arguments as objects, "stop" beside calls, and no usage


class ChatApi:
    tells_reason = True

    def __init__(self, key, local=None):
        self._key = key
        self._local = local
        self._cache = common.PrefixCache()

    def accept(self, request):
        with reading():
            body = json.loads(request.get_data())
            self.check(request, body)
            rules.check_messages(body["messages"])
            common.check_functions(tools := [tool["function"] for tool in body.get("tools", [])])
            return common.call_of("openai-chat", body, tools, [*map(rules.turn_of, body["messages"])])

    def check(self, request, body):
        if self._key:
            rules.check_hosted(request, self._key, body)
        if local := self._local:
            rules.check_template(body["messages"])
            asked = tokens(len(request.get_data())) + body.get("max_tokens", 0)
            if asked > local.context and not local.truncates:
                raise Refusal(f"The maximum context length is {local.context}. You requested {asked}.")

    def deltas(self, message):
        return _deltas(message, bool(self._local and self._local.sloppy))

    def tells_usage(self, body):
        return body.get("stream_options", {}).get("include_usage")

    def reply(self, call, outcome):
        body, answer = call.raw, answer_of(outcome)
        if answer.stop == "model_context_window_exceeded":
            return self.error(common.TOO_LONG)
        sloppy = bool(self._local and self._local.sloppy)
        message, usage = _message(answer, sloppy), None if sloppy else self.usage(body, answer)
        reason = _REASONS.get(answer.stop or "", "tool_calls" if answer.calls and not sloppy else "stop")
        head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": 0, "model": body["model"]}
        if not body.get("stream"):
            choice = {"index": 0, "message": message, "finish_reason": reason}
            whole = head | {"object": "chat.completion", "choices": [choice], "usage": usage}
            return unstreamed(whole, outcome)
        head |= {"object": "chat.completion.chunk"}
        chunks = [head | {"choices": [{"index": 0, "delta": delta}]} for delta in self.deltas(message)]
        if isinstance(outcome, Broken):
            error = {"error": self.error_in_stream(outcome.error)}
            return event_stream([*chunks, error] if outcome.error else chunks)
        if self.tells_reason:
            chunks.append(head | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]})
        if usage and self.tells_usage(body):
            chunks.append(head | {"choices": [], "usage": usage})
        return event_stream(chunks, "data: [DONE]\n\n")

    def error_in_stream(self, kind):
        return {"type": kind, "message": kind}

    def error(self, fault):
        return common.error_response(fault)

    def usage(self, body, answer):
        (read, cached), written = self._cache.count(body, body["messages"]), output_tokens(answer)
        read = min(read, self._local.context) if self._local else read
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        return usage if self._local else usage | {"prompt_tokens_details": cached}


def _message(answer, sloppy):
    message = {"role": "assistant", "content": answer.text or None}
    if answer.stop == "refusal":
        message |= {"content": None, "refusal": answer.text or "I cannot help with that."}
    if answer.calls and sloppy:
        message["tool_calls"] = [{"function": {"name": n, "arguments": given}} for n, given in answer.calls]
    elif answer.calls:
        message["tool_calls"] = [
            {
                "id": f"call_{secrets.token_hex(12)}",
                "type": "function",
                "function": {"name": n, "arguments": text},
            }
            for n, text in common.written_calls(answer)
        ]
    return message


def _deltas(message, sloppy):
    yield {"role": "assistant", "content": ""}
    for name in ("content", "refusal"):
        yield from ({name: piece} for piece in pieces(message.get(name) or ""))
    for index, call in enumerate(message.get("tool_calls", [])):
        if sloppy:
            yield {"tool_calls": [call | {"index": 0}]}
            continue
        yield {"tool_calls": [call | {"index": index, "function": call["function"] | {"arguments": ""}}]}
        for piece in pieces(call["function"]["arguments"]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
