"""A conversation over OpenAI's Responses API. Nothing is stored there: each request holds the whole run."""

import hashlib
import json
import re
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gitbeat.core.agents.conversation import Model, Reply, ToolCall, ToolResult, ToolSpec, Usage, View
from gitbeat.core.agents.providers.bounds import MAX_OUTPUT_TOKENS
from gitbeat.core.agents.providers.failures import CallFailed, failure_in_stream
from gitbeat.core.agents.providers.openai_client import as_text, counted, estimated, function_of, stream
from gitbeat.core.agents.providers.retries import with_retries
from gitbeat.core.agents.providers.vendors import own_name
from gitbeat.core.agents.providers.wire import (
    Json,
    not_run,
    read_arguments,
    returnable_arguments,
    sendable,
    sendable_output,
)

_BREAKPOINT = {"prompt_cache_breakpoint": {"mode": "explicit"}}


class ResponsesConversation:
    def __init__(self, model: Model, view: View, tools: Sequence[ToolSpec], cancel: threading.Event) -> None:
        self._model = model
        self._cancel = cancel
        self._fixed: Json = {"store": False, "max_output_tokens": MAX_OUTPUT_TOKENS}
        if not own_name(model).startswith("gpt-4"):  # These do not reason, and refuse the option.
            self._fixed["include"] = ["reasoning.encrypted_content"]
        if model.effort:
            self._fixed["reasoning"] = {"effort": model.effort}
        if tools:
            # A strict tool would require every optional argument.
            self._fixed["tools"] = [
                {"type": "function", "strict": False, **function_of(tool)} for tool in tools
            ]
        # Runs that start alike share a key, which brings them to the same cache.
        start = json.dumps([view.system, self._fixed])
        self._fixed["prompt_cache_key"] = hashlib.sha256(start.encode()).hexdigest()[:32]
        # The API's own breakpoint, at the end, serves this run. These serve later ones.
        mark = _takes_breakpoints(model.name)
        self._items = [_message("developer", view.system, mark)] if view.system.strip() else []
        self._items += [_message(turn.role, turn.text, mark) for turn in view.turns[:-1]]
        self.add_text(view.turns[-1].text)
        if view.images:
            parts = [
                {"type": "input_image", "image_url": each.data_url, "detail": "auto"} for each in view.images
            ]
            self._items[-1]["content"][:0] = parts

    def send(self) -> Reply:
        request = self._fixed | {"input": list(self._items)}
        output, lost = with_retries(
            lambda: stream(self._model, "/responses", request, gather), self._model, request, self._cancel
        )
        usage = lost + (output.usage or estimated(request, output.items))
        if output.refused:
            return Reply(output.text, (), "refused", usage)
        self._items += _returnable(output.items)
        calls = tuple(
            ToolCall(item["call_id"], item["name"], read_arguments(item["arguments"]))
            for item in output.items
            if item["type"] == "function_call"
        )
        if output.cut:
            self.add_results(not_run(calls))
            return Reply(output.text, (), "cut", usage)
        return Reply(output.text, calls, "tools" if calls else "done", usage)

    def add_results(self, results: Sequence[ToolResult]) -> None:
        self._items += [
            {"type": "function_call_output", "call_id": result.call.id, "output": sendable_output(result)}
            for result in results
        ]

    def add_text(self, text: str) -> None:
        self._items.append(_message("user", text))


def _takes_breakpoints(name: str) -> bool:
    version = re.match(r"gpt-(\d+)(?:\.(\d+))?", name)
    return version is not None and (int(version[1]), int(version[2] or 0)) >= (5, 6)


def _message(role: str, text: str, mark: bool = False) -> Json:
    if role == "assistant":
        return {"role": role, "content": sendable(text)}
    part: Json = {"type": "input_text", "text": sendable(text)}
    return {"role": role, "content": [part | _BREAKPOINT if mark else part]}


def _returnable(items: Sequence[Json]) -> list[Json]:
    """Return the items to send back. The API refuses reasoning without the item that it led to."""
    kept = [
        item | {"arguments": returnable_arguments(item["arguments"])}
        if item["type"] == "function_call"
        else item
        for item in items
    ]
    while kept and kept[-1]["type"] == "reasoning":
        kept.pop()
    return kept


@dataclass(frozen=True)
class ResponseOutput:
    items: list[Json]
    text: str
    refused: bool
    cut: bool
    usage: Usage | None


def gather(events: Iterable[Json]) -> ResponseOutput:
    items: list[Json] = []
    output = None
    for event in events:
        match event.get("type"):
            case "response.output_item.done":  # Until then, its encrypted reasoning may be partial.
                items.append(event["item"])
            case "response.completed" | "response.incomplete":
                output = _output(event["response"], items, whole=event["type"] == "response.completed")
            case "response.failed":
                raise failure_in_stream(event["response"].get("error"))
            case "error":
                raise failure_in_stream(event)
    if output is None:
        raise CallFailed("the reply ended early, or was no Responses API stream")
    return output


def _output(response: Json, streamed: list[Json], whole: bool) -> ResponseOutput:
    items = [_finish(item) for item in streamed or response.get("output") or []]
    parts = [part for item in items if item["type"] == "message" for part in item["content"]]
    filtered = (response.get("incomplete_details") or {}).get("reason") == "content_filter"
    return ResponseOutput(
        items,
        "\n".join(part.get("text") or part.get("refusal") or "" for part in parts),
        refused=filtered or any(part["type"] == "refusal" for part in parts),
        cut=not whole,
        usage=counted(response.get("usage"), "input_tokens", "output_tokens"),
    )


def _finish(item: Json) -> Json:
    if item["type"] == "function_call":
        if not (isinstance(item["call_id"], str) and isinstance(item["name"], str)):
            raise TypeError(item["type"])
        item = item | {"arguments": as_text(item.get("arguments"))}
    return {name: value for name, value in item.items() if value is not None}
