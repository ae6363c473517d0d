"""The private bare repository where all work happens, and its one remote: GitHub or a person's clone."""

import base64
import contextlib
import os
import re
import secrets
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gitbeat.core.errors import GitbeatError, Unreachable
from gitbeat.core.workspace import lfs
from gitbeat.core.workspace.disk import write_whole
from gitbeat.core.workspace.git import TIMEOUT, Git, GitError, Output, configured
from gitbeat.core.workspace.locks import locked
from gitbeat.core.workspace.objects import Objects
from gitbeat.core.workspace.repository import GITBEAT, Repository
from gitbeat.core.workspace.signing import Signer

MIRROR = "refs/remote/"
_FETCH = ["--quiet", "--prune", "--no-tags", "--update-shallow", "--no-write-fetch-head", "--no-auto-gc"]
_PUSH = ["--quiet", "--atomic"]
# On one disk a small pack saves nothing, and it is for the clone's owner to start its housekeeping.
_UNCOMPRESSED = {"pack.window": "0", "pack.compression": "0", "pack.threads": "1"}
_RECEIVER = "git -c receive.autogc=false -c core.alternateRefsCommand=true receive-pack"
_INTO_A_CLONE = ["--no-thin", f"--receive-pack={_RECEIVER}"]
_OUTAGE = re.compile(r"(?m)^(?!remote:).*(unable to access|RPC failed)(?!.*(error:|HTTP) 4(?!29)\d\d\b)")

# The machine's git configuration is left out: its hooks, filters and ignore rules would change what is gated.
_SEALED = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GIT_LITERAL_PATHSPECS": "1",
    **GITBEAT.variables,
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
    login: Callable[[], str] | None = None  # It gives `user:token` for each use, since tokens expire.
    object_format: str = "sha1"


@dataclass(frozen=True)
class Move:
    """A ref's new value, and the value that it must still have on the remote. None is absent."""

    old: str | None
    new: str


