"""Reads and makes commits and trees, with no checkout involved."""

import os
import re
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from gitbeat.core.recent import Recent
from gitbeat.core.workspace.fast_import import Edits, edited_commit, edited_tree
from gitbeat.core.workspace.git import Git, GitError, GitHung
from gitbeat.core.workspace.listing import PROGRAM, REGULAR, Listing
from gitbeat.core.workspace.objects import Objects
from gitbeat.core.workspace.signing import Signer

REMEMBERED = 16  # This many listings are kept, and as many comparisons.
_FULL_ID = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")


@dataclass(frozen=True)
class Change:
    status: str  # git's letter: A, D, M, R or T
    path: str
    old_path: str  # differs from `path` only for a rename

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys([self.old_path, self.path]))


def touched(changes: Sequence[Change]) -> list[str]:
    """Return every path that the changes touch, both sides of a rename included."""
    return [path for change in changes for path in change.paths]


@dataclass(frozen=True)
class Author:
    name: str
    email: str

    @property
    def variables(self) -> dict[str, str]:
        parts = {"NAME": self.name, "EMAIL": self.email}
        return {f"GIT_{role}_{part}": parts[part] for role in ("AUTHOR", "COMMITTER") for part in parts}

    def __str__(self) -> str:
        return f"{self.name} <{self.email}>"


GITBEAT = Author("gitbeat", "gitbeat@noreply.invalid")


