"""Describes the commit that git is about to make."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from gitbeat.core.errors import GitbeatError
from gitbeat.core.plan.base import bases_named, hash_at, trailer
from gitbeat.core.plan.guard import plan_folders
from gitbeat.core.plan.source import plan_path
from gitbeat.core.workspace.checkout import Checkout


@dataclass(frozen=True)
class Staged:
    checkout: Checkout
    own_dir: Path  # This is the worktree's own git folder.
    tree: str
    parents: list[str]
    replaces: str | None  # This commit is being amended.
    changed: list[str]  # These differ from the first parent.

    @classmethod
    def read(cls, checkout: Checkout) -> Self:
        own_dir = Path(checkout.git("rev-parse", "--absolute-git-dir"))
        tree = _tree(checkout, checkout.root / os.environ.get("GIT_INDEX_FILE", own_dir / "index"))
        head = checkout.resolve("HEAD")
        replaces = head if head and amending() else None
        if replaces:
            parents = checkout.git("rev-parse", f"{replaces}^@").split()
        else:
            parents = [head, *_merged(own_dir)] if head else []
        changed = (
            checkout.git.records("diff-tree", "-r", "-z", "--name-only", parents[0], tree)
            if parents
            else checkout.files(tree)
        )
        return cls(checkout, own_dir, tree, parents, replaces, changed)

    def trailers(self) -> list[str]:
        """Return a trailer for each plan whose meaning no parent holds. A first commit gets none."""
        lines = []
        for item in (Path(folder).name for folder in plan_folders(self.changed)):
            if self.parents and plan_path(item) in self.changed:
                plan_hash = hash_at(self.checkout, self.tree, item)
                if plan_hash and all(hash_at(self.checkout, old, item) != plan_hash for old in self.parents):
                    lines.append(trailer(item, self._base(item, plan_hash)))
        return lines

    def _base(self, item: str, plan_hash: str) -> str:
        if self.replaces and hash_at(self.checkout, self.replaces, item) == plan_hash:
            # It was only reworded. After a rebase, the parent is not what the plan was written against.
            for named in bases_named(self.checkout.git("cat-file", "commit", self.replaces), item):
                return named
        return self.parents[0]


def _tree(checkout: Checkout, index: Path) -> str:
    with tempfile.TemporaryDirectory(prefix="gitbeat-") as folder:
        copy = Path(folder, "index")  # write-tree rewrites the index that it reads.
        if index.exists():
            shutil.copy2(index, copy)
        env = {"GIT_INDEX_FILE": str(copy)}
        written = checkout.git.attempt("-c", "core.splitIndex=false", "write-tree", env=env)
    if written.code:
        raise GitbeatError(f"{written.stderr}\nResolve what `git status` shows, and try again.")
    return written.text


def _merged(own_dir: Path) -> list[str]:
    if (own_dir / "MERGE_HEAD").exists():
        return (own_dir / "MERGE_HEAD").read_text().split()
    # That file is written only after pre-merge-commit.
    return [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]


def amending() -> bool:
    """Return whether git's command line has `--amend`, of which git tells a hook nothing."""
    process = os.getppid()
    while process > 1:  # A hook manager may stand between.
        try:
            process, words = _parent_and_words(process)
        except (OSError, ValueError):
            break
        if words and Path(words[0]).name == "git":
            return any(word in ("--am", "--ame", "--amen", "--amend") for word in words)
    return False


def _parent_and_words(process: int) -> tuple[int, list[str]]:
    folder = Path("/proc", str(process))
    if folder.is_dir():
        parent = int((folder / "stat").read_bytes().rpartition(b")")[2].split()[1])
        return parent, os.fsdecode((folder / "cmdline").read_bytes()).split("\0")
    shown = subprocess.run(
        ["ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", str(process)], capture_output=True
    )
    first, *words = os.fsdecode(shown.stdout).split()
    return int(first), words
