"""A repository's tracked files. Commands run in a worktree that has no others."""

import posixpath
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from gitbeat.core.languages.data import parse_data, table
from gitbeat.core.languages.source import MAX_BYTES
from gitbeat.core.paths import Scope
from gitbeat.core.workspace.checkout import Checkout


@dataclass(frozen=True)
class Project:
    root: Path
    files: list[str]
    untracked: list[str]
    folder: str = "."  # where it lies in the repository
    unreadable: dict[str, str] = field(default_factory=dict)  # why, by path in the repository
    _parsed: dict[str, dict[str, Any]] = field(default_factory=dict)
    _below: dict[str, "Project"] = field(default_factory=dict)

    @classmethod
    def of(cls, checkout: Checkout) -> Self:
        tracked = checkout.git.records("ls-files", "-z")
        others = checkout.git.records("ls-files", "-z", "--others", "--exclude-standard", "--directory")
        return cls(checkout.root, [path for path in tracked if (checkout.root / path).is_file()], others)

    def below(self, folder: str) -> "Project":
        """The files in that folder, by their paths from it."""
        if folder != "." and folder not in self._below:
            files = [path[len(folder) + 1 :] for path in self.files if path.startswith(f"{folder}/")]
            self._below[folder] = Project(self.root / folder, files, [], self.path(folder), self.unreadable)
        return self._below.get(folder, self)

    def path(self, name: str) -> str:
        """From the repository's root."""
        return posixpath.normpath(posixpath.join(self.folder, name))

    @cached_property
    def _tracked(self) -> frozenset[str]:
        return frozenset(self.files)

    def __contains__(self, path: str) -> bool:
        return path in self._tracked

    def matching(self, *patterns: str) -> list[str]:
        """Paths, folders or globs from the root."""
        scope = Scope(patterns)
        return [path for path in self.files if path in scope]

    def first(self, *patterns: str) -> str | None:
        found = ([each] if each in self else self.matching(each) if "*" in each else [] for each in patterns)
        return next((paths[0] for paths in found if paths), None)

    def text(self, path: str) -> str:
        if path not in self or not (self.root / path).resolve().is_relative_to(self.root.resolve()):
            return ""
        with (self.root / path).open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(MAX_BYTES)

    def mentioning(self, pattern: str, *paths: str) -> str | None:
        """The first of these files that has the pattern outside a comment."""
        outside_comments = re.compile(rf"(?m)^[^#\n]*?(?:{pattern})")
        return next(
            (path for path in self.matching(*paths) if outside_comments.search(self.text(path))), None
        )

    def data(self, path: str) -> dict[str, Any]:
        """A JSON, TOML, YAML or INI file. One that does not parse is noted, and counts as empty."""
        if path in self and path not in self._parsed:
            try:
                self._parsed[path] = table(parse_data(path, self.text(path)))
            except ValueError as error:
                self._parsed[path] = {}
                self.pass_over(path, error)
        return self._parsed.get(path, {})

    def pass_over(self, path: str, error: Exception) -> None:
        self.unreadable[self.path(path)] = str(error)
