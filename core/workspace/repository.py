"""Reading and making commits and trees, with no checkout involved."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from gitbeat.core.recent import Recent
from gitbeat.core.workspace.git import Git, GitError
from gitbeat.core.workspace.listing import PROGRAM, Listing
from gitbeat.core.workspace.signing import Signer

REMEMBERED = 8  # listings, and diffs
REMEMBERED_BYTES = 1_000_000  # of files
_ID = re.compile("[0-9a-f]{40,64}")

T = TypeVar("T")


@dataclass(frozen=True)
class Change:
    status: str  # git's letter: A, D, M, R or T
    path: str
    old_path: str  # differs from `path` only for a rename

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys([self.old_path, self.path]))


def touched(changes: Sequence[Change]) -> list[str]:
    """Every path that the changes touch, both sides of a rename included."""
    return [path for change in changes for path in change.paths]


@dataclass(frozen=True)
class Author:
    name: str
    email: str

    def __str__(self) -> str:
        return f"{self.name} <{self.email}>"


class Repository:
    """What git says of object ids never changes, and a beat asks the same thing several times, so that is kept."""

    def __init__(self, git: Git, signer: Callable[[], Signer] | None = None) -> None:
        self.git = git
        self._listings: Recent[Listing] = Recent(REMEMBERED)
        self._changes: Recent[list[Change]] = Recent(REMEMBERED)
        self._blobs: Recent[bytes] = Recent(REMEMBERED_BYTES)
        self._parents: dict[str, Sequence[str]] = {}
        self._present: set[str] = set()
        self._trees: dict[str, str] = {}
        self.signer = signer  # asked when there is something to sign, so that a bad key stops no reading

    def resolve(self, name: str) -> str | None:
        output = self.git.attempt("rev-parse", "--quiet", "--verify", "--end-of-options", name)
        return None if output.code else output.text

    def tree_of(self, commit: str) -> str:
        if not (tree := self._trees.get(commit)):
            tree = self.git("rev-parse", f"{commit}^{{tree}}")
            if _ID.fullmatch(commit):
                self._trees[commit] = tree
        return tree

    def has(self, object_id: str) -> bool:
        if object_id not in self._present and not self.git.attempt("cat-file", "-e", object_id).code:
            self._present.add(object_id)
        return object_id in self._present

    def is_ancestor(self, older: str, newer: str) -> bool:
        known = [newer]
        while known and known[0] != older:
            known = list(self._parents.get(known[0], ()))
        return bool(known) or self.git.attempt("merge-base", "--is-ancestor", older, newer).code == 0

    def merge_base(self, one: str, other: str) -> str | None:
        return self.git.attempt("merge-base", one, other).text or None

    def files(self, tree: str, *folders: str) -> list[str]:
        return list((self._list(tree, *folders) if folders else self.listing(tree)).entries)

    def listing(self, tree: str) -> Listing:
        return self._kept(self._listings, [tree], lambda: self._list(tree))

    def read(self, tree: str, path: str) -> bytes | None:
        return self.read_many(tree, [path]).get(path)

    def read_many(self, tree: str, paths: Sequence[str]) -> dict[str, bytes]:
        """The content of those paths that are files in `tree`, from one process."""
        found = self.blobs([f"{tree}:{path}" for path in paths if "\n" not in path])
        return {name.removeprefix(f"{tree}:"): content for name, content in found.items()}

    def read_sides(
        self, old: str, new: str, paths: Sequence[str]
    ) -> tuple[dict[str, bytes], dict[str, bytes]]:
        """`read_many` of both trees, from one process."""
        found = self.blobs([f"{tree}:{path}" for tree in (old, new) for path in paths if "\n" not in path])
        before, after = (
            {path: found[name] for path in paths if (name := f"{tree}:{path}") in found}
            for tree in (old, new)
        )
        return before, after

    def blobs(self, names: Sequence[str]) -> dict[str, bytes]:
        found = {name: kept for name in names if (kept := self._blobs.get(name)) is not None}
        asked = [name for name in names if name not in found]
        output = (
            self.git.raw("cat-file", "--batch", stdin=os.fsencode("\n".join(asked) + "\n")) if asked else b""
        )
        start = 0
        for name in asked:
            end = output.index(b"\n", start)
            header, start = output[start:end].split(), end + 1
            if header[-1].isdigit():
                size = int(header[-1])
                if header[1] == b"blob":
                    found[name] = output[start : start + size]
                    if _ID.fullmatch(name.partition(":")[0]):
                        self._blobs.put(name, found[name], size + 200)
                start += size + 1
        return {name: found[name] for name in names if name in found}

    def changes(self, old: str, new: str) -> list[Change]:
        def ask() -> list[Change]:
            fields = iter(
                self.git.records("diff-tree", "-r", "-z", "--find-renames", "--name-status", old, new)
            )
            changes = []
            for status in fields:
                first = next(fields)
                changes.append(Change(status[0], next(fields) if status[0] == "R" else first, first))
            return changes

        return list(self._kept(self._changes, [old, new], ask))

    def patch(self, old: str, new: str, *options: str) -> bytes:
        return self.git.raw("diff-tree", "-r", "-p", "--find-renames", *options, old, new)

    def changed_lines(self, old: str, new: str) -> dict[str, int]:
        """Lines added and removed, by path. A binary file counts none."""
        fields = iter(self.git.records("diff-tree", "-r", "-z", "--find-renames", "--numstat", old, new))
        counts = {}
        for record in fields:
            added, removed, path = record.split("\t", 2)
            path = path or (next(fields), next(fields))[1]  # a rename's two paths follow
            counts[path] = 0 if added == "-" else int(added) + int(removed)
        return counts

    def apply(self, tree: str, patch: bytes) -> str | None:
        """The tree that `patch` makes of `tree`, or None if it does not apply."""
        with self._index_of(tree) as env:
            applied = self.git.attempt("apply", "--cached", "--whitespace=nowarn", stdin=patch, env=env)
            return None if applied.code else self.git("write-tree", env=env)

    def with_files(self, tree: str, files: Mapping[str, bytes | None]) -> str:
        """`tree` with these files written or, for None, removed."""
        if not files:
            return tree
        programs = {path for path in files if self.listing(tree).mode(path) == PROGRAM}
        blobs = {
            each: self.git("hash-object", "-w", "--stdin", stdin=each or b"") for each in set(files.values())
        }
        modes = {path: 0 if files[path] is None else 100755 if path in programs else 100644 for path in files}
        return self._updated(tree, [f"{modes[path]} {blobs[files[path]]}\t{path}" for path in files])

    def restore(self, tree: str, source: str, paths: Sequence[str]) -> str:
        """`tree` with these paths as `source` has them, or lacks them."""
        if not paths:
            return tree
        removed = [f"0 {'0' * len(tree)}\t{path}" for path in paths]
        entries = self.listing(source).entries
        kept = [f"{entries[path]}\t{path}" for path in paths if path in entries]
        return self._updated(tree, removed + kept)

    def commit(
        self,
        tree: str,
        parents: Sequence[str],
        message: str,
        *,
        timeless: bool = False,
        author: Author | None = None,
    ) -> str:
        """A timeless commit has the same id on every runner, so it is never signed."""
        env = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "@1 +0000") if timeless else {}
        if author:
            for role in ("AUTHOR", "COMMITTER"):
                env |= {f"GIT_{role}_NAME": author.name, f"GIT_{role}_EMAIL": author.email}
        flags = [part for parent in parents for part in ("-p", parent)]
        text = message.replace("\0", "").encode()
        if self.signer and not timeless:
            with self.signer().environment() as signing:
                made = self.git("commit-tree", "-S", tree, *flags, stdin=text, env=env | signing)
        else:
            made = self.git("commit-tree", tree, *flags, stdin=text, env=env)
        self.note_made(made, parents, tree)
        return made

    def note_made(self, name: str, parents: Sequence[str] = (), tree: str = "") -> None:
        """Spares asking git about an object that was written just now."""
        self._present.add(name)
        self._parents[name] = [parent for parent in parents if _ID.fullmatch(parent)]
        if _ID.fullmatch(tree):
            self._trees[name] = tree

    def merge(self, ours: str, theirs: str) -> tuple[str, list[str]]:
        """Git's own merge of two commits: the tree, and the paths that it left in conflict."""
        output = self.git.attempt(
            "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs
        )
        tree, *conflicts = os.fsdecode(output.stdout).split("\0")[:-1] or [""]
        if not tree:
            raise GitError(f"git could not merge {theirs[:7]} into {ours[:7]}: {output.stderr}")
        return tree, conflicts

    def _list(self, tree: str, *folders: str) -> Listing:
        return Listing(self.git.records("ls-tree", "-r", "-z", "--full-tree", tree, "--", *folders))

    def _kept(self, memory: Recent[T], objects: Sequence[str], ask: Callable[[], T]) -> T:
        if not all(map(_ID.fullmatch, objects)):
            return ask()
        trees = tuple(self._trees.get(each, each) for each in objects)
        if (answer := memory.get(trees)) is None:
            memory.put(trees, answer := ask())
            self._present.update(objects)
        return answer

    def _updated(self, tree: str, entries: Sequence[str]) -> str:
        with self._index_of(tree) as env:
            self.git(
                "update-index", "-z", "--index-info", stdin=os.fsencode("\0".join([*entries, ""])), env=env
            )
            return self.git("write-tree", env=env)

    @contextmanager
    def _index_of(self, tree: str) -> Iterator[dict[str, str]]:
        with tempfile.TemporaryDirectory(prefix="gitbeat-") as folder:
            env = {"GIT_INDEX_FILE": f"{folder}/index"}
            self.git("read-tree", tree, env=env)
            yield env
