"""Repeats a model call that failed in passing, within its time limit and until it is cancelled."""

import math
import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import wait
from typing import TypeVar

from gitbeat.core.agents.conversation import Model, ModelError, Rejected, Usage, Wasted
from gitbeat.core.agents.providers import bounds
from gitbeat.core.agents.providers.failures import CallFailed, diagnose, shown_detail
from gitbeat.core.background import in_background
from gitbeat.core.errors import Cancelled
from gitbeat.core.text import count

ATTEMPTS = 6
BASE_DELAY = 2.0  # These seconds are doubled for each further attempt.
MAX_DELAY = 60.0  # It also caps Retry-After.
_POLL = 0.05

T = TypeVar("T")


def with_retries(
    attempt: Callable[[], T], model: Model, prompt: object, cancel: threading.Event
) -> tuple[T, Usage]:
    """Call `attempt` until it raises no CallFailed. Return its result, and what the failed attempts used.

    An attempt may be abandoned midway, so it must change nothing. The SDKs' own retries cannot be cancelled,
    and miss broken streams.
    """
    made, lost, deadline = 0, Usage(), time.monotonic() + model.seconds
    while not cancel.is_set():
        made += 1
        try:
            return _watched(attempt, deadline, cancel), lost
        except CallFailed as failure:
            if failure.transient:
                lost += failure.usage
            delay = _delay(made, failure.retry_after)
            if not failure.transient or made >= ATTEMPTS or time.monotonic() + delay >= deadline:
                # No cause is chained, since a server's own words may hold the key.
                raise _final_error(failure, model, made, lost) from None
            cancel.wait(delay)
        except TimeoutError:
            why = f"did not end in {count(math.ceil(model.seconds), 'second')}"
            fix = "If it is only slow, raise GITBEAT_MODEL_TIMEOUT"
            raise _cut_off(model, prompt, lost, why, fix) from None
        except bounds.TooLarge:
            why = f"grew past {bounds.MAX_REPLY_BYTES // 10**6} MB"
            raise _cut_off(model, prompt, lost, why, f"Check its server, or change {model.setting}") from None
    raise Cancelled


def _final_error(failure: CallFailed, model: Model, attempts: int, lost: Usage) -> ModelError:
    cause, fix = diagnose(failure, model, attempts)
    status = f"HTTP {failure.status}: " if failure.status else ""
    message = f"{cause} ({status}{shown_detail(failure, model)}). {fix}."
    if failure.rejects_content:
        return Rejected(message)
    return ModelError(message) if lost == Usage() else Wasted(message, lost)


def _cut_off(model: Model, prompt: object, lost: Usage, why: str, fix: str) -> Wasted:
    # The count comes at a stream's end, and reasoning is not shown. So the charge is the most that was allowed.
    return Wasted(
        f"The reply of {model.name} {why}, so it was cut off and charged as one of full length. {fix}.",
        lost + Usage(input=bounds.estimate_tokens(prompt), output=bounds.MAX_OUTPUT_TOKENS),
    )


def _delay(made: int, retry_after: str | None) -> float:
    backoff = BASE_DELAY * 2.0 ** (made - 1) * random.uniform(0.75, 1.0)
    try:
        asked = float(retry_after or 0)
    except ValueError:  # The header may also be a date.
        asked = 0.0
    return min(MAX_DELAY, max(backoff, asked))


def _watched(attempt: Callable[[], T], deadline: float, cancel: threading.Event) -> T:
    """Run the attempt on a thread that can be left, since a silent server can block a read for minutes."""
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
