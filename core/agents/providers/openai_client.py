"""What OpenAI's two APIs share: the client, one streamed call, and the way that tokens are counted."""

import functools
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, TypeVar

import httpx2
import openai

from gitbeat.core.agents.conversation import Model, ToolSpec, Usage
from gitbeat.core.agents.providers import transport
from gitbeat.core.agents.providers.bounds import MAX_OUTPUT_TOKENS, estimate_tokens
from gitbeat.core.agents.providers.failures import CallFailed, failure_in_stream
from gitbeat.core.agents.providers.vendors import address_of, split_address
from gitbeat.core.agents.providers.wire import Json, counts, well_formed

T = TypeVar("T")

END_OF_STREAM: Json = {}  # This event stands for the line `data: [DONE]`.
# Nothing arrives while a model reasons, or while a local one reads its prompt.
_TIMEOUT = httpx2.Timeout(600.0, connect=10.0)


@functools.lru_cache(maxsize=16)
def client_for(model: Model) -> openai.OpenAI:
    base, query = split_address(address_of(model))
    # The SDK fills these headers from the environment.
    ambient = [*transport.ambient_headers("OPENAI_CUSTOM_HEADERS"), "OpenAI-Organization", "OpenAI-Project"]
    headers: dict[str, Any] = dict.fromkeys(ambient, openai.omit)
    # Azure's dated API reads a key from a header of its own, and takes a bearer for an Entra token.
    is_azure = "api-version" in query
    if model.api_key and is_azure:
        headers["api-key"] = model.api_key
    return openai.OpenAI(
        api_key="unused",  # Each request brings its own key. Without this one, the SDK would look for another.
        base_url=base,
        default_query=query,
        default_headers=headers,
        max_retries=0,
        timeout=_TIMEOUT,
        http_client=openai.DefaultHttpxClient(**transport.http_options(base, follow_redirects=not is_azure)),
    )


def try_key(model: Model) -> None:
    """List the server's models, which costs nothing. Raises CallFailed."""
    with _failures():
        options = _authorized(model) | {"timeout": transport.KEY_TRIAL_SECONDS}
        client_for(model).get("/models", cast_to=httpx2.Response, options=options)


def stream(model: Model, path: str, request: Json, gather: Callable[[Iterable[Json]], T]) -> T:
    """Send the request, and return what `gather` makes of the reply's events. Raises CallFailed."""
    arrived: list[Json] = []
    try:
        with _failures():
            reply = client_for(model).post(
                path,
                body={"model": model.name, "stream": True, **request},
                options=_authorized(model),
                cast_to=object,
                stream=True,
                stream_cls=openai.Stream[object],
            )
            with closing(reply.response) as response, well_formed():
                return gather(_events(response, arrived))
    except CallFailed as failure:
        if any(event.get("choices") or event.get("delta") for event in arrived):
            # An event holds about one token.
            failure.usage = Usage(input=estimate_tokens(request), output=min(len(arrived), MAX_OUTPUT_TOKENS))
        raise


def _events(response: httpx2.Response, arrived: list[Json]) -> Iterator[Json]:
    """Yield the events as plain data. The SDK's own reader hides whether a stream reached its end."""
    response.headers["content-type"] = "text/event-stream"  # Some local servers call it something else.
    for sent in httpx2.EventSource(response, max_event_size=None):
        if sent.data.startswith("[DONE]"):
            yield END_OF_STREAM
            return
        if isinstance(event := json.loads(sent.data or "null"), dict):
            if event.get("error"):
                raise failure_in_stream(event)
            arrived.append(event)
            yield event


def _authorized(model: Model) -> openai.RequestOptions:
    return {"headers": {"Authorization": f"Bearer {model.api_key}" if model.api_key else openai.omit}}


@contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as error:
        raise transport.refusal(error.response, error.body) from error
    except (openai.APIError, httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise transport.connection_failure(error) from error


def function_of(tool: ToolSpec) -> Json:
    return {"name": tool.name, "description": tool.description, "parameters": dict(tool.parameters)}


def counted(usage: Json | None, read: str, written: str) -> Usage | None:
    """Return the tokens that the server counted, if it did. `read` and `written` name its two counts."""
    totals = counts(usage)
    if not usage or not totals.get(read):
        return None
    # The second name of each is Mistral's and LiteLLM's.
    details = counts(usage.get(f"{read}_details"))
    cache_read = details.get("cached_tokens") or totals.get("num_cached_tokens", 0)
    cache_write = details.get("cache_write_tokens") or totals.get("cache_creation_input_tokens", 0)
    prompt = totals[read]
    if max(cache_read, cache_write) > prompt:  # Some gateways pass on Claude's count, which leaves both out.
        prompt += cache_read + cache_write
    cache_write = min(cache_write, prompt - cache_read)  # OpenRouter counts Gemini's new entry as both.
    # Gemini counts thinking only in the total.
    output = max(totals.get(written, 0), totals.get("total_tokens", 0) - prompt)
    return Usage(prompt - cache_read - cache_write, cache_read, cache_write, output)


def estimated(request: object, reply: object) -> Usage:
    """Return an estimate for a server that counts nothing, so that the budget still runs down."""
    return Usage(input=estimate_tokens(request), output=estimate_tokens(reply))


def as_text(arguments: object) -> str:
    """Return a call's arguments as text. Some local servers send them as an object."""
    if isinstance(arguments, str):
        return arguments
    return "" if arguments is None else json.dumps(arguments)
