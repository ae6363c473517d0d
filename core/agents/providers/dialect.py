"""What one Chat Completions server takes. It is learnt from the server's refusals, once a run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gitbeat.core.agents.providers.bounds import MAX_OUTPUT_TOKENS
from gitbeat.core.agents.providers.failures import CallFailed
from gitbeat.core.agents.providers.wire import Json, with_cache_mark

STANDARD = frozenset(("role", "content", "tool_calls", "tool_call_id", "id", "type", "function"))
_LIMITS = ("max_tokens", "max_completion_tokens")
_UNWANTED = re.compile("unsupported|not (supported|permitted|allowed)|unknown|unrecognized|unexpected", re.I)


@dataclass(frozen=True)
class Dialect:
    options: Json
    cached: tuple[int, ...] = ()  # Claude caches only up to a mark, so the messages at these places get one.
    unwanted: frozenset[str] = frozenset()  # The server sends these fields, and will not take them back.
    answers_tools: bool = False  # Mistral lets only the assistant speak after a tool.

    def request(self, messages: Sequence[Json]) -> Json:
        marked = list(messages)
        for place in self.cached:
            marked[place] = with_cache_mark(messages[place])
        sent: list[Json] = []
        for message in marked:
            if self.answers_tools and sent and (sent[-1]["role"], message["role"]) == ("tool", "user"):
                sent.append({"role": "assistant", "content": "(empty)"})
            sent.append(self._wanted(message))
        return self.options | {"messages": sent}

    def after(self, failure: CallFailed, messages: Sequence[Json]) -> "Dialect | None":
        """Return a dialect that may get past this refusal. No change is undone, so the asking comes to an end."""
        if failure.status not in (400, 422):
            return None
        holders = (holder for message in messages for holder in (message, *message.get("tool_calls", [])))
        returned = {name for holder in holders for name in holder} - STANDARD - self.unwanted
        named = returned & set(re.findall(r"\w+", failure.detail))
        if named and _UNWANTED.search(failure.detail):
            return replace(self, unwanted=self.unwanted | named)
        if "after role 'tool'" in failure.detail and not self.answers_tools:
            return replace(self, answers_tools=True)
        if (options := _adapted(self.options, failure)) is not None:
            return replace(self, options=options)
        # A gateway that knows no cache marks may name them, or only the list of parts that holds them.
        return replace(self, cached=()) if self.cached and not failure.too_long else None

    def _wanted(self, holder: Json) -> Json:
        kept = {name: value for name, value in holder.items() if name not in self.unwanted}
        if "tool_calls" in kept:
            kept["tool_calls"] = [self._wanted(call) for call in kept["tool_calls"]]
        return kept


def _adapted(options: Json, failure: CallFailed) -> Json | None:
    unlimited = {name: value for name, value in options.items() if name not in _LIMITS}
    names_limit = any(name in failure.detail for name in _LIMITS)
    if "max_tokens" in options and "max_completion_tokens" in failure.detail and not failure.too_long:
        return unlimited | {"max_completion_tokens": MAX_OUTPUT_TOKENS}
    # vLLM wants room for the whole limit beside the prompt. Without one, it uses what room there is.
    if unlimited != options and (failure.too_long or names_limit):
        return unlimited
    if "reasoning_effort" in failure.detail and "reasoning_effort" not in options:
        return options | {"reasoning_effort": "none"}
    if "stream_options" in failure.detail and "stream_options" in options:
        return {name: value for name, value in options.items() if name != "stream_options"}
    return None
