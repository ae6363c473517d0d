"""What a script sees of a request and what it may reply, in words that fit every API."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

ToolUse: TypeAlias = tuple[str, dict[str, Any] | str]  # Text is sent as it is, to script invalid JSON.


@dataclass
class ModelRequest:
    model: str
    raw: dict[str, Any] = field(repr=False)
    asked: str = field(repr=False)  # This is the text of the user's turns.

    @property
    def nonce(self) -> str:
        """Return the last nonce that a user turn names, or "" if none does."""
        found: list[str] = re.findall(r"NONCE=([0-9A-F]{6,})", self.asked)
        return found[-1] if found else ""


@dataclass(frozen=True)
class ScriptedReply:
    """`stop` is named as in the Messages API. "max_tokens" cuts the last call's arguments off midway."""

    text: str = ""
    calls: Sequence[ToolUse] = ()
    stop: str | None = None


Step: TypeAlias = ScriptedReply | Callable[[ModelRequest], "Step"]


def say(text: str, stop: str | None = None) -> Step:
    return ScriptedReply(text, stop=stop)


def use(tool_name: str, /, **arguments: Any) -> Step:
    return ScriptedReply(calls=[(tool_name, arguments)])


def block(kind: str, payload: Mapping[str, Any], before: str = "") -> Step:
    """Return a step that replies with a block, under the request's own nonce."""

    def reply(call: ModelRequest) -> Step:
        body = json.dumps(dict(payload), ensure_ascii=False)
        sentinel = f"<<<{kind}:V1:NONCE={call.nonce}>>>\n{body}\n<<<END_{kind}:NONCE={call.nonce}>>>"
        return say(f"{before}\n{sentinel}" if before else sentinel)

    return reply
