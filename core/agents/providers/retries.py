"""Why a model call failed, whether to try again, and what to tell the operator."""

import random
import re
import threading
from collections.abc import Callable
from concurrent.futures import wait
from typing import TypeVar

from gitbeat.core.agents.conversation import Model, ModelError
from gitbeat.core.agents.providers.vendors import key_settings
from gitbeat.core.background import in_background
from gitbeat.core.errors import Cancelled

# Money and length arrive under several statuses, so only the words tell them apart.
_NO_MONEY = re.compile(
    r"credit balance|usage limit|spend(ing)? (limit|cap)|insufficient_quota|billing_hard_limit", re.I
)
_TOO_LONG = re.compile(r"prompt is too long|context[ _](window|length|limit|size)|maximum model length", re.I)
_MASKED_KEY = re.compile(r"[\w-]+\*{4,}[\w-]*")  # OpenAI quotes both ends of a wrong key
_MAX_DETAIL = 300
ATTEMPTS = 6
BASE_DELAY = 2.0  # seconds, doubled for each further attempt
MAX_DELAY = 60.0  # also caps Retry-After
_POLL = 0.05

T = TypeVar("T")


class CallFailed(Exception):
    """One attempt failed. With no status, no whole answer arrived."""

    def __init__(self, detail: str, status: int | None = None, retry_after: str | None = None) -> None:
        super().__init__(status)
        self.detail = detail
        self.status = status
        self.retry_after = retry_after

    @property
    def out_of_money(self) -> bool:
        return self.status == 402 or (self.status in (400, 429) and bool(_NO_MONEY.search(self.detail)))

    @property
    def too_long(self) -> bool:
        # llama.cpp has answered this with a 500.
        return self.status == 413 or (self.status in (400, 500) and bool(_TOO_LONG.search(self.detail)))

    @property
    def transient(self) -> bool:
        if self.status is None:
            return True
        if self.out_of_money or self.too_long:
            return False
        return self.status in (408, 409, 429) or self.status >= 500


def explain(failure: CallFailed, model: Model, attempts: int) -> ModelError:
    detail = failure.detail.replace(model.api_key, "[key]") if model.api_key else failure.detail
    detail = _MASKED_KEY.sub("[key]", " ".join(detail.split())[:_MAX_DETAIL])
    if failure.status is not None:
        detail = f"HTTP {failure.status}: {detail}"
    cause, fix = _diagnose(failure, model, attempts)
    return ModelError(f"{cause} ({detail}). {fix}.")


def _diagnose(failure: CallFailed, model: Model, attempts: int) -> tuple[str, str]:
    name, setting, status = model.name, model.setting, failure.status
    address = f", and check {setting}_BASE_URL" if model.base_url else ""
    keys = key_settings(model)
    if status in (401, 403) and not model.api_key:
        return (
            f"The server of {name} wants an API key",
            f"To give it one, {model.key_advice or f'set {keys}'}",
        )
    if status == 401:
        return f"The API key for {name} was rejected", f"Set {keys} to a valid key"
    if failure.out_of_money:
        return (
            f"The account behind {name} is out of credit or at its spend limit",
            "Add credit or raise the limit with the provider",
        )
    if status == 403:
        return f"The API key may not use {name}", f"Set {keys} to a key that may, or change {setting}"
    if status == 404:
        if address and model.provider != "anthropic":
            address += ", which usually ends in /v1"
        return f"The provider has no model {name}", f"Set {setting} to a current model{address}"
    if failure.too_long:
        return (
            f"The prompt is too long for {name}",
            f"Ask for a smaller piece of work, or set {setting} to a model with a larger context window",
        )
    if status == 429:
        return (
            f"{name} is still rate limited after {attempts} attempts",
            "Try again later, or raise the rate limit with the provider",
        )
    if model.provider == "openai-chat" and "/v1/responses" in failure.detail:
        return f"{name} needs the Responses API", f"Set {setting} to openai:{name}"
    if failure.transient:
        return (
            f"{name} is unavailable after {attempts} attempts",
            f"Try again when the provider and the network are up{address}",
        )
    return f"The provider refused the request to {name}", f"Fix that, or set {setting} to another model"


def with_retries(attempt: Callable[[], T], model: Model, cancel: threading.Event) -> T:
    """Call `attempt` until it raises no CallFailed. It may be abandoned midway, so it must change nothing.

    The SDKs' own retries cannot be cancelled, and miss broken streams.
    """
    made = 0
    while not cancel.is_set():
        made += 1
        try:
            return _unless_cancelled(attempt, cancel)
        except CallFailed as failure:
            if not failure.transient or made >= ATTEMPTS:
                # No cause is chained: a server's own words may hold the key.
                raise explain(failure, model, made) from None
            cancel.wait(_delay(made, failure.retry_after))
    raise Cancelled


def _delay(made: int, retry_after: str | None) -> float:
    backoff = BASE_DELAY * 2.0 ** (made - 1) * random.uniform(0.75, 1.0)
    try:
        asked = float(retry_after or 0)
    except ValueError:  # the header may also be a date
        asked = 0.0
    return min(MAX_DELAY, max(backoff, asked))


def _unless_cancelled(attempt: Callable[[], T], cancel: threading.Event) -> T:
    """A silent server can block a read for minutes, so the read happens on a thread that can be left."""
    outcome = in_background(attempt)
    while not wait([outcome], _POLL).done:
        if cancel.is_set():
            raise Cancelled
    return outcome.result()
