"""A conversation over Chat Completions. Ollama, vLLM and llama.cpp each stream it, and limit it, in their own way."""

import secrets
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gitbeat.core.agents.conversation import (
    Model,
    ModelError,
    Reply,
    ToolCall,
    ToolResult,
    ToolSpec,
    Usage,
    View,
)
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

_REASONING = ("reasoning", "reasoning_content")  # servers differ on its name
_FAILED = ("error", "abort")
# Local servers know only `max_tokens`, and without it a small model may never stop.
OUTPUT_LIMIT = {"max_tokens": 8192}
_REASONING_LIMIT = {"max_completion_tokens": 32_000}
_LIMITS = (*OUTPUT_LIMIT, *_REASONING_LIMIT)
_MARGIN = 0.75  # for tokenizers and chat templates that differ


@dataclass
class WrittenCall:
    index: object
    id: str = ""
    name: str = ""
    arguments: str = ""


@dataclass(frozen=True)
class Completion:
    text: str
    refusal: str
    reasoning: dict[str, str]
    calls: list[WrittenCall]
    finish_reason: str
    usage: Usage | None


def gather(chunks: Iterable[Json]) -> Completion:
    texts: defaultdict[str, str] = defaultdict(str)
    calls: list[WrittenCall] = []
    reason, usage = None, None
    for chunk in chunks:
        usage = counted(chunk.get("usage"), "prompt_tokens", "completion_tokens") or usage
        for choice in chunk.get("choices") or []:
            delta = choice.get("delta") or {}
            for name in ("content", "refusal", *_REASONING):
                texts[name] += delta.get(name) or ""
            for piece in delta.get("tool_calls") or []:
                _add(calls, piece)
            if delta.get("function_call"):  # the form from before tools
                _add(calls, {"function": delta["function_call"]})
            reason = choice.get("finish_reason") or reason
    if not reason or reason in _FAILED:
        raise CallFailed("the reply ended early, or was no Chat Completions stream")
    reasoning = {name: texts[name] for name in _REASONING if texts[name]}
    return Completion(texts["content"], texts["refusal"], reasoning, calls, str(reason), usage)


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
    call.arguments += arguments


def _is_whole(call: WrittenCall, following: str) -> bool:
    return call.arguments.rstrip().endswith("}") and following.lstrip().startswith("{")


def adapted(options: Json, failure: CallFailed) -> Json | None:
    """Options that may get past this refusal. No change is ever undone, so asking again comes to an end."""
    if failure.status not in (400, 422):
        return None
    unlimited = {name: value for name, value in options.items() if name not in _LIMITS}
    names_limit = any(name in failure.detail for name in _LIMITS)
    if "max_tokens" in options and "max_completion_tokens" in failure.detail and not failure.too_long:
        return unlimited | _REASONING_LIMIT
    # vLLM wants room for the whole limit beside the prompt. Without one, it uses what room there is.
    if unlimited != options and (failure.too_long or names_limit):
        return unlimited
    if "reasoning_effort" in failure.detail and "reasoning_effort" not in options:
        return options | {"reasoning_effort": "none"}
    if "stream_options" in failure.detail and "stream_options" in options:
        return {name: value for name, value in options.items() if name != "stream_options"}
    return None


class Window:
    """Ollama drops what does not fit and says nothing. Only its count of the prompt's tokens shows it."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._last = 0

    def check(self, messages: Sequence[Json], usage: Usage) -> None:
        read = usage.input + usage.cache_read + usage.cache_write
        # A word is a token or more, and a history only grows.
        least = max(self._last, sum(len(message["content"].split()) for message in messages))
        if read < least * _MARGIN:
            raise ModelError(
                f"The prompt is too long for {self._model.name}: its server read {read} tokens of at least "
                f"{least} and dropped the rest. Give it a larger context window (for Ollama, set "
                f"OLLAMA_CONTEXT_LENGTH), or set {self._model.setting} to another model."
            )
        # A chat template may leave earlier reasoning out, and then the count does fall.
        reasoned = any(name.startswith("reasoning") for message in messages for name in message)
        self._last = 0 if reasoned else read


class ChatConversation:
    def __init__(self, model: Model, view: View, tools: Sequence[ToolSpec], cancel: threading.Event) -> None:
        self._model = model
        self._cancel = cancel
        self._window = Window(model)
        self._call_ids: set[str] = set()
        self._options: Json = {"stream_options": {"include_usage": True}, **OUTPUT_LIMIT}
        if tools:
            self._options["tools"] = [{"type": "function", "function": function_of(tool)} for tool in tools]
        self._messages = [_message("system", view.system)] if view.system.strip() else []
        self._messages += [_message(turn.role, turn.text) for turn in view.turns]

    def send(self) -> Reply:
        # A local server would take a closing assistant message for the start of its own reply.
        if self._messages[-1]["role"] == "assistant":
            self.add_text("Continue.")
        messages = list(self._messages)
        self._options, completion = with_retries(lambda: self._ask(messages), self._model, self._cancel)
        if completion.usage:
            self._window.check(messages, completion.usage)
        written = [completion.text, completion.reasoning, [call.arguments for call in completion.calls]]
        return self._take(completion, completion.usage or estimated([self._options, messages], written))

    def add_results(self, results: Sequence[ToolResult]) -> None:
        self._messages += [
            {"role": "tool", "tool_call_id": result.call.id, "content": sendable_output(result)}
            for result in results
        ]

    def add_text(self, text: str) -> None:
        self._messages.append(_message("user", text))

    def _ask(self, messages: list[Json]) -> tuple[Json, Completion]:
        """The reply, and the options that the server took."""
        options = self._options
        while True:
            try:
                request = options | {"messages": messages}
                return options, stream(self._model, "/chat/completions", request, gather, self._cancel)
            except CallFailed as failure:
                if self._cancel.is_set() or (changed := adapted(options, failure)) is None:
                    raise
                options = changed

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
        message |= {name: sendable(thought) for name, thought in completion.reasoning.items()}
        if calls:
            message["tool_calls"] = [
                _call(call, written.arguments) for call, written in zip(calls, completion.calls, strict=True)
            ]
        self._messages.append(message)
        if completion.finish_reason == "length":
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


def _call(call: ToolCall, arguments: str) -> Json:
    function = {"name": sendable(call.name), "arguments": returnable_arguments(arguments)}
    return {"id": call.id, "type": "function", "function": function}
