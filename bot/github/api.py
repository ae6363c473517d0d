"""PyGithub with our own retries: its default repeats a POST, and may sleep for an hour."""

import json
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import requests
from github import Auth, Github, GithubException
from github.Requester import Requester

from gitbeat.bot.github.credential import Credential
from gitbeat.bot.github.transport import TooMuch, Transport
from gitbeat.core import clock
from gitbeat.core.errors import GitbeatError, Revoked, Unreachable
from gitbeat.core.heartbeat.forge import Refused

RETRY_SECONDS = (0.2, 0.6, 2.0)
MAX_RATE_LIMIT_WAIT = 90

T = TypeVar("T")

# A limit binds the token, so every wake that uses it holds off.
_limited_until: dict[int, float] = {}
_making_a_client = threading.Lock()


class _Current(Auth.Auth):
    """Asks for the token at each request, since a wake can outlast one."""

    def __init__(self, credential: Credential) -> None:
        self.credential = credential
        self.last = ""

    @property
    def token_type(self) -> str:
        return self.credential.scheme

    @property
    def token(self) -> str:
        self.last = self.credential.token()
        return self.last

    def authentication(self, headers: dict[str, str]) -> None:
        if token := self.token:
            headers["Authorization"] = f"{self.token_type} {token}"


class Api:
    def __init__(self, url: str, token: str | Credential) -> None:
        self._auth = _Current(Credential(token) if isinstance(token, str) else token)
        self._key = hash((url, self._auth.credential.quota))
        self._transport = Transport(url)
        connect: Any = lambda *_, **__: self._transport  # noqa: E731 - it stands where a class is wanted
        # This hook holds for the whole process, and a client takes its value when it is made.
        with _making_a_client:
            Requester.injectConnectionClasses(connect, connect)
            try:
                self.github = Github(
                    auth=self._auth,
                    base_url=url.rstrip("/"),
                    per_page=100,
                    retry=None,
                    lazy=True,
                    seconds_between_requests=None,
                    seconds_between_writes=None,
                )
            finally:
                Requester.resetConnectionClasses()

    def json(self, what: str, method: str, path: str, body: Mapping[str, object] | None = None) -> Any:
        """Send a request that PyGithub has no method for, that needs no permission and may go twice."""
        send = self.github.requester.requestJsonAndCheck
        return self.call(what, lambda: send(method, path, input=body)[1], needs="")

    def call(self, what: str, request: Callable[[], T], *, needs: str, repeatable: bool = True) -> T:
        """Make a request. `what` completes "GitHub refused to …", and `needs` names the permission that it takes."""
        if (wait := _limited_until.get(self._key, 0) - time.monotonic()) > 0:
            raise Unreachable(f"GitHub's rate limit holds for another {wait:.0f} seconds.")
        for pause in (*RETRY_SECONDS, None):
            limit = None
            self._transport.begin_read()
            try:
                return self._authenticated(request)
            except GithubException as error:
                limit = _rate_limit_wait(error)
                cause = f"{error.status} {_message(error)}"
                if error.status == 401:
                    raise Revoked(
                        f"GitHub refused to {what}: {cause}. {self._auth.credential.advice}"
                    ) from None
                if limit is None and error.status < 500:
                    raise Refused(
                        f"GitHub refused to {what}: {cause}.{_fix(error, needs)}", error.status
                    ) from None
            except TooMuch as excess:
                raise GitbeatError(
                    f"GitHub's answer to a request to {what} {excess}, so it was not read. "
                    "Check GITHUB_API_URL and any proxy or, if a thread is that long, go on in a new issue."
                ) from None
            except (requests.RequestException, json.JSONDecodeError) as error:
                cause = type(error).__name__
            if limit and limit > MAX_RATE_LIMIT_WAIT:
                _limited_until[self._key] = time.monotonic() + limit
            # A request that met a rate limit was not carried out, so even a POST may go again.
            if pause is None or (not repeatable if limit is None else limit > MAX_RATE_LIMIT_WAIT):
                break
            time.sleep(pause if limit is None else limit)
        raise Unreachable(f"GitHub did not answer a request to {what}: {cause}.")

    def _authenticated(self, request: Callable[[], T]) -> T:
        try:
            return request()
        except GithubException as error:
            if error.status != 401 or not self._auth.credential.discard(self._auth.last):
                raise
        # What met a 401 was not carried out, so even a POST may go again.
        return request()


def _rate_limit_wait(error: GithubException) -> float | None:
    headers = {name.lower(): str(value) for name, value in (error.headers or {}).items()}
    if error.status not in (403, 429):
        return None
    if headers.get("retry-after", "").isdigit():
        return int(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdigit():
        return max(int(headers["x-ratelimit-reset"]) - clock.now().timestamp(), 0) + 1
    return 60 if error.status == 429 or "rate limit" in _message(error).lower() else None


def _message(error: GithubException) -> str:
    data = error.data if isinstance(error.data, dict) else {}
    # A 422 has its cause in `errors`, sometimes with no message.
    causes = [
        cause.get("message") or f"{cause.get('field')} is {cause.get('code')}"
        if isinstance(cause, dict)
        else cause
        for cause in data.get("errors") or []
    ]
    return ("; ".join(causes) or str(data.get("message") or "")).rstrip(".")[:300]


def _fix(error: GithubException, needs: str) -> str:
    if "not permitted to create" in _message(error):
        return ' Turn on "Allow GitHub Actions to create and approve pull requests" in Settings, Actions, General.'
    lacking = needs and error.status in (403, 404)
    return f" The bot needs the permission {needs} on this repository." if lacking else ""
