"""One version of a repository's files: a tree in git, or what is on disk."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from gitbeat.core.workspace.repository import Repository


class Version(Protocol):
    def files(self, *folders: str) -> list[str]:
        """Return the paths under these folders or, with none given, all of them."""

    def read_many(self, paths: Sequence[str]) -> dict[str, bytes]:
        """Return the content of those paths that exist."""


@dataclass(frozen=True)
class InGit:
    repository: Repository
    tree: str

    def files(self, *folders: str) -> list[str]:
        return self.repository.files(self.tree, *folders)

    def read_many(self, paths: Sequence[str]) -> dict[str, bytes]:
        return self.repository.read_many(self.tree, paths)


@dataclass(frozen=True)
class Unignored:
    """A checkout's files as they are on disk, less those that git ignores."""

    repository: Repository

    def files(self, *folders: str) -> list[str]:
        flags = ("-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
        return self.repository.git.records("ls-files", *flags, "--", *folders)

    def read_many(self, paths: Sequence[str]) -> dict[str, bytes]:
        return OnDisk(self.repository.git.folder).read_many(paths)


@dataclass(frozen=True)
class OnDisk:
    root: Path

    def files(self, *folders: str) -> list[str]:
        return sorted(
            (f"{folder}/" if folder else "") + path.relative_to(self.root / folder).as_posix()
            for folder in folders or [""]
            for path in (self.root / folder).rglob("*")
            if path.is_file()
        )

    def read_many(self, paths: Sequence[str]) -> dict[str, bytes]:
        return {path: (self.root / path).read_bytes() for path in paths if (self.root / path).is_file()}
