"""A repository's tracked files, as toolchains read them. Commands run in a worktree that has no others."""

import posixpath
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from gitbeat.core.languages.data import parse_data, table
from gitbeat.core.languages.source import MAX_BYTES
from gitbeat.core.paths import Scope


@dataclass(frozen=True)
class Project:
    root: Path
    files: list[str]
    untracked: list[str]
    folder: str = "."  # where it lies in the repository
    unreadable: dict[str, str] = field(default_factory=dict)  # why, by path in the repository
    _parsed: dict[str, dict[str, Any]] = field(default_factory=dict)
    _below: dict[str, "Project"] = field(default_factory=dict)

    def below(self, folder: str) -> "Project":
        """Return the files in that folder, by their paths from it."""
        if folder != "." and folder not in self._below:
            files = [path[len(folder) + 1 :] for path in self.files if path.startswith(f"{folder}/")]
            self._below[folder] = Project(self.root / folder, files, [], self.path(folder), self.unreadable)
        return self._below.get(folder, self)

    def path(self, name: str) -> str:
        """Return a file's path from the repository's root."""
        return posixpath.normpath(posixpath.join(self.folder, name))

    @cached_property
    def _tracked(self) -> frozenset[str]:
        return frozenset(self.files)

    def __contains__(self, path: str) -> bool:
        return path in self._tracked

    def matching(self, *patterns: str) -> list[str]:
        """Return the files that these paths, folders or globs take."""
        scope = Scope(patterns)
        return [path for path in self.files if path in scope]

    def first(self, *patterns: str) -> str | None:
        """Return a file for the first of these paths or globs that has one."""
        for pattern in patterns:
            if pattern in self:
                return pattern
            if "*" in pattern and (found := self.matching(pattern)):
                return found[0]
        return None

    def text(self, path: str) -> str:
        if path not in self or not (self.root / path).resolve().is_relative_to(self.root.resolve()):
            return ""
        with (self.root / path).open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(MAX_BYTES)

    def mentioning(self, pattern: str, *paths: str) -> str | None:
        """Return the first of these files that has the pattern outside a comment."""
        outside_comments = re.compile(rf"(?m)^[^#\n]*?(?:{pattern})")
        return next(
            (path for path in self.matching(*paths) if outside_comments.search(self.text(path))), None
        )

    def data(self, path: str) -> dict[str, Any]:
        """Return what a JSON, TOML, YAML or INI file holds. One that does not parse is noted, and is empty."""
        if path in self and path not in self._parsed:
            try:
                self._parsed[path] = table(parse_data(path, self.text(path)))
            except ValueError as error:
                self._parsed[path] = {}
                self.pass_over(path, error)
        return self._parsed.get(path, {})

    def pass_over(self, path: str, error: Exception) -> None:
        self.unreadable[self.path(path)] = str(error)
