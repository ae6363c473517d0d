"""A conversation over Chat Completions. Ollama, vLLM and llama.cpp each stream it, and limit it, in their own way."""

import secrets
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from gitbeat.core.agents.conversation import Model, Reply, ToolCall, ToolResult, ToolSpec, Usage, View, Wasted
from gitbeat.core.agents.providers.bounds import MAX_OUTPUT_TOKENS
from gitbeat.core.agents.providers.deltas import merged, words_of
from gitbeat.core.agents.providers.dialect import STANDARD, Dialect
from gitbeat.core.agents.providers.openai_client import as_text, counted, estimated, function_of, stream
from gitbeat.core.agents.providers.retries import CallFailed, with_retries
from gitbeat.core.agents.providers.wire import (
    Json,
    not_run,
    read_arguments,
    returnable_arguments,
    sendable,
    sendable_output,
)

_FAILED = ("error", "abort")
_CUT = ("length", "model_length")
_READ_APART = ("role", "index", "tool_calls", "function_call")
# Local servers know only `max_tokens`, and without it a small model may never stop.
OUTPUT_LIMIT = {"max_tokens": 8192}
_MARGIN = 0.75  # for tokenizers and chat templates that differ


@dataclass
class WrittenCall:
    index: object
    id: str = ""
    name: str = ""
    written: list[str] = field(default_factory=list)
    extras: Json = field(default_factory=dict)  # such as Gemini's signature

    @property
    def arguments(self) -> str:
        return "".join(self.written)


@dataclass(frozen=True)
class Completion:
    text: str
    refusal: str
    extras: Json  # all else that the message held, and its content if that is more than text
    calls: list[WrittenCall]
    finish_reason: str
    usage: Usage | None


def gather(chunks: Iterable[Json]) -> Completion:
    deltas: list[Json] = []
    calls: list[WrittenCall] = []
    reason, usage = None, None
    for chunk in chunks:
        usage = counted(chunk.get("usage"), "prompt_tokens", "completion_tokens") or usage
        for choice in chunk.get("choices") or []:
            delta = choice.get("delta") or {}
            deltas.append(_without(delta, *_READ_APART))
            for piece in delta.get("tool_calls") or []:
                _add(calls, piece)
            if delta.get("function_call"):  # the form from before tools
                _add(calls, {"function": delta["function_call"]})
            reason = choice.get("finish_reason") or reason
    extras = merged(deltas)
    content, refusal = extras.pop("content", ""), words_of(extras.pop("refusal", ""))
    text = words_of(content)
    if not reason or reason in _FAILED:
        raise CallFailed("the reply ended early, or was no Chat Completions stream")
    if isinstance(content, list) and any(part.get("type") != "text" for part in content):
        extras["content"] = content
    return Completion(text, refusal, extras, calls, str(reason), usage)


def _add(calls: list[WrittenCall], piece: Json) -> None:
    function = piece.get("function") or {}
    index, given_id, name = piece.get("index"), str(piece.get("id") or ""), str(function.get("name") or "")
    arguments = as_text(function.get("arguments"))
    call = next((call for call in reversed(calls) if index is None or call.index == index), None)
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
    return following.lstrip().startswith("{") and call.arguments.rstrip().endswith("}")


def _without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