class Store(Repository):
    def __init__(
        self,
        root: Path,
        remote: Remote,
        signer: Callable[[], Signer] | None = None,
        git_seconds: float = TIMEOUT,
    ) -> None:
        self.root = root
        self.remote = remote
        self.path = root / "store.git"
        # The lock is taken only if need be, since a slow fetch holds it too.
        self.id = store_id(root) or self._create()
        self.clone = Path(remote.url) if remote.url.startswith("/") else None
        env = {**_SEALED, "GIT_DIR": str(self.path)}
        if self.clone:
            env["GIT_CONFIG_GLOBAL"] = str(_trusting_config(root))
        super().__init__(Git(self.path, env, seconds=git_seconds, in_use=root / "locks" / "git"), signer)
        self._clone_objects = self.clone and Objects(
            Git(self.clone, env | {"GIT_DIR": "."}, seconds=git_seconds)
        )
        self._last_seen: dict[str, str | None] = {}  # These are the remote's heads, by ref.

    def _create(self) -> str:
        with locked(self.root / "locks" / "store"):
            if not store_id(self.root):
                (self.path / "config").unlink(missing_ok=True)  # A full disk may have cut it off.
                options = ("--bare", "--template=", f"--object-format={self.remote.object_format}")
                Git(self.root, _SEALED)("init", *options, "store.git")
                with (self.path / "config").open("a") as config:
                    config.write(_CONFIG)
                write_whole(self.root / "id", secrets.token_hex(8))
        return store_id(self.root)

    # Each wake has a Store of its own, and what is cached for one must serve the next.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Store) and other.id == self.id

    def __hash__(self) -> int:
        return hash(self.id)

    @cached_property
    def _clone_settings(self) -> dict[str, str]:
        keys = r"^(core\.(autocrlf|eol)|filter\..*\.(clean|process)|remote\..*\.(url|partialclonefilter))$"
        if not self.clone:
            return {}
        found = Git(self.clone).attempt("--git-dir=.", "config", "-z", "--get-regexp", keys).text
        return dict(re.findall(r"([^\0\n]+)\n([^\0]*)", found))

    @cached_property
    def conversions(self) -> dict[str, str]:
        """Return the clone's settings that decide which bytes a checkout holds, and `git add` stores."""
        found = {key: value for key, value in self._clone_settings.items() if key.startswith("core.")}
        if self.clone and (attributes := self.clone / "info" / "attributes").exists():
            found["core.attributesFile"] = str(attributes)
        return found

    @property
    def filters(self) -> set[str]:
        """Return the filters that the clone defines, and that gitbeat does not run."""
        keys = [key.removeprefix("filter.") for key in self._clone_settings if key.startswith("filter.")]
        return {key.rpartition(".")[0] for key in keys} - {"lfs"}

    @property
    def is_partial(self) -> bool:
        return bool(self._partial_remote)

    @property
    def origin_url(self) -> str:
        own = str(self.clone.parent if self.clone and self.clone.name == ".git" else self.remote.url)
        return without_login(self._clone_settings.get("remote.origin.url", own))

    @cached_property
    def branches_and_tags(self) -> dict[str, str]:
        """Return the refs as a clone of the remote would have them or, for a person's clone, as it has them."""
        refs = self.fetch("refs/heads/", "refs/tags/", *(["refs/remotes/"] if self.clone else []))
        heads = {ref: head for ref, head in refs.items() if ref.startswith("refs/heads/") and not self.clone}
        return refs | {ref.replace("heads", "remotes/origin", 1): head for ref, head in heads.items()}

    def fetch(self, *prefixes: str) -> dict[str, str]:
        """Bring in the remote's refs that start with these names, and return their heads.

        Prefixes let a ref be absent, and keep GitHub from listing every pull request's refs.
        """
        mirrors = {prefix: MIRROR + prefix.removeprefix("refs/") for prefix in prefixes}
        with locked(self.root / "locks" / "store"):
            output = self._transport(
                "fetch", _FETCH, [f"+{ref}*:{mirror}*" for ref, mirror in mirrors.items()]
            )
            if output.code:
                # Only a fetch writes the mirror, so a lock file there was left by one that was killed.
                for lock in (self.path / MIRROR).rglob("*.lock"):
                    lock.unlink()
                raise Unreachable(f"Could not fetch from {self.remote.url}: {output.stderr}")
            patterns = [mirror + tail for mirror in mirrors.values() for tail in ("*", "*/**")]
            listing = self.git("for-each-ref", "--format=%(refname) %(objectname)", *patterns)
        heads = dict(line.split(" ") for line in listing.split("\n") if line)
        return {"refs/" + ref.removeprefix(MIRROR): head for ref, head in heads.items()}

    def heads(self, *refs: str) -> dict[str, str]:
        """Fetch these refs, and return the head of each that exists."""
        # A clone can be read where it is, and most looks find that nothing has moved.
        if not all(map(self._is_as_last_seen, refs)):
            found = self.fetch(*refs)
            self._last_seen |= {ref: found.get(ref) for ref in refs}
        return {ref: head for ref in refs if (head := self._last_seen[ref])}

    def head(self, ref: str) -> str | None:
        return self.heads(ref).get(ref)

    def fetch_commits(self, **commits: str) -> None:
        """Fetch commits by their ids. The names keep them, so that the next fetch brings only what is new."""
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

    def fetch_from(self, url: str, refspec: str) -> Output:
        """Fetch from another repository, such as a submodule's."""
        with locked(self.root / "locks" / "store"):
            return self.git.attempt("fetch", *_FETCH, "--", url, refspec, env=configured(self.login()))

    def push(self, moves: Mapping[str, Move]) -> None:
        """Move all of the refs or none, and only forwards."""
        for ref, move in moves.items():
            # A lease alone would allow a rewrite.
            if move.old and not self.is_ancestor(move.old, move.new):
                raise PushRefused(f"{move.new[:7]} does not follow {move.old[:7]}, the head of {ref}.")
            self._upload_lfs(move.new)
        leases = [f"--force-with-lease={ref}:{move.old or ''}" for ref, move in moves.items()]
        refspecs = [f"{move.new}:{ref}" for ref, move in moves.items()]
        output = self._transport("push", [*_PUSH, *(_INTO_A_CLONE if self.clone else ()), *leases], refspecs)
        if output.code:
            raise PushRefused(output.stderr)
        self._last_seen |= {ref: move.new for ref, move in moves.items()}

    def delete(self, *refs: str) -> None:
        """Delete refs from the remote. Only `doctor` does this, to refs that it made."""
        if (output := self._transport("push", ["--quiet", "--delete"], list(refs))).code:
            raise PushRefused(output.stderr)

    def is_outage(self, refusal: PushRefused) -> bool:
        """Tell whether the server failed or never answered, and so has not said no."""
        return bool(_OUTAGE.search(str(refusal)))

    def push_advice(self, refusal: str) -> str:
        """Return what to change, given what git said."""
        if "checked out" in refusal:
            return "The work branch is checked out in your clone: switch to another."
        return "The work is kept."

    def login(self) -> dict[str, str]:
        """Return the settings that send the token to the remote's host, and to no other."""
        if not self.remote.login:
            return {}
        host = "/".join(self.remote.url.split("/")[:3])
        login = base64.b64encode(self.remote.login().encode()).decode()
        return {f"http.{host}/.extraHeader": f"Authorization: Basic {login}"}

    def _is_as_last_seen(self, ref: str) -> bool:
        with contextlib.suppress(GitError):  # A fetch then says what is wrong.
            if self._clone_objects and ref in self._last_seen:
                found = self._clone_objects.info(ref)
                return (found.id if found else None) == self._last_seen[ref]
        return False

    def _upload_lfs(self, commit: str) -> None:
        """Upload the content that the commit points to. A push adds only one commit to a branch."""
        if not ((self.path / "lfs").exists() and (parent := self.resolve(f"{commit}^"))):
            return
        if new := [oid for oid in lfs.pointers(self, parent, commit) if lfs.is_stored(self.path, oid)]:
            settings = lfs.settings(self.remote.url) | self.login()
            upload = ("lfs", "push", "--object-id", lfs.REMOTE, *new)
            if (output := self.git.attempt(*upload, env=configured(settings))).code:
                raise PushRefused(f"Git LFS did not take the new content: {output.stderr}")

    def _transport(self, command: str, options: list[str], refspecs: list[str]) -> Output:
        remote = self._partial_remote if command == "fetch" and self._partial_remote else self.remote.url
        settings = _UNCOMPRESSED if self.clone and command == "push" else self.login()
        return self.git.attempt(command, *options, "--", remote, *refspecs, env=configured(settings))

    @cached_property
    def _partial_remote(self) -> str | None:
        """Return the remote that gives a partial clone's store what it lacks, or None for a whole clone."""
        left_out = next(
            (value for key, value in self._clone_settings.items() if key.endswith("filter")), None
        )
        if not left_out:
            return None
        # The clone fetches what it lacks as it always does, with its owner's configuration and credentials.
        unsealed = [word for name in _SEALED for word in ("-u", name)]
        unsealed += [f"{name}={os.environ[name]}" for name in _SEALED if name in os.environ]
        options = ["-c", "uploadpack.allowFilter=true", "-c", f"safe.directory={self.remote.url}"]
        program = ["env", *unsealed, "GIT_NO_LAZY_FETCH=0", "git", *options, "upload-pack"]
        settings = {"url": self.remote.url, "uploadpack": shlex.join(program), "partialCloneFilter": left_out}
        for key, value in (settings | {"promisor": "true"}).items():
            if self.git.attempt("config", f"remote.clone.{key}").text != value:
                self.git("config", f"remote.clone.{key}", value)
        return "clone"


def _trusting_config(root: Path) -> Path:
    """Return a global config under which git opens a clone and its submodules, whoever owns them.

    The person's own config has allowed that already, or their checkout would not have been found.
    """
    file = root / "trusting.config"
    if not file.exists():
        write_whole(file, "[safe]\n    directory = *\n")
    return file


def store_id(root: Path) -> str:
    """Return the store's id, which is empty until the store is whole."""
    return (root / "id").read_text() if (root / "id").exists() else ""


def without_login(url: str) -> str:
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)
