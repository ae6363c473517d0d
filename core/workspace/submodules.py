"""Finds a tree's submodules, and brings their commits into the store."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from gitbeat.core.markdown import code
from gitbeat.core.text import one_line
from gitbeat.core.workspace.git import GitHung
from gitbeat.core.workspace.store import Store, without_login


@dataclass(frozen=True)
class Origin:
    """This says where a repository's objects are."""

    url: str  # Its submodules' addresses are relative to this.
    clone: Path | None = None  # This is the git folder of a copy on this machine.

    @property
    def nearest(self) -> str:
        return str(self.clone or self.url)


@dataclass(frozen=True)
class Submodule:
    path: str
    commit: str | None  # It is None for one that is not to be checked out.
    origin: Origin


class Submodules:
    """Tries each fetch once. A submodule that cannot be fetched is left empty, since no check may need it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._problems: dict[tuple[str, Origin], str | None] = {}  # The keys are a commit and its origin.
        self.unfetched: dict[str, str] = {}  # Each path from the top has its cause and fix.

    def of(self, origin: Origin, commit: str, tree: str, prefix: str) -> Iterator[Submodule]:
        """Yield the tree's submodules. Addresses come from `commit` alone, so that no executor can choose one."""
        store = self._store
        listing = store.listing(tree)
        trusted, written = (_declared(store, each) if listing.submodules else {} for each in (commit, tree))
        for path in listing.submodules:
            wanted, declared = listing.id(path), written.get(path)
            if not declared or declared.get("update") == "none":
                yield Submodule(path, None, origin)
                continue
            clone = origin.clone and origin.clone / "modules" / declared["name"]
            if ".." in Path("/", declared["name"]).parts or declared["name"].startswith("/"):
                clone = None
            url = _address(store, origin, trusted.get(path, {}).get("url", ""))
            own = Origin(url, clone if clone and clone.is_dir() else None)
            if (wanted, own) not in self._problems:
                self._problems[wanted, own] = _fetch(store, wanted, own)
            if problem := self._problems[wanted, own]:
                self.unfetched[prefix + path] = _explained(store, prefix + path, wanted, problem)
            yield Submodule(path, None if problem else wanted, own)


def _declared(store: Store, tree: str) -> dict[str, dict[str, str]]:
    """Return the sections of .gitmodules, by their paths."""
    listing = store.git.attempt("config", "-z", "--list", "--no-includes", f"--blob={tree}:.gitmodules").text
    sections: dict[str, dict[str, str]] = defaultdict(dict)
    for name, key, value in re.findall(r"(?:^|\0)submodule\.([^\0\n]+)\.(\w+)\n([^\0]*)", listing):
        sections[name] |= {key: value, "name": name}
    return {each.get("path", ""): each for each in sections.values()}


def _address(store: Store, parent: Origin, url: str) -> str:
    """Return the address to fetch from, or nothing if gitbeat may not go there, as to a server's own disk."""
    if url.startswith(("./", "../")):
        start, path = re.findall(r"^(\w+://[^/]*|[^/]+:|)(.*)", parent.url, re.S)[0]
        url = start + posixpath.normpath(f"{path}/{url}")
    # gitbeat has no SSH key, and what is served by SSH is usually served by HTTPS too.
    url = re.sub(
        r"^(?:ssh://(?:\w+@)?([^:/]+)(?::\d+)?/|git://([^/]+)/|\w+@([^:/]+):/?)", r"https://\1\2\3/", url
    )
    allowed = ("http", "https", "file", "") if store.clone else ("http", "https")
    return url if re.match(r"/|\w+://", url) and urlsplit(url).scheme in allowed else ""


def _fetch(store: Store, commit: str, origin: Origin) -> str | None:
    """Return the problem, if there is one."""
    if store.resolve(f"refs/modules/{commit}"):
        return None
    problem = "the base's .gitmodules gives no address for it that gitbeat may use"
    for source in dict.fromkeys(filter(None, (origin.nearest, origin.url))):
        try:
            output = store.fetch_from(source, f"+{commit}:refs/modules/{commit}")
        except GitHung:
            problem = f"{without_login(source)} did not answer in time"
            continue
        if not output.code:
            return None
        problem = f"{without_login(source)} gave {code(one_line(output.stderr))}"
    return problem


def _explained(store: Store, path: str, commit: str, problem: str) -> str:
    fix = "let the bot's token read it"
    if store.clone:
        fix = "run `git submodule update --init --recursive` in your clone"
    return (
        f"The submodule {code(path)} was left empty, since it cannot be fetched at {commit[:7]} ({problem}): "
        f"{fix}, or set `update = none` for it in .gitmodules if no check needs it."
    )
