"""Reading and making commits and trees, with no checkout involved."""

import os
import re
import secrets
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from gitbeat.core.recent import Recent
from gitbeat.core.workspace.batch import Batch
from gitbeat.core.workspace.git import Git, GitError, GitHung
from gitbeat.core.workspace.listing import PROGRAM, REGULAR, Listing, entry
from gitbeat.core.workspace.objects import Objects
from gitbeat.core.workspace.signing import Signer

REMEMBERED = 8  # listings, and diffs


@dataclass(frozen=True)
class Change:
    status: str  # git's letter: A, D, M, R or T
    path: str
    old_path: str  # differs from `path` only for a rename
    entry: str | None  # in the new tree's listing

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
        self._ref_mover = Batch(git, "update-ref", "--stdin")
        self._differs: dict[tuple[str, ...], Batch] = {}  # by their options
        self._listings: Recent[Listing] = Recent(REMEMBERED)
        self._changes: Recent[list[Change]] = Recent(REMEMBERED)
        self._last_listed = ""
        self._parents: dict[str, Sequence[str]] = {}  # of the commits made here
        self.signer = signer  # asked when there is something to sign, so that a bad key stops no reading

    def resolve(self, name: str) -> str | None:
        output = self.git.attempt("rev-parse", "--quiet", "--verify", "--end-of-options", name)
        return None if output.code else output.text

    def move(self, ref: str, commit: str) -> None:
        request = os.fsencode(f"start\nupdate {ref} {commit}\ncommit\n")
        with self.git.using():
            self._ref_mover.ask(request, lambda answer: answer.endswith(b"commit: ok\n"))

    def tree_of(self, commit: str) -> str:
        return self._peeled(commit, "tree")

    def has(self, object_id: str) -> bool:
        try:
            return bool(self.objects.info(object_id))
        except GitHung:
            raise
        except GitError:  # a partial clone could not fetch it
            return False

    def is_commit(self, object_id: str) -> bool:
        found = self.objects.info(object_id) if self.has(object_id) else None
        return bool(found and found.type == "commit")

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
        """Most trees are a small change to the last, whose listing then serves."""
        tree, last = self.tree_of(tree), self._last_listed
        if not (found := self._listings.get(tree)):
            if (near := self._listings.get(last)) and (changes := self._changes.get((last, tree))):
                gone = dict.fromkeys(change.old_path for change in changes)
                found = near.edited(gone | {change.path: change.entry for change in changes})
            self._listings.put(tree, found := found or self._list(tree))
        self._last_listed = tree
        return found

    def read(self, tree: str, path: str) -> bytes | None:
        found = self.objects.read(f"{tree}:{path}")
        return found.content if found and found.type == "blob" else None

    def read_many(self, tree: str, paths: Sequence[str]) -> dict[str, bytes]:
        """The content of those paths that are files in `tree`."""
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
            changes, fields = [], _fields(self._diff(*trees, "-z"))
            for about in fields:
                (_, mode, _, blob, status), first = about.split(), next(fields)
                path = next(fields) if status[0] == "R" else first
                changes.append(Change(status[0], path, first, None if status == "D" else entry(mode, blob)))
            self._changes.put(trees, changes)
        return list(changes)

    def patch(self, old: str, new: str, *options: str) -> bytes:
        return self._diff(old, new, "-p", *options)

    def changed_lines(self, old: str, new: str) -> dict[str, int]:
        """Lines added and removed, by path. A binary file counts none."""
        fields = _fields(self._diff(old, new, "-z", "--numstat"))
        counts = {}
        for record in fields:
            added, removed, path = record.split("\t", 2)
            path = path or (next(fields), next(fields))[1]  # a rename's two paths follow
            counts[path] = 0 if added == "-" else int(added) + int(removed)
        return counts

    def apply(self, tree: str, patch: bytes) -> str | None:
        """The tree that `patch` makes of `tree`, or None if it does not apply."""
        with tempfile.TemporaryDirectory(prefix="gitbeat-") as folder:
            env = {"GIT_INDEX_FILE": f"{folder}/index"}
            self.git("read-tree", tree, env=env)
            applied = self.git.attempt("apply", "--cached", "--whitespace=nowarn", stdin=patch, env=env)
            return None if applied.code else self.git("write-tree", env=env)

    def with_files(self, tree: str, files: Mapping[str, bytes | None]) -> str:
        """`tree` with these files written or, for None, removed."""
        if not files:
            return tree
        listing = self.listing(tree)
        modes = {path: PROGRAM if listing.mode(path) == PROGRAM else REGULAR for path in files}
        entries = {
            path: None if content is None else entry(modes[path], self.objects.write("blob", content))
            for path, content in files.items()
        }
        return self.objects.edit(self.tree_of(tree), entries)

    def restore(self, tree: str, source: str, paths: Sequence[str]) -> str:
        """`tree` with these paths as `source` has them, or lacks them."""
        if not paths:
            return tree
        entries = self.listing(source).entries
        return self.objects.edit(self.tree_of(tree), {path: entries.get(path) for path in paths})

    def commit(
        self,
        tree: str,
        parents: Sequence[str],
        message: str,
        *,
        timeless: bool = False,
        author: Author = GITBEAT,
    ) -> str:
        """Signed, if there is a key. A timeless commit has the same id on every runner, so it never is."""
        if timeless or not self.signer:
            return self.unsigned_commit(tree, parents, message, author, 1 if timeless else None)
        flags = [part for parent in parents for part in ("-p", parent)]
        text = message.replace("\0", "").encode()
        with self.signer().environment() as signing:
            return self.git("commit-tree", "-S", tree, *flags, stdin=text, env=author.variables | signing)

    def unsigned_commit(
        self, tree: str, parents: Sequence[str], message: str, author: Author = GITBEAT, at: int | None = None
    ) -> str:
        parents = list(dict.fromkeys(self._peeled(parent, "commit") for parent in parents))
        name, email = (re.sub("[<>\n]", "", part).strip() for part in (author.name, author.email))
        person = f"{name} <{email}> {at or int(time.time())} +0000"
        header = [f"tree {self.tree_of(tree)}", *(f"parent {parent}" for parent in parents)]
        text = "\n".join([*header, f"author {person}", f"committer {person}", "", message])
        made = self.objects.write("commit", text.replace("\0", "").encode())
        self._parents[made] = parents
        return made

    def merge(self, ours: str, theirs: str) -> tuple[str, list[str]]:
        """Git's own merge of two commits: the tree, and the paths that it left in conflict."""
        output = self.git.attempt(
            "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs
        )
        tree, *conflicts = os.fsdecode(output.stdout).split("\0")[:-1] or [""]
        if not tree:
            raise GitError(f"git could not merge {theirs[:7]} into {ours[:7]}: {output.stderr}")
        return tree, conflicts

    def _peeled(self, name: str, kind: str) -> str:
        if found := self.objects.info(f"{name}^{{{kind}}}"):
            return found.id
        raise GitError(f"git finds no {kind} at {name!r}.")

    def _diff(self, old: str, new: str, *options: str) -> bytes:
        if options not in self._differs:
            self._differs[options] = Batch(self.git, "diff-tree", "--stdin", "-r", "--find-renames", *options)
        # git repeats the line of ids before its answer, and any other line as it is.
        trees = f"{self.tree_of(old)} {self.tree_of(new)}\n".encode()
        end = f"end {secrets.token_hex(16)}\n".encode()
        answer = self._differs[options].ask(trees + end, lambda answer: answer.endswith(end))
        if not answer.startswith(trees):  # it passes over a tree that it cannot read
            raise GitError(f"git could not compare {old[:7]} with {new[:7]}.")
        return answer[len(trees) : -len(end)]

    def _list(self, tree: str, *folders: str) -> Listing:
        return Listing.parse(self.git.records("ls-tree", "-r", "-z", "--full-tree", tree, "--", *folders))


def _fields(output: bytes) -> Iterator[str]:
    return iter(os.fsdecode(output).split("\0")[:-1])
