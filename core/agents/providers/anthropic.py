"""A conversation over Anthropic's Messages API. Whatever a reply was, the next request is valid."""

import copy
import threading
from collections import defaultdict
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

from gitbeat.core.agents.conversation import Image, Model, Reply, ToolCall, ToolResult, ToolSpec, Usage, View
from gitbeat.core.agents.providers.anthropic_client import stream
from gitbeat.core.agents.providers.bounds import MAX_OUTPUT_TOKENS, estimate_tokens
from gitbeat.core.agents.providers.failures import CallFailed, failure_in_stream
from gitbeat.core.agents.providers.retries import with_retries
from gitbeat.core.agents.providers.wire import (
    CACHE_MARK,
    NO_OUTPUT,
    Json,
    counts,
    not_run,
    read_arguments,
    sendable,
    well_formed,
    with_cache_mark,
)

_DELTA_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}
_STRING_FIELDS = {"text": ("text",), "thinking": ("thinking",), "tool_use": ("id", "name")}
_THINKING = ("thinking", "redacted_thinking")


@dataclass(frozen=True)
class StreamedMessage:
    blocks: list[Json]  # A tool call's input is the raw text if that was not JSON.
    stop_reason: str
    usage: Usage


def _gather(events: Generator[Json]) -> StreamedMessage:
    """Put a streamed message together.

    The SDK's own gatherer takes a stream that ends early for a whole message, and half of a tool's arguments
    for all of them.
    """
    blocks: dict[int, Json] = {}
    pieces: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
    totals: dict[str, int] = {}
    stop_reason, stopped = None, False
    try:
        with closing(events), well_formed():
            for event in events:
                match event:
                    case {"type": "message_start"}:
                        totals |= counts(event["message"].get("usage"))
                    case {"type": "content_block_start"}:
                        blocks[event["index"]] = dict(event["content_block"])
                    case {"type": "content_block_delta", "delta": {"type": kind}} if kind in _DELTA_FIELDS:
                        name = _DELTA_FIELDS[kind]
                        pieces[event["index"], name].append(event["delta"][name])
                    case {"type": "message_delta"}:
                        stop_reason = event["delta"].get("stop_reason") or stop_reason
                        totals |= counts(event.get("usage"))  # These are totals so far, not increments.
                    case {"type": "error"}:
                        raise failure_in_stream(event)
                    case {"type": "message_stop"} if stop_reason:
                        stopped = True
            if not stopped:
                raise CallFailed("the reply ended early, or was no Messages API stream")
            for (index, name), each in pieces.items():
                blocks[index][name] = "".join([blocks[index].get(name) or "", *each])
            return StreamedMessage([*map(_finish, blocks.values())], str(stop_reason), _usage(totals))
    except CallFailed as failure:
        if blocks:
            failure.usage = _usage(totals | {"output_tokens": estimate_tokens(list(pieces.values()))})
        raise


def _finish(block: Json) -> Json:
    if not all(isinstance(block[name], str) for name in _STRING_FIELDS.get(block["type"], ())):
        raise TypeError(block["type"])
    if arguments := block.pop("partial_json", ""):
        block["input"] = read_arguments(arguments)
    return {name: value for name, value in block.items() if value is not None}


def _usage(totals: Mapping[str, int]) -> Usage:
    return Usage(
        input=totals.get("input_tokens", 0),
        cache_read=totals.get("cache_read_input_tokens", 0),
        cache_write=totals.get("cache_creation_input_tokens", 0),
        output=totals.get("output_tokens", 0),
    )


class AnthropicConversation:
    def __init__(self, model: Model, view: View, tools: Sequence[ToolSpec], cancel: threading.Event) -> None:
        self._model = model
        self._cancel = cancel
        self._paused = False
        # Claude takes four cache marks. Those on the system text and the earlier turns serve later runs, the one
        # on the view's end serves this run, and `send` puts the fourth on the end of the history.
        self._fixed: Json = {"max_tokens": MAX_OUTPUT_TOKENS}
        if model.effort:
            self._fixed["output_config"] = {"effort": model.effort}
        if view.system.strip():
            self._fixed["system"] = [_text(view.system) | CACHE_MARK]
        if tools:
            self._fixed["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": dict(tool.parameters)}
                for tool in tools
            ]
        self._messages: list[Json] = [
            {"role": turn.role, "content": [_text(turn.text)]} for turn in view.turns
        ]
        self._messages[-1]["content"][:0] = map(_image, view.images)
        self._messages[-2:] = map(with_cache_mark, self._messages[-2:])

    def send(self) -> Reply:
        # Only a paused turn may end a request: any other would be a prefill.
        if self._messages[-1]["role"] == "assistant" and not self._paused:
            self.add_text("Continue.")
        # The clouds and some gateways refuse the top-level `cache_control`, which would do the same.
        request = self._fixed | {"messages": [*self._messages[:-1], with_cache_mark(self._messages[-1])]}
        message, lost = with_retries(
            lambda: _gather(stream(self._model, request)), self._model, request, self._cancel
        )
        return self._take(message, message.usage + lost)

    def add_results(self, results: Sequence[ToolResult]) -> None:
        self._append("user", [_result(result) for result in results])

    def add_text(self, text: str) -> None:
        self._append("user", [_text(text)])

    def _take(self, message: StreamedMessage, usage: Usage) -> Reply:
        reason = message.stop_reason
        if reason == "schema_enforcement_failed":
            return Reply("", (), "again", usage)
        text = "".join(block["text"] for block in message.blocks if block["type"] == "text")
        if reason == "refusal":
            return Reply(text, (), "refused", usage)
        if reason == "model_context_window_exceeded":
            return Reply(text, (), "overflow", usage)

        self._append("assistant", _returnable(message.blocks))
        self._paused = reason == "pause_turn"
        calls = tuple(
            ToolCall(block["id"], block["name"], block.get("input", {}))
            for block in message.blocks
            if block["type"] == "tool_use"
        )
        if reason == "max_tokens":
            self.add_results(not_run(calls))
            return Reply(text, (), "cut", usage)
        if calls:
            return Reply(text, calls, "tools", usage)
        return Reply(text, (), "again" if self._paused else "done", usage)

    def _append(self, role: str, blocks: list[Json]) -> None:
        # The API refuses an empty message, and merges neighbours of one role.
        if blocks:
            self._messages.append({"role": role, "content": blocks})


def _returnable(blocks: Sequence[Json]) -> list[Json]:
    """Return a reply without the parts that the API sends but will not take back."""
    kept = []
    for block in blocks:
        if block["type"] == "tool_use":
            # It is copied, so that a tool that changes its arguments cannot change the history.
            arguments = block.get("input")
            kept.append(block | {"input": copy.deepcopy(arguments) if isinstance(arguments, dict) else {}})
        elif block["type"] != "text" or block["text"].strip():
            kept.append(block)
    while kept and kept[-1]["type"] in _THINKING:
        kept.pop()
    return kept


def _text(text: str) -> Json:
    return {"type": "text", "text": sendable(text)}


def _image(image: Image) -> Json:
    return {
        "type": "image",
        "source": {"type": "base64", "media_type": image.media_type, "data": image.encoded},
    }


def _result(result: ToolResult) -> Json:
    return {
        "type": "tool_result",
        "tool_use_id": result.call.id,
        "content": sendable(result.text, NO_OUTPUT),
        "is_error": result.failed,
    }
