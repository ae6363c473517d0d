"""A conversation over Anthropic's Messages API. Whatever a reply was, the next request is valid."""

import copy
import functools
import json
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import anthropic
import httpx2

from gitbeat.core.agents.conversation import Image, Model, Reply, ToolCall, ToolResult, ToolSpec, Usage, View
from gitbeat.core.agents.providers.bounds import MAX_OUTPUT_TOKENS, bound
from gitbeat.core.agents.providers.retries import CallFailed, with_retries
from gitbeat.core.agents.providers.vendors import address_of, own_headers, split_address
from gitbeat.core.agents.providers.wire import (
    NO_OUTPUT,
    counts,
    error_text,
    failure_in_stream,
    may_use_proxy,
    not_run,
    read_arguments,
    sendable,
    well_formed,
)

Block = dict[str, Any]

_TIMEOUT = httpx2.Timeout(300.0, connect=10.0)
_DELTA_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}
_STRING_FIELDS = {"text": ("text",), "thinking": ("thinking",), "tool_use": ("id", "name")}
_CACHE = {"cache_control": {"type": "ephemeral"}}
_THINKING = ("thinking", "redacted_thinking")


@dataclass(frozen=True)
class Message:
    blocks: list[Block]  # a tool call's input is the raw text if that was not JSON
    stop_reason: str
    usage: Usage


@functools.lru_cache(maxsize=16)
def client_for(address: str, key: str | None, *headers: tuple[str, str]) -> anthropic.Anthropic:
    base, query = split_address(address)
    client = anthropic.Anthropic(
        api_key=key or "",
        base_url=base,
        default_query=query,
        max_retries=0,
        timeout=_TIMEOUT,
        open_telemetry=False,
        http_client=anthropic.DefaultHttpxClient(
            trust_env=may_use_proxy(address), event_hooks={"response": [bound]}
        ),
    )
    # ANTHROPIC_CUSTOM_HEADERS could replace the key, and no option turns it off.
    client._custom_headers = dict(headers)
    return client


def stream_message(model: Model, request: Mapping[str, Any]) -> Message:
    """Raises CallFailed.

    The SDK's own gatherer hides pings, which are all that arrives while a model thinks. It also takes a stream
    that ends early for a whole message, and half of a tool's arguments for all of them.
    """
    try:
        client = client_for(address_of(model), model.api_key, *own_headers(model).items())
        with client.messages.create(model=model.name, stream=True, **request) as stream:
            return _gather(event.data for event in anthropic.Stream.raw_events(stream.response))
    except anthropic.APIStatusError as error:
        retry_after = error.response.headers.get("retry-after")
        raise CallFailed(error_text(error.body), error.status_code, retry_after) from error
    except (anthropic.APIError, httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise CallFailed(f"the connection failed: {error.__cause__ or error}") from error


def _gather(events: Iterable[str]) -> Message:
    blocks: dict[int, Block] = {}
    pieces: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
    totals: dict[str, int] = {}
    stop_reason, stopped = None, False
    with well_formed():
        for data in events:
            match event := json.loads(data or "{}"):
                case {"type": "message_start"}:
                    totals |= counts(event["message"].get("usage"))
                case {"type": "content_block_start"}:
                    blocks[event["index"]] = dict(event["content_block"])
                case {"type": "content_block_delta", "delta": {"type": kind}} if kind in _DELTA_FIELDS:
                    name = _DELTA_FIELDS[kind]
                    pieces[event["index"], name].append(event["delta"][name])
                case {"type": "message_delta"}:
                    stop_reason = event["delta"].get("stop_reason") or stop_reason
                    totals |= counts(event.get("usage"))  # totals so far, not increments
                case {"type": "error"}:
                    raise failure_in_stream(event["error"])
                case {"type": "message_stop"} if stop_reason:
                    stopped = True
        if not stopped:
            raise CallFailed("the reply ended early, or was no Messages API stream")
        for (index, name), each in pieces.items():
            blocks[index][name] = "".join([blocks[index].get(name) or "", *each])
        return Message([_finish(block) for block in blocks.values()], str(stop_reason), _usage(totals))


def _finish(block: Block) -> Block:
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
        self._messages: list[dict[str, Any]] = []
        # Four cache breakpoints: the system text and the earlier turns serve later runs, the view's end
        # serves this one, and the top-level one moves along with the history, which it leaves unchanged.
        self._fixed: dict[str, Any] = {"max_tokens": MAX_OUTPUT_TOKENS, **_CACHE}
        if model.effort:
            self._fixed["output_config"] = {"effort": model.effort}
        if view.system.strip():
            self._fixed["system"] = [_text(view.system) | _CACHE]
        if tools:
            self._fixed["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": dict(tool.parameters)}
                for tool in tools
            ]
        for index, turn in enumerate(view.turns):
            text = _text(turn.text) | (_CACHE if index >= len(view.turns) - 2 else {})
            self._append(turn.role, [*map(_image, view.images if index == len(view.turns) - 1 else ()), text])

    def send(self) -> Reply:
        # Only a paused turn may end a request: any other would be a prefill.
        if self._messages[-1]["role"] == "assistant" and not self._paused:
            self.add_text("Continue.")
        request = self._fixed | {"messages": list(self._messages)}
        message = with_retries(
            lambda: stream_message(self._model, request), self._model, request, self._cancel
        )
        return self._take(message)

    def add_results(self, results: Sequence[ToolResult]) -> None:
        self._append("user", [_result(result) for result in results])

    def add_text(self, text: str) -> None:
        self._append("user", [_text(text)])

    def _take(self, message: Message) -> Reply:
        reason, usage = message.stop_reason, message.usage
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

    def _append(self, role: str, blocks: list[Block]) -> None:
        """The API refuses an empty message, and merges neighbours of one role."""
        if blocks:
            self._messages.append({"role": role, "content": blocks})


def _returnable(blocks: Sequence[Block]) -> list[Block]:
    """A reply without the parts that the API sends but will not take back."""
    kept = []
    for block in blocks:
        if block["type"] == "tool_use":
            # A copy, so that a tool that changes its arguments cannot change the history.
            arguments = block.get("input")
            kept.append(block | {"input": copy.deepcopy(arguments) if isinstance(arguments, dict) else {}})
        elif block["type"] != "text" or block["text"].strip():
            kept.append(block)
    while kept and kept[-1]["type"] in _THINKING:
        kept.pop()
    return kept


def _text(text: str) -> Block:
    return {"type": "text", "text": sendable(text)}


def _image(image: Image) -> Block:
    return {
        "type": "image",
        "source": {"type": "base64", "media_type": image.media_type, "data": image.encoded},
    }


def _result(result: ToolResult) -> Block:
    return {
        "type": "tool_result",
        "tool_use_id": result.call.id,
        "content": sendable(result.text, NO_OUTPUT),
        "is_error": result.failed,
    }
