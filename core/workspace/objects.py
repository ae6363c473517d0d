"""Reads and writes git's objects with no process for each, and edits a tree at the cost of the edit alone."""

import hashlib
import os
import re
import secrets
import zlib
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from gitbeat.core.paths import with_folders
from gitbeat.core.recent import Recent
from gitbeat.core.workspace.batch import Batch
from gitbeat.core.workspace.disk import require_room
from gitbeat.core.workspace.git import Git, GitError

REMEMBERED_BYTES = 1_000_000
_FOLDER = b"40000"
_BY_ID = re.compile(r"(?s)[0-9a-f]{40}([0-9a-f]{24})?(\^\{\w+\}|:.*)?")
_FORBIDDEN = re.compile(
    r"(?i)(^|/)(\.{0,2}(/|\Z)|(\.git|git~1)[ .]*([/\\:]|\Z))|\0"
)  # some are `.git` on Windows

_Folder = dict[bytes, tuple[bytes, bytes]]  # a tree object: each name's mode and raw id


class Object(NamedTuple):
    id: str
    type: str
    size: int
    content: bytes  # empty unless it was asked for


class Objects:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._reader = Batch(git, "cat-file", "--batch-command")
        # What an id names never changes, and the same few are asked for again and again.
        self._known: Recent[Object] = Recent(REMEMBERED_BYTES)

    def read(self, name: str) -> Object | None:
        """By any name that git knows, such as `COMMIT:PATH`."""
        return self._ask("contents", name)

    def info(self, name: str) -> Object | None:
        return self._ask("info", name)

    def write(self, kind: str, content: bytes) -> str:
        """As a loose object, in the format of gitformat-loose(5). Returns its id."""
        algorithm, folder = self._layout
        stored = b"%b %d\0%b" % (kind.encode(), len(content), content)
        name = hashlib.new(algorithm, stored, usedforsecurity=False).hexdigest()
        try:
            with self._git.using():
                _store(folder / name[:2] / name[2:], stored)
        except OSError as error:
            require_room(folder, error)
            raise
        # What is written is soon built upon.
        self._remember("info", f"{name}^{{{kind}}}", Object(name, kind, len(content), b""))
        if kind == "tree":
            self._remember("contents", name, Object(name, kind, len(content), content))
        return name

    def edit(self, tree: str | None, files: Mapping[str, str | None]) -> str:
        """`tree` with each path given its `listing.entry` or, for None, removed. What is in a file's way goes."""
        for path in files:
            if files[path] and _FORBIDDEN.search(path):
                raise GitError(f"git cannot hold a file named {path!r}.")
        places = sorted(with_folders(path.rpartition("/")[0] for path in files), key=len)
        folders = {"": self._folder(tree)}

        def place_of(path: str) -> tuple[_Folder, bytes, str | None]:
            """The folder that holds it, its name there, and its tree if it is a folder."""
            above, _, name = path.rpartition("/")
            mode, raw = folders[above].get(os.fsencode(name), (b"", b""))
            return folders[above], os.fsencode(name), raw.hex() if mode == _FOLDER else None

        for path in places:
            folders[path] = self._folder(place_of(path)[2])
        for path, entry in files.items():
            folder, name, subtree = place_of(path)
            if entry:
                folder[name] = (entry[:6].encode(), bytes.fromhex(entry.rpartition(" ")[2]))
            elif not subtree:
                folder.pop(name, None)
        for path in reversed(places):
            folder, name, subtree = place_of(path)
            if folders[path] and not files.get(path):
                folder[name] = (_FOLDER, bytes.fromhex(self._write_folder(folders[path])))
            elif subtree:
                del folder[name]
        return self._write_folder(folders[""])

    def _ask(self, command: str, name: str) -> Object | None:
        def is_whole(answer: bytearray) -> bool:
            if (end := answer.find(b"\n")) < 0:
                return False
            size = answer[:end].split()[-1]  # or a word, such as "missing"
            return command == "info" or not size.isdigit() or len(answer) == end + int(size) + 2

        if not name or "\n" in name or "\0" in name:
            return None
        if known := self._known.get((command, name)):
            return known
        header, _, content = self._reader.ask(os.fsencode(f"{command} {name}\n"), is_whole).partition(b"\n")
        *about, size = os.fsdecode(header).split()
        if not size.isdigit():
            return None
        found = Object(about[0], about[1], int(size), content[:-1])
        if _BY_ID.fullmatch(name):
            self._remember(command, name, found)
        return found

    def _remember(self, command: str, name: str, found: Object) -> None:
        self._known.put((command, name), found, len(found.content) + 400)

    def _folder(self, tree: str | None) -> _Folder:
        if not tree:
            return {}
        if not ((found := self.read(tree)) and found.type == "tree"):
            raise GitError(f"git has no tree {tree}.")
        entries = re.findall(rb"(?s)0*(\d+) ([^\0]+)\0(.{%d})" % (len(found.id) // 2), found.content)
        return {name: (mode, raw) for mode, name, raw in entries}

    def _write_folder(self, folder: _Folder) -> str:
        names = sorted(folder, key=lambda name: name + b"/" if folder[name][0] == _FOLDER else name)
        return self.write("tree", b"".join(b"%b %b\0%b" % (folder[n][0], n, folder[n][1]) for n in names))

    @cached_property
    def _layout(self) -> tuple[str, Path]:
        asked = ("--show-object-format", "--path-format=absolute", "--git-path", "objects")
        algorithm, _, folder = self._git("rev-parse", *asked).partition("\n")
        return algorithm, Path(folder)


def _store(file: Path, stored: bytes) -> None:
    try:
        os.utime(file)  # so that `git gc` takes it for new
    except FileNotFoundError:
        if not file.parent.exists():
            file.parent.mkdir(exist_ok=True)
        draft = file.with_name(f"tmp_obj_{secrets.token_hex(8)}")
        draft.write_bytes(zlib.compress(stored, 1))
        draft.replace(file)
