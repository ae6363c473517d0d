"""Records the tracked files from which setup made an install, and tells whether another tree would give the same."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass, field

from gitbeat.core.languages import is_test
from gitbeat.core.languages.base import matches
from gitbeat.core.workspace.repository import Repository, touched

_VERSION = re.compile(rb"(?im)^\s*_*version\w*\s*[:=].*")


@dataclass(frozen=True)
class Sources:
    """Manifests and locks are not among them, since the install's key stands for those."""

    files: list[str] = field(default_factory=list)  # Any change to one counts.
    rebuilt: list[str] = field(default_factory=list)  # `commands.build` follows an edit, but not a removal.
    versions: list[str] = field(default_factory=list)  # Only the version that one declares counts.
    folders: list[str] = field(default_factory=list)  # A file that comes or goes in one counts.
    ignored: str = ""  # A file that matches one of these patterns does not.
    has_tests: bool = False  # Setup read tests, so a test that comes or goes counts too.

    def differ(self, repository: Repository, old: str, new: str) -> bool:
        """Return whether setup, which ran on `old`, could make something else of `new`."""
        if not (self.files or self.rebuilt or self.versions or self.folders):
            return False
        changed = set(touched(repository.changes(old, new)))
        if not changed.isdisjoint(self.files):
            return True
        for path in changed.intersection(self.versions):
            before, after = (_VERSION.findall(repository.read(tree, path) or b"") for tree in (old, new))
            # The gate also runs trees whose modules are emptied or broken.
            if after and after != before:
                return True
        was, now = repository.listing(old), repository.listing(new)
        moved = {path for path in changed if (path in was.entries) != (path in now.entries)}
        if not moved.isdisjoint(self.rebuilt):
            return True
        return any(_nearest(path, was.folders) in self.folders for path in moved if self._may_count(path))

    def _may_count(self, path: str) -> bool:
        return not matches(path, self.ignored) and (self.has_tests or not is_test(path))


def _nearest(path: str, folders: Collection[str]) -> str:
    """Return the innermost of the folders that holds the path, or else the root."""
    folder = posixpath.dirname(path)
    while folder and folder not in folders:
        folder = posixpath.dirname(folder)
    return folder
