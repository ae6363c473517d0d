"""Makes a tree of a checkout's files as they stand, without writing to the checkout or its index."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from gitbeat.core.errors import UsageError
from gitbeat.core.workspace.checkout import Checkout
from gitbeat.core.workspace.files import LITTER
from gitbeat.core.workspace.git import Git, nul_ended
from gitbeat.core.workspace.repository import Repository

_SUBMODULE_MODE = "160000"
_SETTINGS = (
    "core.splitIndex=false",
    "core.hooksPath=/dev/null",
    "core.safecrlf=false",
    "core.ignoreStat=false",
    "core.fsmonitor=false",
)


@dataclass(frozen=True)
class Snapshot:
    tree: str
    hidden: list[str] = field(default_factory=list)  # edits that `git status` omits, and the tree has
    submodules: list[str] = field(default_factory=list)  # those with edits, which the tree lacks
    nested: list[str] = field(default_factory=list)  # untracked repositories, which the tree lacks


def take_snapshot(checkout: Checkout, head: str, into: Repository) -> Snapshot:
    """Write the checkout, untracked files included, as a tree in `into`, which must hold `head`."""
    with _scratch_git(checkout) as git:
        snapshot = _stage_everything(checkout, git)
        wanted = f"{snapshot.tree}\n^{head}^{{tree}}\n"
        pack = git.raw("pack-objects", "--revs", "--stdout", "--quiet", stdin=wanted.encode())
    into.git("unpack-objects", "-q", stdin=pack)
    return snapshot


def tree_as_it_stands(checkout: Checkout) -> str:
    """Return only the id of the tree. Its objects are kept nowhere."""
    with _scratch_git(checkout) as git:
        return _stage_everything(checkout, git).tree


@contextmanager
def _scratch_git(checkout: Checkout) -> Iterator[Git]:
    """Give a git that reads the checkout, and writes to a temporary index and object folder."""
    with tempfile.TemporaryDirectory(prefix="gitbeat-") as folder:
        index = checkout.root / checkout.git("rev-parse", "--git-path", "index")
        if index.exists():
            shutil.copy2(index, f"{folder}/index")
        info = Path(folder, "objects", "info")
        info.mkdir(parents=True)
        (info / "alternates").write_bytes(bytes(checkout.git_dir / "objects") + b"\n")
        env = {
            "GIT_INDEX_FILE": f"{folder}/index",
            "GIT_OBJECT_DIRECTORY": f"{folder}/objects",
            "GIT_OPTIONAL_LOCKS": "0",  # or git refreshes the index of each submodule
            "GIT_CONFIG_PARAMETERS": " ".join(f"'{setting}'" for setting in _SETTINGS),
        }
        yield Git(checkout.root, env)


def _stage_everything(checkout: Checkout, git: Git) -> Snapshot:
    unwatched = _watch_again(checkout.root, git)
    git("add", "--update", "--sparse")
    excludes = [f"--exclude={pattern}" for pattern in LITTER]
    untracked = git.records("ls-files", "-z", "--others", "--exclude-standard", *excludes)
    files = [path for path in untracked if not path.endswith("/")]
    git("update-index", "--add", "--replace", "-z", "--stdin", stdin=nul_ended(files))

    entries = {}
    for record in git.records("ls-files", "-z", "--stage"):
        entry, path = record.split("\t", 1)
        entries[path] = entry
    submodules = [path for path, entry in entries.items() if entry.startswith(_SUBMODULE_MODE)]
    # git lists a repository of its own as a folder.
    repositories = [path.removesuffix("/") for path in untracked if path.endswith("/")]
    return Snapshot(
        tree=git("write-tree"),
        hidden=[path for path, entry in unwatched.items() if entries.get(path) != entry],
        submodules=[path for path in submodules if _has_edits(checkout.root / path)],
        nested=[path for path in repositories if not _is_linked_worktree(checkout, path)],
    )


def _watch_again(root: Path, git: Git) -> dict[str, str]:
    """Clear the marks that keep git from looking at a file, and return the entries that had one."""
    marked = {}
    for record in git.records("ls-files", "-z", "--stage", "-v"):
        tag = record[0]
        entry, path = record[2:].split("\t", 1)
        if tag in "Ss":
            # A skip-worktree file that is absent was not deleted: a sparse checkout leaves it out.
            if os.path.lexists(root / path):
                marked[path] = entry
        elif tag == "h":  # assume-unchanged
            marked[path] = entry
    if marked:
        # An entry that is written anew has no mark and no times, so git reads its file.
        lines = [f"{entry}\t{path}" for path, entry in marked.items()]
        git("update-index", "-z", "--index-info", stdin=nul_ended(lines))
    return marked


def _has_edits(folder: Path) -> bool:
    if not (folder / ".git").exists():
        return folder.is_dir() and any(folder.iterdir())
    submodule = _open(folder)
    if not submodule or submodule.root != folder:
        return True
    with _scratch_git(submodule) as git:
        snapshot = _stage_everything(submodule, git)
    return snapshot.tree != submodule.resolve("HEAD^{tree}") or bool(snapshot.submodules or snapshot.nested)


def _is_linked_worktree(checkout: Checkout, path: str) -> bool:
    other = _open(checkout.root / path)
    return other is not None and other.git_dir == checkout.git_dir


def _open(folder: Path) -> Checkout | None:
    try:
        return Checkout.around(folder)
    except UsageError:
        return None
