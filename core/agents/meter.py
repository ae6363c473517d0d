"""Prices one beat's model calls at list prices in US dollars, and refuses the call that the budget no longer covers."""

import contextlib
import re
import threading
from dataclasses import dataclass, field

from gitbeat.core.agents.conversation import Model, Rates, Usage
from gitbeat.core.agents.providers.vendors import VENDORS, address_of, own_name
from gitbeat.core.log.events import Spent

# A model with no known price gets high rates, so that a budget ends early rather than late.
UNKNOWN = Rates(input=15.0, cache_read=1.5, cache_write=18.75, output=75.0)
_NEVER_LOCAL = re.compile(r"claude-|gemini-|grok-|gpt-\d|o\d\b")


@dataclass(frozen=True)
class Price:
    usd: float
    known: bool


def cost(model: Model, usage: Usage) -> Price:
    if model.rates:
        return Price(_at(model.rates, usage), known=True)
    if model.provider == "openai-chat" and not model.api_key and not _NEVER_LOCAL.match(own_name(model)):
        return Price(0.0, known=True)  # A server that asks for no key has nobody to bill.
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
    """Return what this server asks for the tokens, or else what the model's maker does."""
    import genai_prices  # It is slow to load.

    tokens = genai_prices.Usage(
        input_tokens=usage.input + usage.cache_read + usage.cache_write,  # Here the kinds overlap.
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
        output_tokens=usage.output,
    )
    with contextlib.suppress(LookupError):
        if cloud := VENDORS[model.provider].price_list:
            name = model.name.rpartition("/")[2]  # An ARN ends in the model's id.
            return float(genai_prices.calc_price(tokens, name, provider_id=cloud).total_price)
        server = address_of(model)
        return float(genai_prices.calc_price(tokens, model.name, provider_api_url=server).total_price)
    with contextlib.suppress(LookupError):
        return float(genai_prices.calc_price(tokens, own_name(model)).total_price)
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
        """Return what was spent since the last time, for the log."""
        with self._lock:
            spent, self._spent = list(self._spent.values()), {}
        return spent
