"""What every API needs: text in a form that it takes, and a way to read its streamed reply."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from gitbeat.core.agents.conversation import ToolCall, ToolResult
from gitbeat.core.agents.providers.failures import CallFailed

NO_OUTPUT = "(no output)"
CACHE_MARK = {"cache_control": {"type": "ephemeral"}}
_NOT_RUN = "Not run: the reply reached its output limit. Send less at a time."
Json = dict[str, Any]


def sendable(text: str, instead_of_blank: str = "(empty)") -> str:
    """Return text that is not blank, without the lone surrogates that stand for undecodable bytes."""
    return text.encode(errors="replace").decode() if text.strip() else instead_of_blank


def sendable_output(result: ToolResult) -> str:
    """Return a tool's result for an API that has no flag for a failed call."""
    return ("Error: " if result.failed else "") + sendable(result.text, NO_OUTPUT)


def not_run(calls: Sequence[ToolCall]) -> list[ToolResult]:
    """Return results for the calls of a reply that was cut off, since every call needs one."""
    return [ToolResult(call, _NOT_RUN, failed=True) for call in calls]


def read_arguments(written: str) -> object:
    """Parse a call's arguments. What is not JSON stays text, so that the tool can say what is wrong."""
    try:
        return json.loads(written.strip() or "{}")
    except (ValueError, RecursionError):
        return written


def returnable_arguments(written: str) -> str:
    """Return arguments that are an object, since local servers refuse a history with any others."""
    return sendable(written, "{}") if isinstance(read_arguments(written), dict) else "{}"


def with_cache_mark(message: Json) -> Json:
    """Return the message with the mark that has Claude cache the prompt up to its end."""
    content = message["content"]
    *earlier, last = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return message | {"content": [*earlier, last | CACHE_MARK]}


@contextmanager
def well_formed() -> Iterator[None]:
    """Turn the errors of reading a reply of the wrong shape into a failed call. The SDKs validate nothing."""
    try:
        yield
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise CallFailed("the reply was malformed") from error


def counts(usage: Mapping[str, object] | None) -> dict[str, int]:
    return {name: count for name, count in (usage or {}).items() if isinstance(count, int) and count >= 0}
