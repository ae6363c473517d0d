"""The private bare repository where all work happens, and its one remote: GitHub or a person's clone."""

import base64
import os
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from gitbeat.core.errors import GitbeatError, Unreachable
from gitbeat.core.workspace.git import Git, Output
from gitbeat.core.workspace.locks import locked
from gitbeat.core.workspace.repository import Repository
from gitbeat.core.workspace.signing import Signer

NAME, EMAIL = "gitbeat", "gitbeat@noreply.invalid"
_MIRROR = "refs/remote/"
_FETCH = ["--quiet", "--prune", "--no-tags", "--update-shallow", "--no-write-fetch-head", "--no-auto-gc"]

# The machine's git configuration is left out: its hooks, filters and ignore rules would change what is gated.
_SEALED = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GIT_LITERAL_PATHSPECS": "1",
    **{f"GIT_{role}_NAME": NAME for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": EMAIL for role in ("AUTHOR", "COMMITTER")},
}
_CONFIG = f"""
[core]
    hooksPath = {os.devnull}
    excludesFile = {os.devnull}
    attributesFile = {os.devnull}
    quotePath = false
[gc]
    auto = 0
[maintenance]
    auto = false
[http]
    lowSpeedLimit = 1
    lowSpeedTime = 60
"""


class PushRefused(GitbeatError):
    """The message is git's own."""


@dataclass(frozen=True)
class Remote:
    url: str
    login: Callable[[], str] | None = None  # `user:token`, asked before each use, since tokens expire
    object_format: str = "sha1"


@dataclass(frozen=True)
class Move:
    """A ref's new value, and the value that it must still have on the remote. None is absent."""

    old: str | None
    new: str


class Store(Repository):
    def __init__(self, root: Path, remote: Remote, signer: Callable[[], Signer] | None = None) -> None:
        self.root = root
        self.remote = remote
        self.path = root / "store.git"
        with locked(root / "locks" / "store"):
            if not (root / "id").exists():
                Git(root, _SEALED)(
                    "init", "--bare", "--template=", f"--object-format={remote.object_format}", "store.git"
                )
                with (self.path / "config").open("a") as config:
                    config.write(_CONFIG)
                (root / "id").write_text(secrets.token_hex(8))
        self.id = (root / "id").read_text()
        super().__init__(Git(self.path, {**_SEALED, "GIT_DIR": str(self.path)}), signer)

    # Each wake has a Store of its own, and what is cached for one must serve the next.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Store) and other.id == self.id

    def __hash__(self) -> int:
        return hash(self.id)

    def fetch(self, *prefixes: str) -> dict[str, str]:
        """Bring in the remote's refs that start with these names, and return their heads.

        Prefixes let a ref be absent, and keep GitHub from listing every pull request's refs.
        """
        mirrors = {prefix: _MIRROR + prefix.removeprefix("refs/") for prefix in prefixes}
        with locked(self.root / "locks" / "store"):
            output = self._transport(
                "fetch", _FETCH, [f"+{ref}*:{mirror}*" for ref, mirror in mirrors.items()]
            )
            if output.code:
                # Only a fetch writes the mirror, so a lock file there was left by one that was killed.
                for lock in (self.path / _MIRROR).rglob("*.lock"):
                    lock.unlink()
                raise Unreachable(f"Could not fetch from {self.remote.url}: {output.stderr}")
            patterns = [mirror + tail for mirror in mirrors.values() for tail in ("*", "*/**")]
            listing = self.git("for-each-ref", "--format=%(refname) %(objectname)", *patterns)
        heads = (line.split(" ") for line in listing.split("\n") if line)
        return {"refs/" + ref.removeprefix(_MIRROR): sha for ref, sha in heads}

    def fetch_commits(self, **commits: str) -> None:
        """By their ids. The names keep them, so that the next fetch brings only what is new."""
        refspecs = [
            f"+{commit}:refs/fetched/{name}"
            for name, commit in commits.items()
            if self.resolve(f"refs/fetched/{name}") != commit
        ]
        with locked(self.root / "locks" / "store"):
            if refspecs and (output := self._transport("fetch", _FETCH, refspecs)).code:
                for lock in (self.path / "refs" / "fetched").rglob("*.lock"):
                    lock.unlink()
                raise Unreachable(f"Could not fetch from {self.remote.url}: {output.stderr}")

    def push(self, moves: Mapping[str, Move]) -> None:
        """Move all of the refs or none, and only forwards."""
        for ref, move in moves.items():
            # A lease alone would allow a rewrite.
            if move.old and not self.is_ancestor(move.old, move.new):
                raise PushRefused(f"{move.new[:7]} does not follow {move.old[:7]}, the head of {ref}.")
        leases = [f"--force-with-lease={ref}:{move.old or ''}" for ref, move in moves.items()]
        refspecs = [f"{move.new}:{ref}" for ref, move in moves.items()]
        output = self._transport("push", ["--quiet", "--atomic", *leases], refspecs)
        if output.code:
            raise PushRefused(output.stderr)

    def push_advice(self, refusal: str) -> str:
        """What to change, from what git said."""
        if "checked out" in refusal:
            return "The work branch is checked out in your clone: switch to another."
        return "The work is kept."

    def _transport(self, command: str, options: list[str], refspecs: list[str]) -> Output:
        env = {}
        if self.remote.login:
            # In the environment, so that the token is in no URL, argument or file.
            login = base64.b64encode(self.remote.login().encode()).decode()
            env = {
                "GIT_CONFIG_COUNT": "1",
                "GIT_CONFIG_KEY_0": f"http.{self.remote.url}.extraHeader",
                "GIT_CONFIG_VALUE_0": f"Authorization: Basic {login}",
            }
        return self.git.attempt(command, *options, "--", self.remote.url, *refspecs, env=env)
