"""Paths inside a repository, and the two ways of naming a set of them."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec
    from pydantic import GetCoreSchemaHandler

WORKFLOWS = ".github/workflows"
NOT_IN_A_BRANCH = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|//|@\{|^[-/.]|/\.|[/.]$|\.lock(/|$)")


def _inside(path: str) -> str:
    if "\\" in path:
        raise ValueError(f"`{path}` has a backslash. Type: {path.replace(chr(92), '/')}")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if re.match(r"/|~/|[A-Za-z]:/", path) or ".." in parts or ".git" in parts:
        raise ValueError(f"`{path}` is outside the repository's files. Give a path from its root.")
    if not path or re.search(r"[\x00-\x1f]|^!", path):
        raise ValueError(f"{path!r} is not a path. Give one path, folder or glob for each entry.")
    return "/".join(parts) or "**"


def _pattern(pattern: str) -> str:
    if "\\" in pattern or not pattern:
        raise ValueError(f"`{pattern}` is not a glob. Separate folders with `/`, as in .gitignore.")
    return pattern.removeprefix(".") if pattern.startswith("./") else pattern


class _CheckedBy:
    """This is pydantic's AfterValidator, imported late, since an agent's idle hook reads paths and no model."""

    def __init__(self, check: Callable[[str], str]) -> None:
        self._check = check

    def __get_pydantic_core_schema__(self, source: type, handler: "GetCoreSchemaHandler") -> object:
        from pydantic import AfterValidator

        return AfterValidator(self._check).__get_pydantic_core_schema__(source, handler)


RepoPath = Annotated[str, _CheckedBy(_inside)]
Glob = Annotated[str, _CheckedBy(_pattern)]


def is_repo_path(path: str) -> bool:
    try:
        return _inside(path) == path
    except ValueError:
        return False


def is_glob(path: str) -> bool:
    """Tell whether a path is a glob. Brackets alone do not count, since `app/[id]/page.tsx` is a file."""
    return "*" in path or "?" in path


def with_folders(paths: Iterable[str]) -> set[str]:
    found = set(paths) - {""}
    above = found
    while above := {path.rpartition("/")[0] for path in above} - found - {""}:
        found |= above
    return found


@lru_cache(maxsize=256)
def _compiled(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec  # slow to import, and reading a log does not need it

    # As for git, a pattern that ends in a lone backslash matches nothing.
    return GitIgnoreSpec.from_lines(each for each in patterns if not each.rstrip().endswith("\\"))


class Globs:
    """Patterns as in .gitignore: `uv.lock` matches in any folder."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._spec = _compiled(tuple(patterns))

    def __contains__(self, path: str) -> bool:
        return bool(self._spec.patterns) and self._spec.match_file(path)


class Scope:
    """Paths, folders and globs from the repository's root: `README.md` is that one file."""

    def __init__(self, entries: Iterable[str]) -> None:
        self.entries = list(entries)
        self._literal = {entry for entry in self.entries if not is_glob(entry)}
        self._folders = tuple(f"{entry}/" for entry in self._literal)
        self._globs = Globs("/" + entry.replace("[", r"\[") for entry in self.entries if is_glob(entry))

    def __contains__(self, path: str) -> bool:
        return path in self._literal or path.startswith(self._folders) or path in self._globs
