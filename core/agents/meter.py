"""Prices one beat's model calls at list prices in US dollars, and refuses the call that the budget no longer covers."""

import threading
from dataclasses import dataclass, field

from gitbeat.core.agents.conversation import Model, Usage
from gitbeat.core.log.events import Spent

# Per million tokens, for a model with no known price. High, so that a budget ends early rather than late.
UNKNOWN_INPUT_RATE = 15.0
UNKNOWN_OUTPUT_RATE = 75.0


@dataclass(frozen=True)
class Price:
    usd: float
    known: bool


@dataclass(frozen=True)
class _Rates:
    """Per million tokens. Cache writes are the five-minute kind."""

    input: float
    cache_read: float
    cache_write: float
    output: float

    def charge(self, usage: Usage) -> float:
        return (
            usage.input * self.input
            + usage.cache_read * self.cache_read
            + usage.cache_write * self.cache_write
            + usage.output * self.output
        ) / 1_000_000


# genai-prices lags behind the default models. These are from Anthropic's overview page for each, except that
# Opus's cache read is as resellers quote it, and Sonnet's cache rates are the general 0.1x and 1.25x.
_SHIPPED = {
    ("anthropic", "claude-opus-5-6"): _Rates(input=4.0, cache_read=0.2, cache_write=5.0, output=20.0),
    ("anthropic", "claude-sonnet-5-6"): _Rates(input=2.0, cache_read=0.2, cache_write=2.5, output=10.0),
}
_UNKNOWN = _Rates(UNKNOWN_INPUT_RATE, UNKNOWN_INPUT_RATE, UNKNOWN_INPUT_RATE, UNKNOWN_OUTPUT_RATE)


def cost(model: Model, usage: Usage) -> Price:
    if rates := _SHIPPED.get((model.provider, model.name)):
        return Price(rates.charge(usage), known=True)
    if model.provider != "command" and (usd := _listed(model, usage)) is not None:
        return Price(usd, known=True)
    if model.provider == "openai-chat" and not model.api_key:
        return Price(0.0, known=True)  # a server that asks for no key has nobody to bill
    return Price(_UNKNOWN.charge(usage), known=False)


def _listed(model: Model, usage: Usage) -> float | None:
    import genai_prices  # slow to load, and the default models do not need it

    tokens = genai_prices.Usage(
        input_tokens=usage.input + usage.cache_read + usage.cache_write,  # here the kinds do overlap
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
        output_tokens=usage.output,
    )
    vendor = model.provider.removesuffix("-chat")
    try:
        return float(genai_prices.calc_price(tokens, model.name, provider_id=vendor).total_price)
    except LookupError:
        return None


class BudgetSpent(Exception):
    pass


@dataclass
class Meter:
    usd_left: float
    _spent: dict[tuple[str, str, str | None], Spent] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def check(self) -> None:
        if self.usd_left <= 0:
            raise BudgetSpent

    def charge(self, role: str, model: Model, task: str | None, usage: Usage) -> None:
        price = None if model.provider == "command" else cost(model, usage)
        with self._lock:
            key = (role, model.label, task)
            before = self._spent.get(key) or Spent(role=role, model=model.label, task=task)
            self._spent[key] = before.model_copy(
                update={
                    "usd": (before.usd or 0) + price.usd if price else None,
                    "priced": not price or price.known,
                    "calls": before.calls + 1,
                    "input_tokens": before.input_tokens + usage.input + usage.cache_write + usage.cache_read,
                    "cached_tokens": before.cached_tokens + usage.cache_read,
                    "output_tokens": before.output_tokens + usage.output,
                }
            )
            self.usd_left -= price.usd if price else 0

    def take(self) -> list[Spent]:
        """What was spent since the last time, for the log."""
        with self._lock:
            spent, self._spent = list(self._spent.values()), {}
        return spent
