"""Reads one streamed Chat Completions reply. Each server streams it in its own way."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from gitbeat.core.agents.conversation import Usage
from gitbeat.core.agents.providers.deltas import merged, words_of
from gitbeat.core.agents.providers.failures import CallFailed, failure_in_stream
from gitbeat.core.agents.providers.openai_client import END_OF_STREAM, as_text, counted
from gitbeat.core.agents.providers.wire import Json

_READ_APART = ("role", "index", "tool_calls", "function_call")


@dataclass
class WrittenCall:
    index: object
    id: str = ""
    name: str = ""
    written: list[str] = field(default_factory=list)
    extras: Json = field(default_factory=dict)  # Gemini's signature is one of these.

    @property
    def arguments(self) -> str:
        return "".join(self.written)


@dataclass(frozen=True)
class Completion:
    text: str
    refusal: str
    extras: Json  # This is all else that the message held, and its content if that is more than text.
    calls: list[WrittenCall]
    finish_reason: str
    usage: Usage | None


def gather(chunks: Iterable[Json]) -> Completion:
    deltas: list[Json] = []
    calls: list[WrittenCall] = []
    reason, usage, ended = "", None, False
    for chunk in chunks:
        given = chunk.get("usage") or (chunk.get("x_groq") or {}).get("usage")
        count = counted(given, "prompt_tokens", "completion_tokens")
        # Snowflake gives no finish reason. A server that counts only once does so in its last chunk.
        ended = chunk is END_OF_STREAM or bool(count and not usage)
        usage = count or usage
        for choice in chunk.get("choices") or []:
            if choice.get("error"):
                raise failure_in_stream(choice)
            delta = choice.get("delta") or {}
            deltas.append(_without(delta, *_READ_APART))
            for piece in delta.get("tool_calls") or []:
                _add(calls, piece)
            if delta.get("function_call"):  # This is the form from before tools.
                _add(calls, {"function": delta["function_call"]})
            reason = choice.get("finish_reason") or reason
    # Snowflake also fills the fields that it does not use with empty values.
    calls = [call for call in calls if call.name or call.arguments]
    extras = merged(deltas)
    content, refusal = extras.pop("content", ""), words_of(extras.pop("refusal", ""))
    text = words_of(content)
    is_whole = reason or (ended and (text or refusal or calls))
    if not is_whole or reason in ("error", "abort"):
        raise CallFailed("the reply ended early, or was no Chat Completions stream")
    if isinstance(content, list) and any(part.get("type") != "text" for part in content):
        extras["content"] = content
    return Completion(text, refusal, extras, calls, str(reason), usage)


def _add(calls: list[WrittenCall], piece: Json) -> None:
    function = piece.get("function") or {}
    index, given_id, name = piece.get("index"), str(piece.get("id") or ""), str(function.get("name") or "")
    arguments = as_text(function.get("arguments"))
    call = next((call for call in reversed(calls) if index is None or call.index == index), None)
    if call is None and calls and not (given_id or name or _is_whole(calls[-1], arguments)):
        call = calls[-1]  # Some servers send the last piece of a call under the next index.
    # Some servers give every call one index, or none, and some repeat the name in each piece. So a name
    # starts a new call if its id is new, or if the call before it is whole.
    if call is None or (name and call.name and (given_id not in ("", call.id) or _is_whole(call, arguments))):
        call = WrittenCall(index)
        calls.append(call)
    call.id, call.name = call.id or given_id, call.name or name
    call.written.append(arguments)
    extras = _without(piece, "index") | {"function": _without(function, "name", "arguments")}
    call.extras = merged([call.extras, extras])


def _is_whole(call: WrittenCall, following: str) -> bool:
    """Whether the call's arguments have ended, and what follows begins others."""
    return following.lstrip().startswith("{") and call.arguments.rstrip().endswith("}")


def _without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}
