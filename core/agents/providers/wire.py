"""What every API needs: text in a form that it takes, and a way to read its streamed reply."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from gitbeat.core.agents.conversation import ToolCall, ToolResult
from gitbeat.core.agents.providers.retries import CallFailed

NO_OUTPUT = "(no output)"
_NOT_RUN = "Not run: the reply reached its output limit. Send less at a time."
Json = dict[str, Any]

# An error inside a stream comes after the 200, with only its type or code to go by.
_STATUSES = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "context_length_exceeded": 400,
    "bio_policy": 400,
    "misalignment_policy_violation": 400,
    "data_residency_mismatch": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "insufficient_quota": 429,
}


def sendable(text: str, instead_of_blank: str = "(empty)") -> str:
    """Undecodable file names and output arrive as lone surrogates, which UTF-8 cannot carry."""
    return text.encode(errors="replace").decode() if text.strip() else instead_of_blank


def sendable_output(result: ToolResult) -> str:
    """For an API that has no flag for a failed call."""
    return ("Error: " if result.failed else "") + sendable(result.text, NO_OUTPUT)


def not_run(calls: Sequence[ToolCall]) -> list[ToolResult]:
    """Every call needs a result, even one that was cut off."""
    return [ToolResult(call, _NOT_RUN, failed=True) for call in calls]


def read_arguments(written: str) -> object:
    """What is not JSON stays text, so that the tool can say what is wrong with it."""
    try:
        return json.loads(written.strip() or "{}")
    except (ValueError, RecursionError):
        return written


def returnable_arguments(written: str) -> str:
    """Local servers parse the calls in a history, and refuse it unless each holds an object."""
    return sendable(written, "{}") if isinstance(read_arguments(written), dict) else "{}"


def may_use_proxy(address: str) -> bool:
    """A proxy cannot reach this machine's loopback."""
    return urlsplit(address).hostname not in ("127.0.0.1", "::1", "localhost")


@contextmanager
def well_formed() -> Iterator[None]:
    """The SDKs validate nothing, so a reply of the wrong shape shows only as it is read."""
    try:
        yield
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise CallFailed("the reply was malformed") from error


def error_text(body: object) -> str:
    if isinstance(body, list) and len(body) == 1:  # as Gemini sends it
        return error_text(body[0])
    if not isinstance(body, dict):
        return str(body or "no reason given")
    if body.get("error"):
        return error_text(body["error"])
    words, code = str(body.get("message") or body.get("type") or body), body.get("code")
    return f"{code}: {words}" if isinstance(code, str) and code not in words else words


def failure_in_stream(error: object) -> CallFailed:
    fields = error if isinstance(error, dict) else {}
    code = fields.get("code")
    if isinstance(code, int) and 400 <= code < 600:  # vLLM and llama.cpp give the status itself
        return CallFailed(error_text(error), code)
    return CallFailed(error_text(error), _STATUSES.get(str(code)) or _STATUSES.get(str(fields.get("type"))))


def counts(usage: Mapping[str, object] | None) -> dict[str, int]:
    return {name: count for name, count in (usage or {}).items() if isinstance(count, int) and count >= 0}
