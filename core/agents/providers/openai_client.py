"""What OpenAI's two APIs share: the client, one streamed call, and the way that tokens are counted."""

import functools
import json
from collections.abc import Callable, Iterable
from typing import TypeVar

import httpx2
import openai

from gitbeat.core.agents.conversation import Model, ToolSpec, Usage
from gitbeat.core.agents.providers.bounds import bound
from gitbeat.core.agents.providers.retries import CallFailed, estimate_tokens
from gitbeat.core.agents.providers.vendors import address_of, own_headers, split_address
from gitbeat.core.agents.providers.wire import (
    Json,
    counts,
    error_text,
    failure_in_stream,
    may_use_proxy,
    well_formed,
)

T = TypeVar("T")

# Nothing arrives while a model reasons, or while a local one reads its prompt.
_TIMEOUT = httpx2.Timeout(600.0, connect=10.0)


@functools.lru_cache(maxsize=16)
def client_for(address: str, key: str | None, *headers: tuple[str, str]) -> openai.OpenAI:
    base, query = split_address(address)
    client = openai.OpenAI(
        api_key=key or "unused",  # without one, the SDK would take OPENAI_API_KEY
        base_url=base,
        default_query=query,
        max_retries=0,
        timeout=_TIMEOUT,
        http_client=openai.DefaultHttpxClient(
            trust_env=may_use_proxy(address),
            follow_redirects=not headers,  # only `Authorization` is kept from another server
            event_hooks={"response": [bound]},
        ),
    )
    # The SDK fills these from the environment, and would send them to any address.
    client.admin_api_key = client.organization = client.project = None
    client._custom_headers = dict(headers)
    return client


def stream(model: Model, path: str, request: Json, gather: Callable[[Iterable[Json]], T]) -> T:
    """Raises CallFailed."""
    try:
        events = client_for(address_of(model), model.api_key, *own_headers(model).items()).post(
            path,
            body={"model": model.name, "stream": True, **request},
            options={} if model.api_key else {"headers": {"Authorization": openai.omit}},
            # Plain data, since local servers stray from the SDK's types.
            cast_to=object,
            stream=True,
            stream_cls=openai.Stream[object],
        )
        with events, well_formed():
            return gather(event for event in events if isinstance(event, dict))
    except openai.APIStatusError as error:
        retry_after = error.response.headers.get("retry-after")
        raise CallFailed(error_text(error.body), error.status_code, retry_after) from error
    except (openai.APIConnectionError, httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise CallFailed(f"the connection failed: {error.__cause__ or error}") from error
    except openai.APIError as error:
        raise failure_in_stream(error.body) from error


def function_of(tool: ToolSpec) -> Json:
    return {"name": tool.name, "description": tool.description, "parameters": dict(tool.parameters)}


def counted(usage: Json | None, read: str, written: str) -> Usage | None:
    """`read` and `written` name the two counts. The first includes the cached tokens."""
    totals = counts(usage)
    if not usage or not totals.get(read):
        return None
    details = counts(usage.get(f"{read}_details"))
    cache_read = min(details.get("cached_tokens", 0), totals[read])
    cache_write = min(details.get("cache_write_tokens", 0), totals[read] - cache_read)
    # Gemini counts thinking only in the total.
    output = max(totals.get(written, 0), totals.get("total_tokens", 0) - totals[read])
    return Usage(totals[read] - cache_read - cache_write, cache_read, cache_write, output)


def estimated(request: object, reply: object) -> Usage:
    """For a server that counts nothing: the budget must still run down."""
    return Usage(input=estimate_tokens(request), output=estimate_tokens(reply))


def as_text(arguments: object) -> str:
    """Some local servers send a call's arguments as an object."""
    return arguments if isinstance(arguments, str) else "" if arguments is None else json.dumps(arguments)
