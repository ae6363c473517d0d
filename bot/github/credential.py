"""What the bot shows GitHub, for REST and git alike, and the names that it may be shown for."""

import re

REPO_NAME = re.compile(r"[A-Za-z0-9][\w.-]*/(?!\.\.?$)[\w.-]+", re.ASCII)


class Credential:
    """A token that never changes. An empty one is an anonymous caller."""

    scheme = "token"
    advice = "Check GITHUB_TOKEN, or in Actions the secret GITBEAT_TOKEN."  # for when GitHub refuses it

    def __init__(self, token: str = "") -> None:
        self._token = token

    @property
    def quota(self) -> str:
        """Return a name that all credentials with one rate limit share."""
        return self._token

    def token(self) -> str:
        return self._token

    def discard(self, token: str) -> bool:
        """Drop a token that GitHub refused, and tell whether there is another to try."""
        return False
