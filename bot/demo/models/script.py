"""What a script sees of a request and what it may reply, in words that fit every API."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

ToolUse: TypeAlias = tuple[str, dict[str, Any] | str]  # text is sent as it is, to script invalid JSON


@dataclass
class Call:
    model: str
    raw: dict[str, Any] = field(repr=False)
    asked: str = field(repr=False)  # the text of the user's turns

    @property
    def nonce(self) -> str:
        """The last one that a user turn names, or "" if none does."""
        found: list[str] = re.findall(r"NONCE=([0-9A-F]{6,})", self.asked)
        return found[-1] if found else ""


@dataclass(frozen=True)
class Answer:
    """`stop` is named as in the Messages API. "max_tokens" cuts the last call's arguments off midway."""

    text: str = ""
    calls: Sequence[ToolUse] = ()
    stop: str | None = None


Step: TypeAlias = Answer | Callable[[Call], "Step"]


def say(text: str, stop: str | None = None) -> Step:
    return Answer(text, stop=stop)


def use(tool_name: str, /, **arguments: Any) -> Step:
    return Answer(calls=[(tool_name, arguments)])


def block(kind: str, payload: Mapping[str, Any], before: str = "") -> Step:
    """A sentinel block that carries the request's own nonce."""

    def reply(call: Call) -> Step:
        body = json.dumps(dict(payload), ensure_ascii=False)
        sentinel = f"<<<{kind}:V1:NONCE={call.nonce}>>>\n{body}\n<<<END_{kind}:NONCE={call.nonce}>>>"
        return say(f"{before}\n{sentinel}" if before else sentinel)

    return reply
