"""A GitHub App: its key buys tokens, each for one repository and one hour."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from itertools import count
from typing import Any

import jwt
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from gitbeat.bot.github.api import Api
from gitbeat.bot.github.credential import Credential
from gitbeat.core import clock
from gitbeat.core.errors import GitbeatError, Unreachable
from gitbeat.core.heartbeat.forge import Refused

RENEW_SECONDS = 15 * 60  # before a token's end, so that a slow clone or push outlives none
LISTING_SECONDS = 300
PAGE = 100

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Grant:
    token: str = field(repr=False)
    expires: float
    permissions: Mapping[str, str]

    @property
    def seconds_left(self) -> float:
        return self.expires - clock.now().timestamp()


class App(Credential):
    """As a credential it is the App itself, which can only ask about installations and for their tokens."""

    scheme = "Bearer"
    advice = "Check that GITBEAT_APP_ID and GITBEAT_APP_KEY are of one App."

    def __init__(self, url: str, app_id: str, pem: str) -> None:
        super().__init__()
        self.id = app_id
        self._url = url
        self._key = _rsa_key(pem)
        self._grants: dict[str, Grant] = {}
        self._locks: dict[str, threading.Lock] = {}  # by repository, so that a slow one holds up no other
        self._listing = threading.Lock()
        self._listed: dict[int, list[str]] = {}  # by installation
        self._list_again = float("-inf")

    @property
    def quota(self) -> str:
        return self.id

    def token(self) -> str:
        # GitHub allows ten minutes. Both ends leave room for a clock that is off.
        now = int(clock.now().timestamp())
        return jwt.encode({"iat": now - 60, "exp": now + 300, "iss": self.id}, self._key, "RS256")

    def discard(self, token: str) -> bool:
        return True  # the refusal has told GitHub's time, which the next one is signed with

    def grant(self, repo: str) -> Grant:
        with self._locks.setdefault(repo.lower(), threading.Lock()):
            held = self._grants.get(repo.lower())
            if held and held.seconds_left > RENEW_SECONDS:
                return held
            try:
                self._grants[repo.lower()] = self._new_grant(repo)
            except Unreachable:
                if not held or held.seconds_left < 60:
                    raise
            return self._grants[repo.lower()]

    def forget(self, repo: str, token: str) -> None:
        with self._locks.setdefault(repo.lower(), threading.Lock()):
            # Another wake may have replaced it already.
            if (held := self._grants.get(repo.lower())) and held.token == token:
                del self._grants[repo.lower()]

    def repositories(self) -> list[str]:
        """Return the repositories where the App is installed. What GitHub will not say now is as it last said."""
        with self._listing:
            if time.monotonic() >= self._list_again:
                try:
                    installations = list(_pages(Api(self._url, self), "/app/installations"))
                except GitbeatError as error:
                    logger.warning("%s", error)
                else:
                    active = [each["id"] for each in installations if not each.get("suspended_at")]
                    self._listed = {number: self._repositories_of(number) for number in active}
                    self._list_again = time.monotonic() + LISTING_SECONDS
            return [repo for repos in self._listed.values() for repo in repos]

    def _repositories_of(self, installation: int) -> list[str]:
        try:
            grant = self._buy(installation, {"permissions": {"metadata": "read"}})
            api = Api(self._url, grant.token)
            repos = _pages(api, "/installation/repositories", "repositories")
            return [repo["full_name"] for repo in repos if not repo.get("archived")]
        except GitbeatError as error:
            logger.warning("%s", error)
            return self._listed.get(installation, [])

    def _new_grant(self, repo: str) -> Grant:
        # Looked up each time: installing the App again gives another id.
        try:
            found = Api(self._url, self).json("find the App", "GET", f"/repos/{repo}/installation")
            return self._buy_for(found["id"], repo)
        except Refused as refusal:
            # No longer a Refused, which callers would take for the answer to their own request.
            if refusal.status == 404:
                raise GitbeatError(
                    f"The App {self.id} is not installed on {repo}. "
                    "Check the repository's name, install the App there, or check GITBEAT_APP_ID."
                ) from None
            raise GitbeatError(str(refusal)) from None

    def _buy_for(self, installation: int, repo: str) -> Grant:
        try:
            return self._buy(installation, {"repositories": [repo.partition("/")[2]]})
        except Refused as refusal:
            if refusal.status != 422:
                raise
        # Only an address follows a rename, so the new name is read from there.
        reader = Api(self._url, self._buy(installation, {"permissions": {"metadata": "read"}}).token)
        return self._buy(
            installation, {"repositories": [reader.json(f"read {repo}", "GET", f"/repos/{repo}")["name"]]}
        )

    def _buy(self, installation: int, scope: Mapping[str, object]) -> Grant:
        path = f"/app/installations/{installation}/access_tokens"
        given = Api(self._url, self).json("give the App a token", "POST", path, scope)
        expires = datetime.fromisoformat(given["expires_at"]).timestamp()
        return Grant(given["token"], expires, given.get("permissions", {}))


class Installation(Credential):
    """The App on one repository. `learn` hears of each token before it is used."""

    advice = "Check that the App of GITBEAT_APP_ID is still installed on this repository."

    def __init__(self, app: App, repo: str, learn: Callable[[str], None]) -> None:
        super().__init__()
        self._app = app
        self._repo = repo
        self._learn = learn

    @property
    def quota(self) -> str:
        return f"{self._app.id} {self._repo.partition('/')[0].lower()}"

    def permissions(self) -> Mapping[str, str]:
        return self._app.grant(self._repo).permissions

    def token(self) -> str:
        token = self._app.grant(self._repo).token
        self._learn(token)
        return token

    def discard(self, token: str) -> bool:
        self._app.forget(self._repo, token)
        return True


_sharing = threading.Lock()
_cached = lru_cache(maxsize=8)(App)


def shared_app(url: str, app_id: str, pem: str) -> App:
    """Return the process's one App, so that its tokens serve every wake."""
    with _sharing:
        return _cached(url, app_id, pem)


def _rsa_key(pem: str) -> RSAPrivateKey:
    try:
        key = load_pem_private_key(pem.encode(), None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, RSAPrivateKey):
        raise GitbeatError(
            "GITBEAT_APP_KEY is not an App's private key. Give the whole .pem file from the App's settings, "
            "under Private keys, or its path."
        )
    return key


def _pages(api: Api, path: str, under: str = "") -> Iterator[Any]:
    for page in count(1):
        found = api.json("list where the App is installed", "GET", f"{path}?per_page={PAGE}&page={page}")
        items = found[under] if under else found
        yield from items
        if len(items) < PAGE:
            return
