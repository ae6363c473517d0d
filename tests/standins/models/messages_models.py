"""The models that the Messages API serves, and their limits."""

from dataclasses import dataclass

from gitbeat.bot.demo.models.messages import MIN_CACHED


@dataclass(frozen=True)
class Limits:
    min_cached: int = MIN_CACHED
    context: int = 1_000_000
    output: int = 128_000
    always_thinks: bool = False


_ALWAYS_THINKS = Limits(always_thinks=True)
_OLDER = Limits(min_cached=4096, context=200_000, output=64_000)

MODELS = {
    "claude-opus-5-6": _ALWAYS_THINKS,
    "claude-sonnet-5-6": _ALWAYS_THINKS,
    "claude-haiku-5-5": Limits(),
    "claude-fable-5-2": _ALWAYS_THINKS,
    "claude-mythos-5-2": Limits(),
    "claude-opus-5-5": _ALWAYS_THINKS,
    "claude-sonnet-5-5": Limits(),
    "claude-fable-5-1": _ALWAYS_THINKS,
    "claude-mythos-5-1": Limits(),
    "claude-opus-5": Limits(),
    "claude-sonnet-5": Limits(min_cached=1024),
    "claude-fable-5": Limits(),
    "claude-mythos-5": Limits(),
    "claude-opus-4-8": Limits(min_cached=1024),
    "claude-opus-4-7": Limits(min_cached=2048),
    "claude-opus-4-6": Limits(min_cached=4096),
    "claude-sonnet-4-6": Limits(min_cached=1024),
    "claude-haiku-4-5": _OLDER,
    "claude-haiku-4-5-20251001": _OLDER,
    "claude-opus-4-5": _OLDER,
    "claude-opus-4-5-20251101": _OLDER,
}
