"""Prices one beat's model calls at list prices in US dollars, and refuses the call that the budget no longer covers."""

import contextlib
import re
import threading
from dataclasses import dataclass, field

from gitbeat.core.agents.conversation import Model, Rates, Usage
from gitbeat.core.agents.providers.vendors import address_of, own_name
from gitbeat.core.log.events import Spent

# For a model with no known price. High, so that a budget ends early rather than late.
UNKNOWN = Rates(input=15.0, cache_read=1.5, cache_write=18.75, output=75.0)
# genai-prices lags behind the default models. These are from Anthropic's overview page for each, except that
# Opus's cache read is as resellers quote it, and Sonnet's cache rates are the general 0.1x and 1.25x.
_SHIPPED = {
    "claude-opus-5-6": Rates(input=4.0, cache_read=0.2, cache_write=5.0, output=20.0),
    "claude-sonnet-5-6": Rates(input=2.0, cache_read=0.2, cache_write=2.5, output=10.0),
}
_NEVER_LOCAL = re.compile(r"claude-|gemini-|grok-|gpt-\d|o\d\b")


@dataclass(frozen=True)
class Price:
    usd: float
    known: bool


def cost(model: Model, usage: Usage) -> Price:
    name = own_name(model)
    if rates := model.rates or _SHIPPED.get(name):
        return Price(_at(rates, usage), known=True)
    if model.provider == "openai-chat" and not model.api_key and not _NEVER_LOCAL.match(name):
        return Price(0.0, known=True)  # a server that asks for no key has nobody to bill
    if (usd := _listed(model, usage)) is not None:
        return Price(usd, known=True)
    return Price(_at(UNKNOWN, usage), known=False)


def _at(rates: Rates, usage: Usage) -> float:
    return (
        usage.input * rates.input
        + usage.cache_read * rates.cache_read
        + usage.cache_write * rates.cache_write
        + usage.output * rates.output
    ) / 1_000_000


def _listed(model: Model, usage: Usage) -> float | None:
    """What this server asks for the model, or else what its maker does."""
    import genai_prices  # slow to load, and the default models do not need it

    tokens = genai_prices.Usage(
        input_tokens=usage.input + usage.cache_read + usage.cache_write,  # here the kinds do overlap
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
        output_tokens=usage.output,
    )
    for name, server in ((model.name, address_of(model)), (own_name(model), None)):
        with contextlib.suppress(LookupError):
            return float(genai_prices.calc_price(tokens, name, provider_api_url=server).total_price)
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
