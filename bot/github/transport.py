"""Every request to GitHub has a deadline and a size limit, and a read asks only for what has changed."""

import contextlib
import json
import time
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from urllib.parse import parse_qs, urlsplit

import requests
from requests.structures import CaseInsensitiveDict

from gitbeat.core import clock
from gitbeat.core.background import in_background
from gitbeat.core.recent import Recent

MEGABYTE = 1024 * 1024
REQUEST_SECONDS = 60
SILENT_SECONDS = 15
MAX_REPLY_BYTES = 32 * MEGABYTE  # A page of 100 comments, each of the greatest length, fits.
MAX_REDIRECTS = 3
# These bound one read, with all of its pages and redirects.
READ_SECONDS = 600
MAX_READ_BYTES = 256 * MEGABYTE
MAX_READ_REQUESTS = 300
KEPT_BYTES = 16 * MEGABYTE


class TooMuch(Exception):
    """Asking again would meet the same. The message completes "GitHub's answer …"."""


@dataclass(frozen=True)
class HttpReply:
    """PyGithub reads a reply through these two methods."""

    status: int
    headers: CaseInsensitiveDict[str]
    body: bytes

    def getheaders(self) -> list[tuple[str, str]]:
        return list(self.headers.items())

    def read(self) -> str:
        return self.body.decode(errors="replace")


class SingleStepSession(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Name no target, or a redirect's body would be read whole even where it is not followed."""


# Each wake has a client of its own, so replies are kept for the whole process, with their bodies compressed.
_kept: Recent[HttpReply] = Recent(KEPT_BYTES)


class Transport:
    """PyGithub's connection to the server of one API."""

    def __init__(self, api_url: str) -> None:
        address = urlsplit(api_url)
        self.host = address.hostname
        self._origin = f"{address.scheme}://{address.netloc}"
        self._session = SingleStepSession()
        self._session.auth = lambda request: request  # Otherwise a login in .netrc would replace the token.
        self.begin_read()

    def begin_read(self) -> None:
        self._requests = self._bytes = 0
        self._began = time.monotonic()

    def request(self, verb: str, path: str, body: str | None, headers: dict[str, str], *_: object) -> None:
        url = self._origin + path
        # A renamed repository answers a write with 307, which PyGithub takes for success.
        for _redirect in range(MAX_REDIRECTS + 1):
            self._reply = self._get(url, headers) if verb == "GET" else self._send(verb, url, body, headers)
            if self._reply.status != 307:
                return
            url = self._reply.headers.get("Location", "")
            if not url.startswith(f"{self._origin}/"):  # The token goes to no other host.
                break
        problem = json.dumps({"message": "It redirects in a circle, or to another host"})
        self._reply = HttpReply(421, CaseInsensitiveDict(), problem.encode())

    def getresponse(self) -> HttpReply:
        # PyGithub takes an empty page for the end of a list, and a proxy's HTML for data.
        if self._reply.status == 200 and not self._reply.body.lstrip().startswith((b"{", b"[")):
            raise requests.exceptions.InvalidJSONError
        return self._reply

    def close(self) -> None:
        self._session.close()

    def _get(self, url: str, headers: Mapping[str, str]) -> HttpReply:
        kept = _kept.get(url)
        condition = {"If-None-Match": kept.headers["ETag"]} if kept else {}
        reply = self._send("GET", url, None, {**headers, **condition})
        if kept and reply.status == 304:
            reply.headers.update(kept.headers)
            return HttpReply(200, reply.headers, zlib.decompress(kept.body))
        if _can_be_kept(url, reply):
            lasting = {name: reply.headers[name] for name in ("ETag", "Link") if name in reply.headers}
            packed = zlib.compress(reply.body, 1)
            _kept.put(url, HttpReply(200, CaseInsensitiveDict(lasting), packed), len(packed) + 1000)
        return reply

    def _send(self, verb: str, url: str, body: str | None, headers: Mapping[str, str]) -> HttpReply:
        self._count_request()

        def send() -> requests.Response:
            return self._session.request(
                verb, url, data=body, headers=headers, stream=True, timeout=SILENT_SECONDS
            )

        reply = read_whole(send, MAX_REPLY_BYTES, REQUEST_SECONDS)
        self._bytes += len(reply.body)
        with contextlib.suppress(ValueError, OverflowError):
            clock.set_to(parsedate_to_datetime(reply.headers.get("Date", "")))
        return reply

    def _count_request(self) -> None:
        self._requests += 1
        if self._requests > MAX_READ_REQUESTS:
            raise TooMuch(f"has over {MAX_READ_REQUESTS} pages")
        if self._bytes > MAX_READ_BYTES:
            raise TooMuch(f"is over {MAX_READ_BYTES // MEGABYTE} MB")
        if time.monotonic() - self._began > READ_SECONDS:
            raise TooMuch(f"takes over {READ_SECONDS} seconds")


def download_tail(url: str, size: int) -> bytes:
    """Return the end of what a signed address holds. Its host does not get our token."""
    reply = read_whole(
        lambda: requests.get(url, stream=True, timeout=30), MAX_READ_BYTES, REQUEST_SECONDS, size
    )
    if reply.status != 200:
        raise requests.HTTPError
    return reply.body


def read_whole(
    send: Callable[[], requests.Response], limit: int, seconds: float, tail: int | None = None
) -> HttpReply:
    """A socket's timeout starts again with each byte, so the deadline is kept from another thread."""
    begun: list[requests.Response] = []
    deadline = time.monotonic() + seconds

    def read() -> HttpReply:
        with send() as response:
            begun.append(response)
            body, size = bytearray(), 0
            for chunk in response.iter_content(64 * 1024):
                size += len(chunk)
                if size > limit:
                    raise TooMuch(f"is over {limit // MEGABYTE} MB")
                if time.monotonic() > deadline:
                    raise requests.Timeout
                body += chunk
                del body[: -(tail or limit)]
        return HttpReply(response.status_code, response.headers, bytes(body))

    try:
        return in_background(read).result(seconds)
    except TimeoutError:
        with contextlib.suppress(AttributeError, IndexError, OSError, RuntimeError, ValueError):
            begun[0].raw.shutdown()  # This ends the reading thread.
        raise requests.Timeout from None


def _can_be_kept(url: str, reply: HttpReply) -> bool:
    if reply.status != 200 or "ETag" not in reply.headers:
        return False
    try:
        data = json.loads(reply.body)
    except ValueError:
        return False
    # A last page that is full keeps its ETag when another page comes after it.
    size = parse_qs(urlsplit(url).query).get("per_page", ["30"])[0]
    is_full = isinstance(data, list) and str(len(data)) == size
    return 'rel="next"' in reply.headers.get("Link", "") or not is_full
