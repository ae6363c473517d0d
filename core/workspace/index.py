"""Makes the tracked files in a folder those of a tree. It looks at every one, and writes only those that differ."""

import contextlib
import json
import os
import time
from collections.abc import Collection, Iterable
from pathlib import Path

from gitbeat.core.paths import with_folders
from gitbeat.core.workspace.cleanup import remove
from gitbeat.core.workspace.git import Git, nul_ended
from gitbeat.core.workspace.listing import SUBMODULE
from gitbeat.core.workspace.repository import Repository, touched

FEW_PATHS = 50  # Up to this many are restored by name, since git matches each against every file.

# git compares times in whole seconds, so it misses a chmod or a new link in the second in which it wrote the file.
# Until that second is over, the file's ctime, mode and number of links are kept here.
Young = dict[str, list[int]]


class Index:
    """This is git's index, with a record of the tree that it holds. There is no record while it changes."""

    def __init__(self, repository: Repository, git: Git, file: Path) -> None:
        """`git` works in the folder, with `file` as its index."""
        self._repository, self._git, self._file = repository, git, file
        self._record = file.with_suffix(".json")

    def check_out(self, tree: str, rewrite: Collection[str]) -> None:
        """Write the tree's files. Whatever is in the way of its files and folders must be gone already."""
        listing = self._repository.listing(tree)
        last, young = self._recorded()
        looked = time.time()
        stale = self._differing(last, tree, young) if last else set(listing.entries)
        stale |= listing.entries.keys() & rewrite
        if last and not (stale or young):
            return
        self._record.unlink(missing_ok=True)
        if last:
            self._renew(tree, stale)
        else:
            self._file.unlink(missing_ok=True)
            self._git("read-tree", "--reset", "-u", tree)
        young = _still_young({path: young[path] for path in young.keys() - stale}, looked)
        young |= _still_young(self._stamps(filter(listing.is_regular, stale)), time.time())
        self._record.write_text(json.dumps([tree, young]))

    def _recorded(self) -> tuple[str | None, Young]:
        with contextlib.suppress(FileNotFoundError, ValueError):
            tree, young = json.loads(self._record.read_bytes())
            if self._file.exists() and self._repository.has(tree):
                return tree, young
        return None, {}

    def _differing(self, last: str, tree: str, young: Young) -> set[str]:
        options = ("-z", "--name-only", "--no-renames", "--ignore-submodules=dirty")
        stamps = self._stamps(young)
        return {
            *self._git.records("diff-files", *options),
            *(path for path in young if stamps.get(path) != young[path]),
            *touched(self._repository.changes(last, tree)),
        }

    def _renew(self, tree: str, paths: set[str]) -> None:
        """Write these paths anew, or remove them if the tree lacks them."""
        root, listing = self._git.folder.resolve(), self._repository.listing(tree)
        for file in (root / path for path in paths if listing.mode(path) not in ("", SUBMODULE)):
            # git would spare one with the right content, whatever else was done to it.
            if os.path.realpath(file.parent) == str(file.parent):  # A forged tree can name any path.
                remove(file)
        if len(paths) > FEW_PATHS:
            self._git("read-tree", "--reset", "-u", tree)
        elif paths:
            # Where a file takes a folder's place, git finds the folder's paths gone, and fails.
            outermost = [path for path in paths if with_folders([path]) & paths == {path}]
            options = ("--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul")
            self._git("restore", f"--source={tree}", *options, stdin=nul_ended(outermost))

    def _stamps(self, paths: Iterable[str]) -> Young:
        found, root = {}, str(self._git.folder)
        for path in paths:
            with contextlib.suppress(OSError):
                status = os.lstat(f"{root}/{path}")
                found[path] = [status.st_ctime_ns, status.st_mode, status.st_nlink]
        return found


def _still_young(stamps: Young, now: float) -> Young:
    # The file system's clock can be a tick behind.
    return {path: stamp for path, stamp in stamps.items() if now < stamp[0] // 10**9 + 1.05}
