"""Anthropic's Messages API: a streamed reply, with the tokens that it would have been charged for."""

import hashlib
import itertools
import json
import math
import secrets
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from flask import Request, Response

from gitbeat.bot.demo.models.script import ModelRequest, ScriptedReply

Json = dict[str, Any]

THOUGHT = "Weighing what was asked."  # Every reply is charged for this much thinking.
MIN_CACHED = 512  # A prefix of fewer tokens silently goes uncached.
_LOOKBACK = 20  # An earlier write is found up to this many blocks before a cache mark.


@dataclass(frozen=True)
class Link:
    """One block of a request. The prompt cache goes by the prefixes of their chain."""

    role: str  # It is "tools", "system", "user" or "assistant".
    block: Json
    before: str  # This is the digest of all earlier links.
    digest: str  # This digest includes the link itself.
    tokens: int  # They are counted from the start of the request.


class MessagesApi:
    def __init__(self) -> None:
        self._cached: set[tuple[str, str]] = set()
        self._lock = threading.Lock()

    def accept(self, request: Request) -> ModelRequest:
        body = json.loads(request.get_data())
        asked = (text_of(blocks) for role, blocks in turns_of(body) if role == "user")
        return ModelRequest(body["model"], body, "\n".join(asked))

    def reply(self, call: ModelRequest, answer: ScriptedReply) -> Response:
        return event_stream(self.events(self.message(call.raw, answer)))

    def message(self, body: Json, answer: ScriptedReply) -> Json:
        content: list[Json] = [{"type": "text", "text": answer.text}] if answer.text else []
        content += [
            {"type": "tool_use", "id": f"toolu_{secrets.token_hex(12)}", "name": name, "input": arguments}
            for name, arguments in answer.calls
        ]
        return {
            "id": f"msg_{secrets.token_hex(12)}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": content,
            "stop_reason": answer.stop or ("tool_use" if answer.calls else "end_turn"),
            "stop_sequence": None,
            "usage": self.input_usage(body) | {"output_tokens": output_tokens(answer)},
        }

    def events(self, message: Json) -> Iterator[Json]:
        usage = message["usage"]
        opening = {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
        yield {"type": "message_start", "message": message | opening}
        yield {"type": "ping"}
        for index, block in enumerate(message["content"]):
            start, deltas = self.split(block, message)
            yield {"type": "content_block_start", "index": index, "content_block": start}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": message["stop_reason"], "stop_sequence": None},
            "usage": {"output_tokens": usage["output_tokens"]},
        }
        yield {"type": "message_stop"}

    def split(self, block: Json, message: Json) -> tuple[Json, list[Json]]:
        """Return a block as it starts, and the deltas that fill it."""
        if block["type"] == "text":
            return block | {"text": ""}, [{"type": "text_delta", "text": block["text"]}]
        delta = {"type": "input_json_delta", "partial_json": as_written(block["input"])}
        return block | {"input": {}}, [delta]

    def min_cached(self, model: str) -> int:
        return MIN_CACHED

    def input_usage(self, body: Json) -> Json:
        """Count the input. A prefix is written at a cache mark, and read by later requests that share it."""
        model, chain = body["model"], chain_of(body)
        marks = [index for index, link in enumerate(chain) if link.block.get("cache_control")]
        if body.get("cache_control"):
            marks.append(len(chain) - 1)
        marks = [mark for mark in marks if chain[mark].tokens >= self.min_cached(model)]
        near = [link for mark in marks for link in chain[max(0, mark - _LOOKBACK) : mark + 1]]
        with self._lock:
            read = max((link.tokens for link in near if (model, link.digest) in self._cached), default=0)
            self._cached.update((model, chain[mark].digest) for mark in marks)
        cached = chain[marks[-1]].tokens if marks else 0
        return {
            "input_tokens": chain[-1].tokens - cached,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": cached - read,
        }


def blocks_of(content: Any) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def text_of(content: Any) -> str:
    return "\n".join(block["text"] for block in blocks_of(content) if block["type"] == "text")


def turns_of(body: Json) -> list[tuple[str, list[Json]]]:
    """Return each turn's role and blocks. The API merges neighbouring messages of one role."""
    return [
        (role, [block for message in group for block in blocks_of(message["content"])])
        for role, group in itertools.groupby(body["messages"], lambda message: message["role"])
    ]


def chain_of(body: Json) -> list[Link]:
    parts = [("tools", body.get("tools", [])), ("system", blocks_of(body.get("system") or []))]
    chain: list[Link] = []
    before, characters = "", 0
    for role, blocks in parts + turns_of(body):
        for block in blocks:
            # Moving a cache breakpoint does not change the prompt.
            content = {name: value for name, value in block.items() if name != "cache_control"}
            written = json.dumps(content, sort_keys=True)
            characters += len(block["text"] if block.get("type") == "text" else written)
            digest = hashlib.sha256(f"{before} {role} {written}".encode()).hexdigest()
            chain.append(Link(role, block, before, digest, tokens(characters)))
            before = digest
    return chain


def event_stream(events: Iterable[Json], end: str = "") -> Response:
    lines = []
    for event in events:
        if "type" in event:
            lines.append(f"event: {event['type']}\n")
        lines.append(f"data: {json.dumps(event)}\n\n")
    return Response("".join(lines) + end, mimetype="text/event-stream")


def as_written(arguments: object) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def output_tokens(answer: ScriptedReply) -> int:
    return tokens(len(THOUGHT + answer.text + "".join(json.dumps(call) for call in answer.calls)))


def tokens(characters: int) -> int:
    return math.ceil(characters / 4)
