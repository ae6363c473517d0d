"""OpenAI's Responses API. Nothing is ever stored, so a request must hold all that it refers to."""

import json
import secrets

from gitbeat.bot.demo.models.messages import event_stream, output_tokens
from tests.standins.models import openai_common as common
from tests.standins.models.faults import Broken
from tests.standins.models.responses_items import Reasoning, check_pairing, items_of, turn_of
from tests.standins.models.wire import Refusal, Turn, answer_of, pieces, reading, unstreamed

_ALLOWED = {
    *("input", "instructions", "include", "max_output_tokens", "metadata", "parallel_tool_calls"),
    *("prompt_cache_options", "reasoning", "store", "text", "truncation"),
}
_INCOMPLETE = {"max_tokens": "max_output_tokens", "content_filter": "content_filter"}


class ResponsesApi:
    def __init__(self, key):
        self._key = key
        self._cache = common.PrefixCache()
        self._reasoning = Reasoning()

    def accept(self, request):
        with reading():
            body = json.loads(request.get_data())
            common.check_request(request, self._key, body, _ALLOWED)
            common.check_functions(tools := body.get("tools", []))
            if not (items := items_of(body)):
                raise Refusal("Missing required parameter: 'input'.")
            check_pairing(items)
            self._reasoning.check(items)
            system = [Turn("system", body["instructions"], [], [])] if body.get("instructions") else []
            return common.call_of("openai", body, tools, [*system, *map(turn_of, items)])

    def reply(self, call, outcome):
        answer = answer_of(outcome)
        if answer.stop == "model_context_window_exceeded":
            return self.error(common.TOO_LONG)
        response = self.response(call.raw, answer)
        if not call.raw.get("stream"):
            return unstreamed(response, outcome)
        events = list(_events(response))
        if isinstance(outcome, Broken):
            error = {"code": outcome.error, "message": outcome.error}
            failed = {"type": "response.failed", "response": response | {"status": "failed", "error": error}}
            events[-2:] = [failed] if outcome.error else []
        return event_stream(event | {"sequence_number": at} for at, event in enumerate(events))

    def error(self, fault):
        return common.error_response(fault)

    def response(self, body, answer):
        items = []
        if answer.text or answer.stop == "refusal":
            part = {"type": "output_text", "text": answer.text, "annotations": []}
            if answer.stop == "refusal":
                part = {"type": "refusal", "refusal": answer.text}
            phase = "commentary" if answer.calls else "final_answer"
            items.append(_item("msg", type="message", role="assistant", phase=phase, content=[part]))
        items += [
            _item("fc", type="function_call", call_id=_id("call"), name=name, arguments=arguments)
            for name, arguments in common.written_calls(answer)
        ]
        (read, cached), written = self._cache.count(body, items_of(body)), output_tokens(answer)
        reason = _INCOMPLETE.get(answer.stop or "")
        return {
            "id": _id("resp"),
            "object": "response",
            "model": body["model"],
            "status": "incomplete" if reason else "completed",
            "incomplete_details": {"reason": reason} if reason else None,
            "output": [self._reasoning.lead(_id("rs"), items), *items],
            "usage": {
                "input_tokens": read,
                "input_tokens_details": cached,
                "output_tokens": written,
                "output_tokens_details": {"reasoning_tokens": 1},
                "total_tokens": read + written,
            },
        }


def _id(prefix):
    return f"{prefix}_{secrets.token_hex(12)}"


def _item(prefix, **fields):
    return {"id": _id(prefix), "status": "completed", **fields}


def _events(response):
    opening = {"status": "in_progress", "output": [], "usage": None, "incomplete_details": None}
    yield {"type": "response.created", "response": response | opening}
    for index, item in enumerate(response["output"]):
        blank = {"content": [], "arguments": "", "encrypted_content": "partial"}
        begun = item | {name: value for name, value in blank.items() if name in item}
        yield {"type": "response.output_item.added", "output_index": index, "item": begun}
        place = {"output_index": index, "item_id": item["id"]}
        for piece in pieces(item.get("arguments", "")):
            yield {"type": "response.function_call_arguments.delta", "delta": piece, **place}
        for part in item.get("content", []):
            name = "refusal" if part["type"] == "refusal" else "text"
            place |= {"content_index": 0}
            yield {"type": "response.content_part.added", "part": part | {name: ""}, **place}
            for piece in pieces(part[name]):
                yield {"type": f"response.{part['type']}.delta", "delta": piece, **place}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": f"response.{response['status']}", "response": response}
