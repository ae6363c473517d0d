"""A conversation over Chat Completions, which local servers, gateways and most vendors speak."""

import secrets
import threading
from collections.abc import Sequence

from gitbeat.core.agents.conversation import Model, Reply, ToolCall, ToolResult, ToolSpec, Usage, View, Wasted
from gitbeat.core.agents.providers.bounds import MAX_OUTPUT_TOKENS
from gitbeat.core.agents.providers.chat_stream import Completion, WrittenCall, gather
from gitbeat.core.agents.providers.deltas import words_of
from gitbeat.core.agents.providers.dialect import STANDARD, Dialect
from gitbeat.core.agents.providers.failures import CallFailed, shown_detail
from gitbeat.core.agents.providers.openai_client import estimated, function_of, stream
from gitbeat.core.agents.providers.retries import with_retries
from gitbeat.core.agents.providers.vendors import own_name
from gitbeat.core.agents.providers.wire import (
    Json,
    not_run,
    read_arguments,
    returnable_arguments,
    sendable,
    sendable_output,
)

# Local servers know only `max_tokens`, and without it a small model may never stop.
OUTPUT_LIMIT = {"max_tokens": 8192}
MAX_BAD_CALLS = 3  # The model is asked again after this many tool calls in a row that its server refused.
_CUT = ("length", "model_length")
_MARGIN = 0.75  # Tokenizers and chat templates differ.


class ContextWindow:
    """Notices from the count of tokens that a server dropped part of the prompt, as Ollama does silently."""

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
        self._window = ContextWindow(model)
        self._call_ids: set[str] = set()
        self._bad_calls = 0
        options: Json = {"stream_options": {"include_usage": True}, **OUTPUT_LIMIT}
        if model.effort:
            options["reasoning_effort"] = model.effort
        if model.effort not in (None, "none"):
            options["max_tokens"] = MAX_OUTPUT_TOKENS
        if tools:
            options["tools"] = [{"type": "function", "function": function_of(tool)} for tool in tools]
        self._messages = [_message("system", view.system)] if view.system.strip() else []
        self._messages += [_message(turn.role, turn.text) for turn in view.turns]
        if view.images:
            parts = [{"type": "image_url", "image_url": {"url": each.data_url}} for each in view.images]
            self._messages[-1]["content"] = [*parts, {"type": "text", "text": self._messages[-1]["content"]}]
        # The start and the earlier turns serve later runs. The view's end and the history's end serve this one.
        end = len(self._messages) - 1
        cached = (0, max(end - 1, 0), end, -1) if own_name(model).startswith("claude-") else ()
        self._dialect = Dialect(options, cached)

    def send(self) -> Reply:
        # A local server would take a closing assistant message for the start of its own reply.
        if self._messages[-1]["role"] == "assistant":
            self.add_text("Continue.")
        messages = list(self._messages)
        prompt = self._dialect.request(messages)
        (self._dialect, completion), lost = with_retries(
            lambda: self._ask(messages), self._model, prompt, self._cancel
        )
        if isinstance(completion, CallFailed):
            self._bad_calls += 1
            self._messages.append(_message("assistant", ""))
            self.add_text(f"Your tool call was not run: {shown_detail(completion, self._model)}")
            return Reply("", (), "again", lost + estimated(prompt, completion.detail))
        self._bad_calls = 0
        if completion.usage:
            self._window.check(messages, completion.usage)
        written = [completion.text, completion.extras, [call.arguments for call in completion.calls]]
        return self._take(completion, lost + (completion.usage or estimated(prompt, written)))

    def add_results(self, results: Sequence[ToolResult]) -> None:
        self._messages += [
            {"role": "tool", "tool_call_id": result.call.id, "content": sendable_output(result)}
            for result in results
        ]

    def add_text(self, text: str) -> None:
        self._messages.append(_message("user", text))

    def _ask(self, messages: list[Json]) -> tuple[Dialect, Completion | CallFailed]:
        """Return the dialect that the server took, with the reply or with its complaint about a tool call."""
        dialect = self._dialect
        while True:
            try:
                return dialect, stream(self._model, "/chat/completions", dialect.request(messages), gather)
            except CallFailed as failure:
                # Groq checks a tool call itself, and sends an error in place of the reply.
                if "tool_use_failed" in failure.detail and self._bad_calls < MAX_BAD_CALLS:
                    return dialect, failure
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
        # The finish reason does not decide, since some servers say "stop" beside their calls.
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