class Window:
    """Ollama drops what does not fit and says nothing. Only its count of the prompt's tokens shows it."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._last = 0

    def check(self, messages: Sequence[Json], usage: Usage) -> None:
        read = usage.input + usage.cache_read + usage.cache_write
        # A word is a token or more, and a history only grows.
        least = max(self._last, sum(len(words_of(message["content"]).split()) for message in messages))
        if read < least * _MARGIN:
            raise Wasted(
                f"The prompt is too long for {self._model.name}: its server read {read} tokens of at least "
                f"{least} and dropped the rest. Give it a larger context window (for Ollama, set "
                f"OLLAMA_CONTEXT_LENGTH), or set {self._model.setting} to another model.",
                usage,
            )
        # A chat template may leave earlier reasoning out, and then the count does fall.
        own = [each for each in messages if each["role"] == "assistant"]
        reasoned = any(each.keys() - STANDARD or isinstance(each["content"], list) for each in own)
        self._last = 0 if reasoned else read


class ChatConversation:
    def __init__(self, model: Model, view: View, tools: Sequence[ToolSpec], cancel: threading.Event) -> None:
        self._model = model
        self._cancel = cancel
        self._window = Window(model)
        self._call_ids: set[str] = set()
        options: Json = {"stream_options": {"include_usage": True}, **OUTPUT_LIMIT}
        if model.effort:
            options["reasoning_effort"] = model.effort
        if model.effort not in (None, "none"):
            options["max_tokens"] = MAX_OUTPUT_TOKENS
        if tools:
            options["tools"] = [{"type": "function", "function": function_of(tool)} for tool in tools]
        self._dialect = Dialect(options)
        self._messages = [_message("system", view.system)] if view.system.strip() else []
        self._messages += [_message(turn.role, turn.text) for turn in view.turns]
        if view.images:
            parts = [{"type": "image_url", "image_url": {"url": each.data_url}} for each in view.images]
            self._messages[-1]["content"] = [*parts, {"type": "text", "text": self._messages[-1]["content"]}]

    def send(self) -> Reply:
        # A local server would take a closing assistant message for the start of its own reply.
        if self._messages[-1]["role"] == "assistant":
            self.add_text("Continue.")
        messages = list(self._messages)
        prompt = self._dialect.request(messages)
        self._dialect, completion = with_retries(
            lambda: self._ask(messages), self._model, prompt, self._cancel
        )
        if completion.usage:
            self._window.check(messages, completion.usage)
        written = [completion.text, completion.extras, [call.arguments for call in completion.calls]]
        return self._take(completion, completion.usage or estimated(prompt, written))

    def add_results(self, results: Sequence[ToolResult]) -> None:
        self._messages += [
            {"role": "tool", "tool_call_id": result.call.id, "content": sendable_output(result)}
            for result in results
        ]

    def add_text(self, text: str) -> None:
        self._messages.append(_message("user", text))

    def _ask(self, messages: list[Json]) -> tuple[Dialect, Completion]:
        """The reply, and the dialect that the server took."""
        dialect = self._dialect
        while True:
            try:
                return dialect, stream(self._model, "/chat/completions", dialect.request(messages), gather)
            except CallFailed as failure:
                if self._cancel.is_set() or (changed := dialect.after(failure, messages)) is None:
                    raise
                dialect = changed

    def _take(self, completion: Completion, usage: Usage) -> Reply:
        text = completion.text
        if completion.refusal or completion.finish_reason == "content_filter":
            return Reply(completion.refusal or text, (), "refused", usage)
        calls = tuple(
            ToolCall(self._unique(call.id), call.name or "unnamed", read_arguments(call.arguments))
            for call in completion.calls
        )
        # Even an empty reply stays, since many chat templates insist that the roles alternate.
        message: Json = {"role": "assistant", "content": sendable(text, "" if calls else "(empty)")}
        message |= completion.extras
        if calls:
            message["tool_calls"] = [
                _call(call, written) for call, written in zip(calls, completion.calls, strict=True)
            ]
        self._messages.append(message)
        if completion.finish_reason in _CUT:
            self.add_results(not_run(calls))
            return Reply(text, (), "cut", usage)
        # Not by the finish reason: some servers say "stop" beside their calls.
        return Reply(text, calls, "tools" if calls else "done", usage)

    def _unique(self, given: str) -> str:
        # Nine letters and digits are what Mistral's templates demand.
        chosen = given if given and given not in self._call_ids else secrets.token_hex(5)[:9]
        self._call_ids.add(chosen)
        return chosen


def _message(role: str, text: str) -> Json:
    return {"role": role, "content": sendable(text)}


def _call(call: ToolCall, written: WrittenCall) -> Json:
    extras = written.extras
    function = {"name": sendable(call.name), "arguments": returnable_arguments(written.arguments)}
    return extras | {"id": call.id, "type": "function", "function": extras.get("function", {}) | function}
