"""The HTTP client under both SDKs: what it may send, how much it reads, and how its errors are told."""

import os
import threading
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import httpx2

from gitbeat.core.agents.providers import bounds
from gitbeat.core.agents.providers.failures import CallFailed, error_text, failure_in_stream
from gitbeat.core.errors import Cancelled

KEY_TRIAL_SECONDS = 15
_CREDENTIAL_HEADERS = ("authorization", "x-amz-security-token")


class _BoundedBody(httpx2.SyncByteStream):
    """The SDKs would read for ever, an error's body included. This counts bytes once they are unpacked."""

    def __init__(self, response: httpx2.Response) -> None:
        self._packed = httpx2.Response(200, headers=response.headers, stream=response.stream)
        self._abandoned = bounds.abandoned.get(threading.Event())

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for chunk in self._packed.iter_bytes():
            size += len(chunk)
            if self._abandoned.is_set() or size > bounds.MAX_REPLY_BYTES:
                self.close()
                raise Cancelled if self._abandoned.is_set() else bounds.TooLarge
            yield chunk

    def close(self) -> None:
        self._packed.close()


def _bound(response: httpx2.Response) -> None:
    response.stream = _BoundedBody(response)
    response.headers.pop("content-encoding", None)


def http_options(address: str, follow_redirects: bool) -> dict[str, Any]:
    """Return the options of an SDK's HTTP client. A redirect carries all but `Authorization` to any server."""
    is_loopback = urlsplit(address).hostname in ("127.0.0.1", "::1", "localhost")
    return {
        "trust_env": not is_loopback,  # A proxy cannot reach this machine's loopback.
        "follow_redirects": follow_redirects,
        "event_hooks": {"response": [_bound]},
    }


def ambient_headers(variable: str) -> list[str]:
    """Return the names of the headers that an SDK takes from this variable, and would send to any address."""
    lines = os.environ.get(variable, "").split("\n")
    return [line.partition(":")[0].strip() for line in lines if ":" in line]


def refusal(response: httpx2.Response, body: object) -> CallFailed:
    """Return the failure that an error's body tells of, without any credential that it quotes."""
    if response.is_success:
        failure = failure_in_stream(body)
    else:
        failure = CallFailed(error_text(body), response.status_code, response.headers.get("retry-after"))
    for name in _CREDENTIAL_HEADERS:
        if credential := response.request.headers.get(name, "").removeprefix("Bearer "):
            failure.detail = failure.detail.replace(credential, "[key]")
    return failure


def connection_failure(error: Exception) -> CallFailed:
    return CallFailed(f"the connection failed: {error.__cause__ or error}")
