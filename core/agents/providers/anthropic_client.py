"""Sends Messages API requests through the SDK's client for Anthropic, Bedrock, Vertex AI or Foundry."""

import functools
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any

import anthropic
import httpx2

from gitbeat.core.agents.conversation import Model
from gitbeat.core.agents.providers import transport
from gitbeat.core.agents.providers.failures import CallFailed
from gitbeat.core.agents.providers.vendors import address_of, split_address
from gitbeat.core.agents.providers.wire import Json

_TIMEOUT = httpx2.Timeout(300.0, connect=10.0)


@functools.lru_cache(maxsize=16)
def client_for(model: Model) -> anthropic.Anthropic | anthropic.AnthropicBedrock | anthropic.AnthropicVertex:
    base, query = split_address(address_of(model))
    ambient = transport.ambient_headers("ANTHROPIC_CUSTOM_HEADERS")
    headers: dict[str, Any] = dict.fromkeys(ambient, anthropic.omit)
    http_options = transport.http_options(base, follow_redirects=model.provider == "anthropic")
    options: dict[str, Any] = {
        "base_url": base,
        "default_query": query,
        "default_headers": headers,
        "max_retries": 0,
        "timeout": _TIMEOUT,
        "open_telemetry": False,
        "http_client": anthropic.DefaultHttpxClient(**http_options),
    }
    if model.provider == "bedrock":
        client = anthropic.AnthropicBedrock(aws_region=model.place, **options)
        # The SDK would take an empty variable for a key, and a workflow passes a missing secret as one.
        client.api_key = model.api_key
        return client
    if model.provider == "vertex":
        region, project = str(model.place), str(model.project)
        return anthropic.AnthropicVertex(
            region=region, project_id=project, access_token=model.api_key, **options
        )
    if model.provider == "foundry":
        return anthropic.AnthropicFoundry(api_key=model.api_key, **options)
    headers["Authorization"] = f"Bearer {model.api_key}"
    if model.workspace:
        headers["anthropic-workspace-id"] = model.workspace
    return anthropic.Anthropic(api_key=model.api_key, **options)


def stream(model: Model, request: Json) -> Generator[Json]:
    """Send the request, and yield the reply's events as plain data. Raises CallFailed."""
    with _failures(model):
        body = {"model": model.name, "stream": True, **request}
        with client_for(model).post(
            "/v1/messages", body=body, cast_to=object, stream=True, stream_cls=anthropic.Stream[object]
        ) as events:
            yield from (event for event in events if isinstance(event, dict))


def try_key(model: Model) -> None:
    """List the models or, since a cloud lists none, count a word's tokens. Both are free. Raises CallFailed."""
    options: anthropic.RequestOptions = {"timeout": transport.KEY_TRIAL_SECONDS}
    with _failures(model):
        if model.provider == "anthropic":
            client_for(model).get("/v1/models", cast_to=httpx2.Response, options=options)
        else:
            body = {"model": model.name, "messages": [{"role": "user", "content": "Hello"}]}
            client_for(model).post("/v1/messages/count_tokens", body=body, cast_to=object, options=options)


@contextmanager
def _failures(model: Model) -> Iterator[None]:
    sign_in_errors, reading_errors = _cloud_errors(model.provider)
    try:
        yield
    except anthropic.APIStatusError as error:
        raise transport.refusal(error.response, error.body) from error
    except (anthropic.APIError, httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise transport.connection_failure(error) from error
    except reading_errors as error:
        raise CallFailed("the reply was malformed") from error
    except sign_in_errors as error:
        raise CallFailed(str(error), 401) from error


def _cloud_errors(provider: str) -> tuple[tuple[type[Exception], ...], tuple[type[Exception], ...]]:
    """Return what the cloud's library raises when it cannot sign in, and when it cannot read the reply."""
    if provider == "bedrock":
        from botocore.eventstream import ParserError
        from botocore.exceptions import BotoCoreError, ClientError

        return (BotoCoreError, ClientError, RuntimeError), (ParserError, RecursionError)
    if provider == "vertex":
        from google.auth.exceptions import GoogleAuthError

        return (GoogleAuthError, RuntimeError), (RecursionError,)
    return (), ()
