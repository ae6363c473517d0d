"""Fetches what people attach to a comment, from GitHub's own hosts and no others."""

import html
import re
import time
from urllib.parse import urljoin

import requests

from gitbeat.bot.github.credential import Credential
from gitbeat.bot.github.transport import MEGABYTE, HttpReply, SingleStepSession, TooMuch, read_whole
from gitbeat.core.errors import GitbeatError

SECONDS = 20
MAX_REDIRECTS = 3

# Where github.com keeps them. These are public or signed, and never get the token.
STORES = {
    "https://github.com": (
        "https://user-images.githubusercontent.com",
        "https://private-user-images.githubusercontent.com",
        "https://github-production-user-asset-6210df.s3.amazonaws.com",
    )
}
# Whole addresses are matched, so no parser can be made to see another host or path in one.
_ON_THE_SERVER = (
    r"/(user-attachments/assets|\w[\w-]*/(?!\.+/)[\w.-]+/assets/\d+|storage/user/\d+/files)/[\w-]+"
)
_IN_A_STORE = r"/[\w./%-]+"
_QUERY = r"(\?[\w.~%&=+/-]*)?"


class Denied(GitbeatError):
    pass


class GitHubAttachments:
    def __init__(self, server: str, api: str, repo: str, credential: Credential) -> None:
        self._server, self._api = server.rstrip("/"), api.rstrip("/")
        self._repo = repo
        self._credential = credential

    def holds(self, url: str) -> bool:
        stores = (re.escape(store) + _IN_A_STORE for store in STORES.get(self._server, ()))
        patterns = (re.escape(self._server) + _ON_THE_SERVER, *stores)
        return any(re.fullmatch(pattern + _QUERY, url, re.ASCII) for pattern in patterns)

    def fetch(self, url: str, limit: int) -> bytes:
        deadline = time.monotonic() + SECONDS
        try:
            try:
                return self._download(url, limit, deadline)
            except Denied:
                if not (signed := self._signed(url, limit, deadline)):
                    raise
                return self._download(signed, limit, deadline)
        except TooMuch:
            raise GitbeatError(f"over {limit / 10**6:g} MB") from None
        except requests.Timeout:
            raise GitbeatError(f"it took over {SECONDS} seconds") from None
        except (requests.RequestException, ValueError):
            raise GitbeatError("the download failed") from None

    def _download(self, url: str, limit: int, deadline: float) -> bytes:
        for _ in range(MAX_REDIRECTS + 1):
            if not self.holds(url):
                raise Denied("it leads away from GitHub's attachments")
            response = self._request("GET", url, limit, deadline)
            if response.status // 100 != 3 or "location" not in response.headers:
                return _body(response, limit)
            url = urljoin(url, response.headers["location"])
        raise GitbeatError("it redirects too often")

    def _signed(self, url: str, limit: int, deadline: float) -> str | None:
        """Return an attachment's signed address, from rendered Markdown.

        An App's token opens none in a private repository.
        """
        asked = {"text": f"![]({url})", "mode": "gfm", "context": self._repo}
        response = self._request("POST", f"{self._api}/markdown", limit, deadline, asked)
        found = re.search(r'<img [^>]*?\bsrc="([^"]+)"', response.read()) if response.status == 200 else None
        return signed if found and (signed := html.unescape(found[1])) != url else None

    def _request(
        self, method: str, url: str, limit: int, deadline: float, body: dict[str, str] | None = None
    ) -> HttpReply:
        def authorize(request: requests.PreparedRequest) -> requests.PreparedRequest:
            if url.startswith((f"{self._server}/", f"{self._api}/")) and (token := self._credential.token()):
                request.headers["Authorization"] = f"{self._credential.scheme} {token}"
            return request

        def send() -> requests.Response:
            return SingleStepSession().request(
                method,
                url,
                json=body,
                auth=authorize,
                allow_redirects=False,
                stream=True,
                timeout=SECONDS / 2,
            )

        # A redirect has a body too.
        return read_whole(send, max(limit, MEGABYTE), deadline - time.monotonic())


def _body(response: HttpReply, limit: int) -> bytes:
    if response.status != 200:
        failure = Denied if response.status in (401, 403, 404) else GitbeatError
        raise failure(f"GitHub answered {response.status}")
    if len(response.body) > limit:
        raise TooMuch
    return response.body
