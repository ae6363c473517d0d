"""What OpenAI's two APIs share: keys, models, tools, errors and the prompt cache."""

import hashlib
import json
import re
import threading
from itertools import groupby

from flask import Response

from gitbeat.bot.demo.models.messages import as_written, tokens
from tests.standins.models.faults import Fault
from tests.standins.models.wire import Call, Refusal, Turn

# Each model, and whether Chat Completions gives it tools, which it does only with reasoning turned off.
MODELS = {
    "gpt-6.3-astra": False,
    "gpt-6.2-astra": False,
    "gpt-6.2-sol": False,
    "gpt-6.1-sol": False,
    "gpt-6-sol": True,
    "gpt-5.6": True,
}
CONTEXT, OUTPUT = 1_000_000, 128_000
ROLES = {"user": "user", "assistant": "assistant", "system": "system", "developer": "system"}
TOO_LONG = Fault(400, "Your input exceeds the context window of this model.")
_MIN_CACHED = 1024
_CODES = {401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded"}


def check_request(request, key, body, allowed):
    if request.headers.get("Authorization") != f"Bearer {key}":
        raise Refusal("Incorrect API key provided.", 401)
    if body["model"] not in MODELS:
        raise Refusal(f"The model `{body['model']}` does not exist.", 404)
    if unknown := body.keys() - allowed - {"model", "stream", "tools", "tool_choice", "prompt_cache_key"}:
        raise Refusal(f"Unsupported parameter: '{min(unknown)}'.")
    effort = body.get("reasoning", {}).get("effort") or body.get("reasoning_effort")
    if effort not in (None, "none", "minimal", "low", "medium", "high", "xhigh", "max"):
        raise Refusal(f"Unsupported value: the reasoning effort cannot be '{effort}'.")
    if not 16 <= int(body.get("max_output_tokens") or body.get("max_completion_tokens") or OUTPUT) <= OUTPUT:
        raise Refusal(f"The output limit must be from 16 to {OUTPUT}.")
    if tokens(len(request.get_data())) > CONTEXT:
        raise Refusal(TOO_LONG.message)


def check_functions(functions):
    for function in functions:
        schema = function["parameters"]
        if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", function["name"]):
            raise Refusal("Invalid tool name: it may hold only letters, digits, _ and -.")
        if schema.get("type") != "object":
            raise Refusal("Invalid schema for function: its type must be object.")
        closed = schema.get("additionalProperties") is False
        if function.get("strict") and not (closed and {*schema["properties"]} == {*schema["required"]}):
            raise Refusal("Invalid schema for a strict function: it must be closed, and require everything.")


def call_of(api, body, tools, parts):
    """`parts` has one turn for each message or item, system text included."""
    turns = []
    for role, group in groupby((part for part in parts if part.role != "system"), lambda part: part.role):
        same = list(group)
        text = "\n".join(part.text for part in same if part.text)
        calls, results = [c for part in same for c in part.calls], [r for part in same for r in part.results]
        turns.append(Turn(role, text, calls, results))
    system = "\n".join(part.text for part in parts if part.role == "system")
    return Call(body["model"], system, [tool["name"] for tool in tools], turns, body, api)


def text_of(content):
    return (
        content
        if isinstance(content, str)
        else "\n".join(
            part["text"]
            for part in content or []
            if part["type"] not in ("thinking", "input_image", "image_url")
        )
    )


def written_calls(answer):
    calls = [(name, as_written(arguments)) for name, arguments in answer.calls]
    if calls and answer.stop == "max_tokens":
        name, arguments = calls.pop()
        calls.append((name, arguments[: len(arguments) // 2]))
    return calls


def error_response(fault):
    kind = "server_error" if fault.status >= 500 else "invalid_request_error"
    code = "insufficient_quota" if "quota" in fault.message else _CODES.get(fault.status)
    body = {"error": {"message": fault.message or kind, "type": kind, "param": None, "code": code}}
    return Response(json.dumps(body), fault.status, dict(fault.headers), mimetype="application/json")


class PrefixCache:
    """A prompt is written at its end and at each explicit breakpoint, and read by any that starts alike."""

    def __init__(self):
        self._written = set()
        self._lock = threading.Lock()

    def count(self, body, items):
        """All input tokens, and how many of those were read from the cache and written to it."""
        digest, size = hashlib.sha256(f"{body['model']} {body.get('prompt_cache_key')}".encode()), 0
        prefixes = []
        for item in (body.get("tools", []), *items):
            written = json.dumps(item, sort_keys=True)
            digest.update(written.encode())
            size += len(written)
            if tokens(size) >= _MIN_CACHED:
                marked = '"prompt_cache_breakpoint":' in written or item is items[-1]
                prefixes.append((digest.hexdigest(), tokens(size), marked))
        with self._lock:
            read = max((count for name, count, _ in prefixes if name in self._written), default=0)
            self._written.update(name for name, _, marked in prefixes if marked)
        fresh = tokens(size) - read if prefixes else 0
        return tokens(size), {"cached_tokens": read, "cache_write_tokens": fresh}
