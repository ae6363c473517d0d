"""Why a model call failed, whether to try again, and what to tell the operator."""

import json
import math
import random
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import wait
from typing import TypeVar

from gitbeat.core.agents.conversation import Model, ModelError, Rejected, Usage, Wasted
from gitbeat.core.agents.providers import bounds
from gitbeat.core.agents.providers.vendors import key_settings
from gitbeat.core.background import in_background
from gitbeat.core.errors import Cancelled
from gitbeat.core.text import count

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
_CHARACTERS_PER_TOKEN = 3  # on the low side, so that a budget ends early rather than late
_IMAGE = re.compile(r'(?:"data": "|"data:image/\w+;base64,)[A-Za-z0-9+/=]{20000,}')
_TOKENS_PER_IMAGE = 5000  # providers scale a large one down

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
    def rejects_content(self) -> bool:
        # For a model that takes no images, local servers answer 500 and routers 404.
        is_about_images = self.status in (404, 500) and bool(
            re.search(r"(?i)image input|multimodal", self.detail)
        )
        return (self.status in (400, 415, 422) and not self.out_of_money) or self.too_long or is_about_images

    @property
    def transient(self) -> bool:
        if self.status is None:
            return True
        if self.out_of_money or self.rejects_content:
            return False
        return self.status in (408, 409, 429) or self.status >= 500


def explain(failure: CallFailed, model: Model, attempts: int) -> ModelError:
    detail = failure.detail.replace(model.api_key, "[key]") if model.api_key else failure.detail
    detail = _MASKED_KEY.sub("[key]", " ".join(detail.split())[:_MAX_DETAIL])
    if failure.status is not None:
        detail = f"HTTP {failure.status}: {detail}"
    cause, fix = _diagnose(failure, model, attempts)
    return (Rejected if failure.rejects_content else ModelError)(f"{cause} ({detail}). {fix}.")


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
    if status in (400, 403, 404) and "anthropic-workspace-id" in failure.detail:
        return f"The API key for {name} needs a workspace", "Set ANTHROPIC_WORKSPACE_ID to its id"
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
    if model.effort and re.search("effort|reasoning|thinking", failure.detail):
        return f"{name} refused the effort {model.effort}", f"Change {setting}_EFFORT, or unset it"
    return f"The provider refused the request to {name}", f"Fix that, or set {setting} to another model"


def with_retries(attempt: Callable[[], T], model: Model, prompt: object, cancel: threading.Event) -> T:
    """Call `attempt` until it raises no CallFailed. It may be abandoned midway, so it must change nothing.

    The SDKs' own retries cannot be cancelled, and miss broken streams.
    """
    made, deadline = 0, time.monotonic() + model.seconds
    while not cancel.is_set():
        made += 1
        try:
            return _watched(attempt, deadline, cancel)
        except CallFailed as failure:
            delay = _delay(made, failure.retry_after)
            if not failure.transient or made >= ATTEMPTS or time.monotonic() + delay >= deadline:
                # No cause is chained: a server's own words may hold the key.
                raise explain(failure, model, made) from None
            cancel.wait(delay)
        except TimeoutError:
            why = f"did not end in {count(math.ceil(model.seconds), 'second')}"
            raise _cut_off(model, prompt, why, "If it is only slow, raise GITBEAT_MODEL_TIMEOUT") from None
        except bounds.TooLarge:
            why = f"grew past {bounds.MAX_REPLY_BYTES // 10**6} MB"
            raise _cut_off(model, prompt, why, f"Check its server, or change {model.setting}") from None
    raise Cancelled


def estimate_tokens(data: object) -> int:
    text, images = _IMAGE.subn("", json.dumps(data))
    return len(text) // _CHARACTERS_PER_TOKEN + images * _TOKENS_PER_IMAGE


def _cut_off(model: Model, prompt: object, why: str, fix: str) -> Wasted:
    """The count comes at a stream's end, and reasoning is not shown. So the charge is the most that was allowed."""
    return Wasted(
        f"The reply of {model.name} {why}, so it was cut off and charged as one of full length. {fix}.",
        Usage(input=estimate_tokens(prompt), output=bounds.MAX_OUTPUT_TOKENS),
    )


def _delay(made: int, retry_after: str | None) -> float:
    backoff = BASE_DELAY * 2.0 ** (made - 1) * random.uniform(0.75, 1.0)
    try:
        asked = float(retry_after or 0)
    except ValueError:  # the header may also be a date
        asked = 0.0
    return min(MAX_DELAY, max(backoff, asked))


def _watched(attempt: Callable[[], T], deadline: float, cancel: threading.Event) -> T:
    """A silent server can block a read for minutes, so the read happens on a thread that can be left."""
    left = threading.Event()

    def run() -> T:
        bounds.abandoned.set(left)
        return attempt()

    outcome = in_background(run)
    try:
        while not (wait([outcome], _POLL).done or cancel.is_set()):
            if time.monotonic() > deadline:
                raise TimeoutError
        if cancel.is_set():
            raise Cancelled
        return outcome.result()
    finally:
        left.set()
