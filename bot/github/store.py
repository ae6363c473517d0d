"""A store whose remote is on GitHub."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from gitbeat.bot.github.credential import Credential
from gitbeat.core.errors import Revoked
from gitbeat.core.workspace.git import Output
from gitbeat.core.workspace.signing import Signer
from gitbeat.core.workspace.store import PushRefused, Remote, Store

# After a 401 git wants to ask for a name, and may not.
_UNAUTHENTICATED = re.compile(r"could not read Username|Authentication failed|(?:HTTP|error:) 401")
# GitHub does not tell a private repository from one that is not there.
_HIDDEN = re.compile(r"repository '.*' not found|(?:HTTP|error:) 403")
# GitHub reports some passing faults of its own as a rejected push.
_PASSING_FAULT = re.compile(
    r"(?i)internal (server )?error|fatal error in commit_refs|unable to determine if workflow|timed? ?out"
    r"|service unavailable|bad gateway|\[remote failure\]"
)
# The first of these that a refusal holds gives its advice.
_PUSH_ADVICE = {
    "verified signatures|must be signed": (
        "The repository's rules require signed commits. Set GITBEAT_SIGNING_KEY where the bot runs."
    ),
    "create or update workflow": (
        "The branch takes in a changed workflow file. Give the bot the permission Workflows: write, "
        "which an Actions job's own token cannot have, or merge the base into the branch yourself."
    ),
    "GH013|GH006|rule|protected": (
        "In .gitbeat/config.yaml on the default branch, set a `branch` pattern that the rules allow, "
        "or let the bot bypass them."
    ),
    "40[13]|denied|Authentication|Username": "The bot needs a valid token with the permission Contents: write.",
}


def finds_no_repository(error: Exception) -> bool:
    return bool(_HIDDEN.search(str(error)))


def _reasons(refusal: str) -> str:
    """Return git's words without the names of refs, which could hold any word."""
    return re.sub(r"refs/\S+|\S+ -> \S+", "", refusal)


class GitHubStore(Store):
    def __init__(
        self,
        root: Path,
        url: str,
        credential: Credential,
        signer: Callable[[], Signer] | None,
        git_seconds: float,
    ) -> None:
        super().__init__(
            root, Remote(url, lambda: f"x-access-token:{credential.token()}"), signer, git_seconds
        )
        self._credential = credential

    def is_outage(self, refusal: PushRefused) -> bool:
        return super().is_outage(refusal) or bool(_PASSING_FAULT.search(_reasons(str(refusal))))

    def push_advice(self, refusal: str) -> str:
        fitting = (text for pattern, text in _PUSH_ADVICE.items() if re.search(pattern, _reasons(refusal)))
        return next(fitting, super().push_advice(refusal))

    def _transport(self, command: str, options: list[str], refspecs: list[str]) -> Output:
        token = self._credential.token()
        output = super()._transport(command, options, refspecs)
        if output.code and _UNAUTHENTICATED.search(output.stderr) and self._credential.discard(token):
            output = super()._transport(command, options, refspecs)
        if not output.code or command != "fetch":
            return output  # a refused push gets `push_advice`
        advice = self._credential.advice
        if _UNAUTHENTICATED.search(output.stderr):
            raise Revoked(f"GitHub refused the bot's token for {self.remote.url}. {advice}")
        if _HIDDEN.search(output.stderr):
            cause = "The repository's name is wrong, or the bot may not read its contents."
            return replace(output, stderr=f"{output.stderr}\n{cause} {advice}")
        return output
