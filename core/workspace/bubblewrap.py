"""Gives bubblewrap's options for a command: its namespaces, and the files that it sees."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gitbeat.core.workspace.addresses import NetworkPolicy

# Started by root, bubblewrap keeps its capabilities unless it is told both of the last two.
_APART = ("--die-with-parent", "--unshare-all", "--unshare-user", "--cap-drop", "ALL")
_DEVICES = ("--proc", "/proc", "--dev", "/dev")
# Root needs no capability to write the kernel's settings in /proc. The other two would fill memory.
_SEALED = ("--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/")
_TEMPORARY = ("/tmp", "/var/tmp", "/dev/shm")
_MAX_LINKS = 40  # This is the kernel's own limit.
AREA = "/gitbeat"  # Every worktree is seen here, so that what setup installed works in each.
_USER, _USER_ID = "gitbeat", 1000
# An agent that is lent a home gets only its own login. A CLI's settings name hooks and servers that it would
# later run outside the sandbox.
_LOGINS = {
    "claude": ".claude/.credentials.json",
    "codex": ".codex/auth.json",
    "gemini": ".gemini/oauth_creds.json",
    "opencode": ".local/share/opencode/auth.json",
}


@dataclass(frozen=True)
class Bubblewrap:
    program: str
    readable: Sequence[Path]
    memory: int  # All of a command's processes together may use this many bytes.
    hidden: Sequence[Path] = ()  # These stay hidden even inside a readable folder.
    network: bool = False  # Every command has the machine's network.
    policy: NetworkPolicy | None = None  # With one, setup and agents have a network only through the filter.
    named: Mapping[str, Sequence[Path]] = field(default_factory=dict)  # Each purpose may read more.
    agent_home: Path | None = None  # An agent sees this folder empty, but for its own login.

    def has_network(self, purpose: str) -> bool:
        return self.network or purpose != "command"

    def options(
        self, line: str, purpose: str, area: Path, home: str, scratch: Path, readable: Sequence[Path]
    ) -> list[str]:
        temporary = [Path(name) for name in _TEMPORARY]
        writable = {Path(AREA): area}
        if purpose == "agent" and self.agent_home:
            temporary.append(self.agent_home)
            words = re.findall(r"\w+", line)
            logins = [self.agent_home / file for name, file in _LOGINS.items() if name in words]
            # A renewed token replaces the old one, and the person would be signed out if it were lost.
            writable |= {file: file for file in logins if file.is_file()}
        for number, place in enumerate(temporary):
            (scratch / str(number)).mkdir()
            writable.setdefault(place, scratch / str(number))
        shown = [*self.readable, *self.named.get(purpose, ()), *readable]
        return [
            *_APART,
            *(["--share-net"] if self.has_network(purpose) and not self.policy else []),
            *_DEVICES,
            *mount_options(shown, self.hidden, writable),
            *(_as_a_user(home, scratch) if os.geteuid() == 0 else []),
            *_SEALED,
        ]

    def variables(self, purpose: str, home: str) -> dict[str, str]:
        own = dict.fromkeys(("USER", "LOGNAME"), _USER) if os.geteuid() == 0 else {}
        if not self.has_network(purpose):
            # `uv run` takes a copied environment for a stale one, and cannot download.
            own["UV_NO_SYNC"] = "1"
        if purpose == "agent" and self.agent_home:
            # With another HOME, toolchains would miss what `commands.setup` fetched.
            kept = {"CARGO_HOME": ".cargo", "GOPATH": "go", "XDG_CACHE_HOME": ".cache"}
            own |= {name: f"{home}/{folder}" for name, folder in kept.items()}
        return own


def _as_a_user(home: str, scratch: Path) -> list[str]:
    """Return the options that make root an ordinary user. PostgreSQL and others refuse to run as root."""
    options = ["--uid", str(_USER_ID), "--gid", str(_USER_ID)]
    entries = {"passwd": f"{_USER_ID}:{_USER_ID}::{home}:/bin/sh", "group": f"{_USER_ID}:"}
    for name, entry in entries.items():
        (scratch / name).write_bytes(f"{_USER}:x:{entry}\n".encode() + Path("/etc", name).read_bytes())
        options += ["--ro-bind", str(scratch / name), os.path.realpath(f"/etc/{name}")]
    return options


def mount_options(
    readable: Iterable[Path], hidden: Iterable[Path], writable: Mapping[Path, Path]
) -> list[str]:
    """Return the mounts. `writable` maps a place inside to its source. Where paths nest, the innermost decides."""
    links: dict[Path, Path] = {}
    wanted = {_follow(path, links) for path in readable if os.access(path, os.F_OK)}
    secret = {path.resolve() for path in hidden if os.access(path, os.F_OK)}
    places = {_follow(place, links): source for place, source in writable.items()}
    shown: dict[Path, bool] = {}  # This says whether each mount holds the machine's own files.
    options: list[str | Path] = []
    for path in sorted({*links, *wanted, *secret, *places}):
        outer = next((parent for parent in path.parents if parent in shown), None)
        visible = outer is not None and shown[outer]
        if path in places:
            options += ["--bind", places[path], path]
            shown[path] = places[path].resolve() == path
        elif path in secret:
            if visible:
                options += ["--tmpfs", path] if path.is_dir() else ["--ro-bind", "/dev/null", path]
                shown[path] = False
        elif path in links:
            if not visible:
                options += ["--symlink", links[path], path]
        elif not visible or outer in places:
            options += ["--ro-bind", path, path]
            shown[path] = True
    return list(map(str, options))


def _follow(path: Path, links: dict[Path, Path]) -> Path:
    """Resolve the path and note each link on the way, since programs know it by its unresolved name."""
    real, rest, hops = Path("/"), list(path.parts), 0
    while rest:
        part = rest.pop(0)
        step = real.parent if part == ".." else real / part
        if step.is_symlink() and hops < _MAX_LINKS:
            links[step] = step.readlink()
            rest[:0] = links[step].parts
            hops += 1
        else:
            real = step
    return real
