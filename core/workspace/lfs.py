"""Sets up Git LFS for a checkout, and finds the content to upload before a push."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from gitbeat.core.errors import GitbeatError
from gitbeat.core.workspace.repository import Repository

REMOTE = "lfs"  # git-lfs reads from a folder only if a remote names it.
FILTER = {"filter.lfs.process": "git-lfs filter-process", "filter.lfs.required": "true"}
_POINTER = re.compile(rb"version https://git-lfs\S+\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\n")


def is_used(attributes: Iterable[bytes]) -> bool:
    """Return whether the attributes use LFS, or raise if they do and it is not installed."""
    used = any(re.search(rb"(?m)^[^#\n]*\sfilter=lfs\b", each) for each in attributes)
    if used and not shutil.which("git-lfs"):
        raise GitbeatError(
            "The repository keeps files in Git LFS, and git-lfs is not installed. "
            "Install it where gitbeat runs: `apt-get install git-lfs`."
        )
    return used


def settings(url: str) -> dict[str, str]:
    """Return git's settings. They fix the address, so that an executor's `.lfsconfig` cannot name another."""
    address = Path(url).as_uri() if url.startswith("/") else f"{url.removesuffix('.git')}.git/info/lfs"
    addresses = dict.fromkeys(("lfs.url", "lfs.pushurl", f"remote.{REMOTE}.url"), address)
    return {**FILTER, **addresses, "remote.lfsDefault": REMOTE, "lfs.locksverify": "false"}


def pointers(repository: Repository, old: str, new: str) -> list[str]:
    """Return the ids of the content that the change points to."""
    written = [change.path for change in repository.changes(old, new) if change.status != "D"]
    found = map(_POINTER.match, repository.read_many(new, written).values())
    return [each[1].decode() for each in found if each]


def is_stored(git_dir: Path, oid: str) -> bool:
    return (git_dir / "lfs" / "objects" / oid[:2] / oid[2:4] / oid).exists()