class Repository:
    """A beat lists and compares the same trees several times, so those answers are kept."""

    def __init__(self, git: Git, signer: Callable[[], Signer] | None = None) -> None:
        self.git = git
        self.objects = Objects(git)
        self._ids: Recent[str] = Recent(1000)
        self._listings: Recent[Listing] = Recent(REMEMBERED)
        self._changes: Recent[list[Change]] = Recent(REMEMBERED)
        self.signer = signer  # It is asked only to sign, so that a bad key stops no reading.

    def resolve(self, name: str) -> str | None:
        output = self.git.attempt("rev-parse", "--quiet", "--verify", "--end-of-options", name)
        return None if output.code else output.text

    def tree_of(self, commit: str) -> str:
        return self._peeled(commit, "tree")

    def has(self, object_id: str) -> bool:
        try:
            return bool(self.objects.info(object_id))
        except GitHung:
            raise
        except GitError:  # A partial clone could not fetch it.
            return False

    def is_commit(self, object_id: str) -> bool:
        found = self.objects.info(object_id) if self.has(object_id) else None
        return bool(found and found.type == "commit")

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.git.attempt("merge-base", "--is-ancestor", older, newer).code == 0

    def merge_base(self, one: str, other: str) -> str | None:
        return self.git.attempt("merge-base", one, other).text or None

    def files(self, tree: str, *folders: str) -> list[str]:
        return list((self._list(tree, *folders) if folders else self.listing(tree)).entries)

    def listing(self, tree: str) -> Listing:
        tree = self.tree_of(tree)
        if not (found := self._listings.get(tree)):
            self._listings.put(tree, found := self._list(tree))
        return found

    def read(self, tree: str, path: str) -> bytes | None:
        # git reads one name from each line, so such a file is asked for by its id.
        by_id = "\n" in path and path in self.listing(tree).entries
        found = self.objects.read(self.listing(tree).id(path) if by_id else f"{tree}:{path}")
        return found.content if found and found.type == "blob" else None

    def read_many(self, tree: str, paths: Sequence[str]) -> dict[str, bytes]:
        """Return the content of those paths that are files in `tree`."""
        return {path: content for path in paths if (content := self.read(tree, path)) is not None}

    def grep(self, tree: str, texts: Iterable[str], *, whole_words: bool = True) -> list[str]:
        """Return the paths of the files that hold any of these lines of text."""
        if not (patterns := "\n".join(filter(None, texts))):
            return []
        options = ["-l", "-z", "-F", "-f", "-", *(["-w"] if whole_words else [])]
        found = self.git.attempt("grep", *options, tree, stdin=os.fsencode(patterns))
        return [each.partition(":")[2] for each in _fields(found.stdout)]

    def commits(self, base: str, head: str) -> list[str]:
        """Return the commits that `head` has and `base` lacks, the oldest first."""
        return self.git("rev-list", "--reverse", f"{base}..{head}").split()

    def changes(self, old: str, new: str) -> list[Change]:
        trees = self.tree_of(old), self.tree_of(new)
        if (changes := self._changes.get(trees)) is None:
            changes, fields = [], _fields(self._diff(*trees, "-z", "--name-status"))
            for status in fields:
                first = next(fields)
                changes.append(Change(status[0], next(fields) if status[0] == "R" else first, first))
            self._changes.put(trees, changes)
        return list(changes)

    def patch(self, old: str, new: str, *options: str) -> bytes:
        return self._diff(old, new, "-p", *options)

    def changed_lines(self, old: str, new: str) -> dict[str, int]:
        """Return the number of lines added and removed, by path. A binary file counts none."""
        fields = _fields(self._diff(old, new, "-z", "--numstat"))
        counts = {}
        for record in fields:
            added, removed, path = record.split("\t", 2)
            path = path or (next(fields), next(fields))[1]  # A rename's two paths follow.
            counts[path] = 0 if added == "-" else int(added) + int(removed)
        return counts

    def apply(self, tree: str, patch: bytes) -> str | None:
        """Return the tree that `patch` makes of `tree`, or None if it does not apply."""
        with tempfile.TemporaryDirectory(prefix="gitbeat-") as folder:
            env = {"GIT_INDEX_FILE": f"{folder}/index"}
            self.git("read-tree", tree, env=env)
            applied = self.git.attempt("apply", "--cached", "--whitespace=nowarn", stdin=patch, env=env)
            return None if applied.code else self.git("write-tree", env=env)

    def with_files(self, tree: str, files: Mapping[str, bytes | None]) -> str:
        """Return `tree` with these files written or, for None, removed."""
        listing = self.listing(tree)
        modes = {path: PROGRAM if listing.mode(path) == PROGRAM else REGULAR for path in files}
        return self.edit(
            tree,
            {path: None if content is None else (modes[path], content) for path, content in files.items()},
        )

    def restore(self, tree: str, source: str, paths: Sequence[str]) -> str:
        """Return `tree` with these paths as `source` has them, or lacks them."""
        if not paths:
            return tree
        listing = self.listing(source)
        held = {path: (listing.mode(path), listing.id(path)) for path in paths if path in listing.entries}
        return self.edit(tree, dict.fromkeys(paths) | held)

    def edit(self, tree: str, edits: Edits) -> str:
        """Return `tree` with these edits. None removes a file, and leaves a folder of that name alone."""
        if not edits:
            return tree
        edits = {path: file for path, file in edits.items() if file or path in self.listing(tree).entries}
        return edited_tree(self.git, self.tree_of(tree), edits)

    def commit(
        self,
        tree: str,
        parents: Sequence[str],
        message: str,
        *,
        timeless: bool = False,
        author: Author = GITBEAT,
    ) -> str:
        """Make a commit, signed if there is a key. A timeless one is not, since every runner must get its id."""
        arguments = [self.tree_of(tree)]
        for parent in dict.fromkeys(self._peeled(each, "commit") for each in parents):
            arguments += ["-p", parent]
        date = f"@{1 if timeless else int(time.time())} +0000"
        env = author.variables | {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        text = message.replace("\0", "").encode()
        if timeless or not self.signer:
            return self.git("commit-tree", *arguments, stdin=text, env=env)
        with self.signer().environment() as signing:
            return self.git("commit-tree", "-S", *arguments, stdin=text, env=env | signing)

    def commit_files(
        self, parent: str | None, message: str, files: Mapping[str, bytes], ref: str | None = None
    ) -> str:
        """Make an unsigned commit on `parent` that adds or replaces these files, and move `ref` to it."""
        parent = parent and self._peeled(parent, "commit")
        edits = {path: (REGULAR, content) for path, content in files.items()}
        return edited_commit(self.git, parent, f"{GITBEAT} {int(time.time())} +0000", message, edits, ref)

    def merge(self, ours: str, theirs: str) -> tuple[str, list[str]]:
        """Merge two commits, and return the tree and the paths that it left in conflict."""
        output = self.git.attempt(
            "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs
        )
        tree, *conflicts = os.fsdecode(output.stdout).split("\0")[:-1] or [""]
        if not tree:
            raise GitError(f"git could not merge {theirs[:7]} into {ours[:7]}: {output.stderr}")
        return tree, conflicts

    def _peeled(self, name: str, kind: str) -> str:
        if known := self._ids.get((name, kind)):
            return known
        if not (found := self.objects.info(f"{name}^{{{kind}}}")):
            raise GitError(f"git finds no {kind} at {name!r}.")
        if _FULL_ID.fullmatch(name):  # Any other name can move.
            self._ids.put((name, kind), found.id)
        return found.id

    def _diff(self, old: str, new: str, *options: str) -> bytes:
        return self.git.raw(
            "diff-tree", "-r", "--find-renames", *options, self.tree_of(old), self.tree_of(new)
        )

    def _list(self, tree: str, *folders: str) -> Listing:
        return Listing.parse(self.git.records("ls-tree", "-r", "-z", "--full-tree", tree, "--", *folders))


def _fields(output: bytes) -> Iterator[str]:
    return iter(os.fsdecode(output).split("\0")[:-1])
