"""The files of one commit. Whatever the pack shows has come through `load`."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from gitbeat.core.languages import read
from gitbeat.core.languages.source import MAX_BYTES, Source
from gitbeat.core.workspace.git import GitError
from gitbeat.core.workspace.repository import Repository

MAX_LINES_MATCHED = 100
MINIFIED_LINE = 400

# This is the empty blob, in both of git's object formats.
_EMPTY = {hashlib.new(name, b"blob 0\0", usedforsecurity=False).hexdigest() for name in ("sha1", "sha256")}

Hide = Callable[[list[str]], list[str]]


class CommitFiles:
    def __init__(self, repository: Repository, commit: str, hide: Hide) -> None:
        self._git, self._repository, self._commit, self._hide = repository.git, repository, commit, hide
        self.texts: dict[str, str] = {}
        self.sources: dict[str, Source] = {}  # the same files, parsed when first asked about
        self.unreadable: dict[str, str] = {}  # why, by path
        self.paths = repository.listing(commit).entries
        # These hold no link or submodule, and no name that the executor could not type back.
        self.blobs = {
            path: about[12:]
            for path, about in self.paths.items()
            if about[:3] == "100" and path.isprintable()
        }

    def has_content(self, path: str) -> bool:
        return path in self.blobs and self.blobs[path] not in _EMPTY

    def visible(self, paths: Iterable[str]) -> list[str]:
        unique = list(dict.fromkeys(paths))
        hidden = set(self._hide(unique))
        return [path for path in unique if path not in hidden]

    def load(self, paths: Iterable[str]) -> None:
        wanted = self.visible(path for path in paths if path in self.blobs and path not in self.texts)
        found = {path: self._repository.objects.info(self.blobs[path]) for path in wanted}
        small = [path for path, blob in found.items() if blob and blob.size <= MAX_BYTES]
        contents = self._repository.read_many(self._commit, small)
        for path in wanted:
            content = contents.get(path)
            if content is None:
                self.unreadable[path] = "too large"
            elif b"\0" in content:
                self.unreadable[path] = "binary"
            elif len(content) > max(5 * MINIFIED_LINE, MINIFIED_LINE * content.count(b"\n")):
                self.unreadable[path] = "minified"
            else:
                self.texts[path] = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
                self.sources[path] = read(path, self.texts[path].encode())

    def mentions(self, names: Iterable[str], extensions: Iterable[str], folder: str) -> dict[str, set[str]]:
        """Return which of the names each file in the folder with such an extension holds, as whole words."""
        return self._grep(names, "-w", [f"{_escaped(folder)}*{extension}" for extension in extensions])

    def holding(self, words: Iterable[str], folder: str) -> dict[str, set[str]]:
        """Return which of the lower-case words each file in the folder holds, in any case and inside other words."""
        found = self._grep(words, "-i", [f"{_escaped(folder)}*"])
        return {path: set(map(str.lower, held)) for path, held in found.items()}

    def _grep(self, words: Iterable[str], manner: str, globs: list[str]) -> dict[str, set[str]]:
        # The longest goes first, or `user` would hide `user-list`.
        ordered = sorted(words, key=len, reverse=True)
        pattern = "|".join(re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", word) for word in ordered)
        if not pattern:
            return {}
        plain = ("--no-color", "--no-line-number", "--no-column", "--full-name")
        options = (*plain, "-zIo", manner, f"--max-count={MAX_LINES_MATCHED}", "-e", pattern)
        # Perl's syntax is several times faster, but git can be built without it.
        for syntax in ("-P", "-E"):
            output = self._git.attempt(
                "grep", syntax, *options, self._commit, "--", *globs, env={"GIT_LITERAL_PATHSPECS": "0"}
            )
            if output.code in (0, 1):
                break
        else:
            raise GitError(f"git grep failed: {output.stderr}")
        found = defaultdict(set)
        for name, word in dict.fromkeys(re.findall(r"([^\0]*)\0(.*)\n", os.fsdecode(output.stdout))):
            if (path := name.removeprefix(f"{self._commit}:")) in self.blobs:
                found[path].add(word)
        return dict(found)


def _escaped(folder: str) -> str:
    return re.sub(r"[][*?\\:]", r"\\\g<0>", folder)
