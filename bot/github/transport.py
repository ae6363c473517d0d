"""Every request to GitHub has a deadline and a size limit, and a read asks only for what has changed."""

import contextlib
import hashlib
import json
import time
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import parse_qs, urlsplit

import requests
from requests import PreparedRequest, Response
from requests.adapters import HTTPAdapter

from gitbeat.core import clock
from gitbeat.core.background import in_background
from gitbeat.core.recent import Recent

MEGABYTE = 1024 * 1024
REQUEST_SECONDS = 60
MAX_REPLY_BYTES = 32 * MEGABYTE  # a page of 100 comments, each of the greatest length, fits
# For one read, with all of its pages and redirects.
READ_SECONDS = 600
MAX_READ_BYTES = 256 * MEGABYTE
MAX_READ_REQUESTS = 300
KEPT_BYTES = 16 * MEGABYTE


class TooMuch(Exception):
    """Asking again would meet the same. The message completes "GitHub's answer …"."""


@dataclass(frozen=True)
class _Kept:
    headers: dict[str, str]
    packed: bytes
    predictable: bool  # its ETag was the one that `_expected_etag` gives

    def etag_for(self, request: PreparedRequest) -> str:
        if not self.predictable:
            return self.headers["ETag"]
        return _expected_etag(request, zlib.decompress(self.packed))


# For the whole process, since each wake has a client of its own. GitHub vouches for an entry at each use.
_kept: Recent[_Kept] = Recent(KEPT_BYTES)


class Transport(HTTPAdapter):
    def __init__(self) -> None:
        super().__init__()
        self.begin_read()

    def begin_read(self) -> None:
        self._requests = self._bytes = 0
        self._began = time.monotonic()

    def send(self, request: PreparedRequest, *args: Any, **options: Any) -> Response:
        self._count_request()
        if kept := _kept.get(request.url) if request.method == "GET" else None:
            request.headers["If-None-Match"] = kept.etag_for(request)
        send = super().send
        response = read_whole(lambda: send(request, *args, **options), MAX_REPLY_BYTES, REQUEST_SECONDS)
        with contextlib.suppress(ValueError, OverflowError):
            clock.set_to(parsedate_to_datetime(response.headers.get("Date", "")))
        if kept and response.status_code == 304:
            response.status_code, response._content = 200, zlib.decompress(kept.packed)
            response.headers.update(kept.headers)
        elif request.method == "GET" and _can_be_kept(response):
            headers = {name: response.headers[name] for name in ("ETag", "Link") if name in response.headers}
            packed = zlib.compress(response.content, 1)
            predictable = headers["ETag"].removeprefix("W/") == _expected_etag(request, response.content)
            _kept.put(request.url, _Kept(headers, packed, predictable), len(packed) + 1000)
        response.encoding = "utf-8"
        self._bytes += len(response.content)
        return response

    def _count_request(self) -> None:
        self._requests += 1
        if self._requests > MAX_READ_REQUESTS:
            raise TooMuch(f"has over {MAX_READ_REQUESTS} pages")
        if self._bytes > MAX_READ_BYTES:
            raise TooMuch(f"is over {MAX_READ_BYTES // MEGABYTE} MB")
        if time.monotonic() - self._began > READ_SECONDS:
            raise TooMuch(f"takes over {READ_SECONDS} seconds")


def download_tail(url: str, size: int) -> bytes:
    """From a signed address, whose host must not get our token."""
    response = read_whole(
        lambda: requests.get(url, stream=True, timeout=30), MAX_READ_BYTES, REQUEST_SECONDS, size
    )
    response.raise_for_status()
    return response.content


def read_whole(send: Callable[[], Response], limit: int, seconds: float, tail: int | None = None) -> Response:
    """A socket's timeout starts again with each byte, so the deadline is kept from another thread."""
    begun: list[Response] = []
    deadline = time.monotonic() + seconds

    def read() -> Response:
        with send() as response:
            begun.append(response)
            body = bytearray()
            for chunk in _up_to(limit, deadline, response):
                body += chunk
                del body[: -(tail or limit)]
            response._content = bytes(body)
        return response

    try:
        return in_background(read).result(seconds)
    except TimeoutError:
        with contextlib.suppress(AttributeError, IndexError, OSError, RuntimeError, ValueError):
            begun[0].raw.shutdown()  # which ends that thread
        raise requests.Timeout from None


def _up_to(limit: int, deadline: float, response: Response) -> Iterator[bytes]:
    size = 0
    for chunk in response.iter_content(64 * 1024):
        if (size := size + len(chunk)) > limit:
            raise TooMuch(f"is over {limit // MEGABYTE} MB")
        if time.monotonic() > deadline:
            raise requests.Timeout
        yield chunk


def _expected_etag(request: PreparedRequest, body: bytes) -> str:
    """An ETag ends with its token, and an App's lasts an hour. Working out the next one keeps idle reads free.

    GitHub does not document this recipe, so it is used only for an answer that bore it out.
    """
    varying = (request.headers.get(name) for name in ("Accept", "Authorization", "Cookie"))
    prefix = "".join(f"{value}:" for value in varying if value)
    return f'"{hashlib.sha256(prefix.encode() + body).hexdigest()}"'


def _can_be_kept(response: Response) -> bool:
    if response.status_code != 200 or "ETag" not in response.headers:
        return False
    try:
        data = json.loads(response.content)
    except ValueError:
        return False
    # A last page that is full keeps its ETag when another page comes after it.
    size = parse_qs(urlsplit(response.url).query).get("per_page", ["30"])[0]
    return "next" in response.links or not (isinstance(data, list) and str(len(data)) == size)
