"""Guesses, from the names of their options, where settings, scripts or workflows now check less."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from posixpath import basename, dirname, join, normpath

from gitbeat.core.config import CONFIG_PATH
from gitbeat.core.languages import LANGUAGES, is_code, is_collected, is_test, language_of
from gitbeat.core.languages.base import matches
from gitbeat.core.languages.options import (
    AT_LEAST,
    AT_MOST,
    EXCLUDES,
    FILTERS,
    LOOSER,
    PLACES,
    STRICTER,
    Option,
    is_ignore_file,
    is_runner,
    options,
)
from gitbeat.core.paths import Globs
from gitbeat.core.workspace.repository import Repository, touched

Placed = tuple[str, Option]  # with its file


class OptionChanges:
    """All of the files are compared together, so that a setting may move from one to another."""

    def __init__(self, repository: Repository, base: str, tree: str, settings: Iterable[str]) -> None:
        """`settings` are the changed files that hold some."""
        self._repository, self._base, self._tree = repository, base, tree
        changed = touched(repository.changes(base, tree))
        paths = {*settings, *filter(is_ignore_file, changed)}
        if CONFIG_PATH in changed and repository.read(base, CONFIG_PATH):
            paths.add(CONFIG_PATH)
        sides = (repository.read_many(side, sorted(paths)) for side in (base, tree))
        self.old, new = (
            [(path, each) for path in side for each in options(path, side[path])] for side in sides
        )
        self.every_new = new
        # A new script or job beside the old ones takes nothing from them, unless one of those calls it.
        known = {option.keys for _, option in self.old}
        called = {
            word
            for _, option in new
            if option.name == "line" and option.keys in known
            for word in re.findall(r"[\w:.-]+", option.value)
        }
        called |= {f"pre{keys[-1]}" for keys in known if keys}
        beside = {
            option.keys
            for _, option in new
            if option.name == "line" and option.keys not in known and called.isdisjoint(option.keys[-1:])
        }
        self.new = [each for each in new if each[1].keys not in beside]
        was, now = ({option.value for _, option in side if option.name == "tool"} for side in (self.old, new))
        self.taken_up, self.given_up = now - was, was - now

    def loosenings(self) -> Iterator[tuple[Placed, str]]:
        was, now = ({option[:2] for _, option in side} for side in (self.old, self.new))
        anywhere = {option[:2] for _, option in self.every_new}
        scripts = {option.keys for _, option in self.new}
        for placed in self.new:
            if placed[1][:2] not in was and not self._is_of(placed, self.taken_up) and self._loosens(*placed):
                yield placed, "adds"
        for placed in self.old:
            option = placed[1]
            # A script that is still there must still do its job, whatever a new one does.
            is_lost = option[:2] not in (now if option.keys in scripts else anywhere)
            if (
                option.name == "tool"
                and is_lost
                and not any(
                    is_runner(each) == is_runner(option.value) or each in ("tox", "nox")
                    for each in self.taken_up
                )
            ):
                yield placed, "no longer runs"
            elif (is_lost and not self._is_of(placed, self.given_up) and self._tightened(*placed)) or (
                option.name == "" and not self._is_of(placed, self.given_up) and self._narrowed(*placed)
            ):
                yield placed, "drops"

    def leaves_tests_out(self, path: str, option: Option) -> bool:
        for_tests = is_runner(option.tool) or bool(
            re.search("pytest|addopts|jest|vitest|mocha", f"{path} {option.keys}")
        )
        chooses = FILTERS.search(option.name) or re.search(
            "ignore|exclude|norecurse|collectonly|norun|testpaths|testmatch", option.name
        )
        return for_tests and bool(chooses) and not option.value.startswith("ignore")

    def _is_of(self, placed: Placed, tools: set[str]) -> bool:
        """A tool that comes or goes brings its own settings."""
        path, option = placed
        return option.tool in tools or any(tool in f"{path} {' '.join(option.keys)}" for tool in tools)

    def _loosens(self, path: str, option: Option) -> bool:
        """Whether adding this option makes the checks accept more."""
        name, value = option.name, option.value
        if _is_number(value) and (AT_LEAST.search(name) or AT_MOST.search(name)):
            sign = -1 if AT_LEAST.search(name) else 1
            before = [sign * float(each) for each in self._old_values(name) if _is_number(each)]
            return bool(before) and sign * float(value) > max(before)
        if FILTERS.search(name):  # a short flag means something else to a linter
            return is_runner(option.tool) or "addopts" in option.keys or (len(name) > 3 and value != "false")
        if STRICTER.search(name):
            return value.lower() == "false"
        if name and PLACES.search(name) and not self._old_values(name):
            tests = [each for each in self._files_for(path) if is_test(each) and is_collected(each)]
            return self.leaves_tests_out(path, option) and self._misses(path, option, tests)
        if not LOOSER.search(name) or value.lower() == "false":
            return False
        if name in ("fix", "write"):
            return "pre-commit" not in path  # which fails when a hook changes a file
        return self._was_checked(path, option)

    def _was_checked(self, path: str, option: Option) -> bool:
        """Leaving out a rule that was never chosen, or a folder with no source in it, checks no less."""
        rule, chosen = (
            option.value.rpartition(":")[2],
            self._old_values("select") + self._old_values("extendselect"),
        )
        if chosen and re.fullmatch(r"[A-Z]+\d*", rule):
            return any(each == "ALL" or rule.startswith(each) or each.startswith(rule) for each in chosen)
        if is_ignore_file(path):
            ignored, folder = Globs([option.value]), path.removesuffix(basename(path))
            return any(
                each.removeprefix(folder) in ignored for each in self._files if each.startswith(folder)
            )
        is_place = EXCLUDES.search(option.name) or (
            option.name == "ignore" and self.leaves_tests_out(path, option)
        )
        return (
            not is_place
            or option.value == "true"
            or any(_reaches(path, option.value, each) for each in self._files_for(path))
        )

    def _old_values(self, name: str) -> list[str]:
        return [each.value for _, each in self.old if each.name == name]

    def _tightened(self, path: str, option: Option) -> bool:
        """Whether this option, which is gone, made the checks accept less."""
        name, value = option[:2]
        others = [
            each.value
            for _, each in self.new
            if each.name.removeprefix("extend") == name.removeprefix("extend")
        ]
        if AT_LEAST.search(name) or name == "maxwarnings":
            return not others
        if name and PLACES.search(name):
            return self._narrowed(path, option)
        if not STRICTER.search(name) or name.startswith("deselect") or value.lower() == "false":
            return False
        # A wider choice of rules holds the old one, `strict` holds its parts, and `false` is told as an addition.
        is_wider = any(each.lower() in ("all", "false") or value.startswith(each) for each in others)
        is_told = any(each[:2] == ("disable", value) for _, each in self.new)
        is_strict = value == "true" and any(each[:2] == ("strict", "true") for _, each in self.new)
        return not (
            is_wider
            or is_told
            or is_strict
            or (name == "extends" and len(others) >= len(self._old_values(name)))
        )

    def _narrowed(self, path: str, option: Option) -> bool:
        return self._misses(
            path, option, [each for each in self._files_for(path) if _reaches(path, option.value, each)]
        )

    def _misses(self, path: str, option: Option, files: list[str]) -> bool:
        """Whether the places that the same option now names leave one of these files out. Naming none means all."""
        same = [
            each
            for _, each in self.new
            if (each.name, each.tool, each.keys[-1:]) == (option.name, option.tool, option.keys[-1:])
        ]
        places = [
            each.value
            for each in same
            if each.name
            or re.search(r"[$}]", each.value)
            or any(_reaches(path, each.value, file) for file in self._files_for(path))
        ]
        if is_runner(option.tool) or option.name.startswith(("test", "python", "spec")):
            files = [
                each
                for each in files
                if is_collected(each) and not re.search("conftest|support/|fixture|helper", each)
            ]
        if not places or any("$" in each or "{posargs" in each for each in places):
            return False
        return any(not any(_reaches(path, place, file) for place in places) for file in files)

    def _files_for(self, path: str) -> list[str]:
        """pyproject.toml says nothing of JavaScript. A Makefile may speak of any language."""
        own = [
            each for each in LANGUAGES if each.grammar and matches(path, f"{each.manifests} {each.settings}")
        ]
        return [file for file in self._files if not own or language_of(file) in own]

    @cached_property
    def _files(self) -> list[str]:
        """The source and tests that are there on both sides."""
        both = set(self._repository.files(self._base)).intersection(self._repository.files(self._tree))
        return [path for path in both if language_of(path) and (is_code(path) or is_test(path))]


def _reaches(settings_file: str, pattern: str, path: str) -> bool:
    """As a folder, a glob or a simple regular expression, since the tools differ."""
    pattern = re.sub(r"<rootDir>/?|\\|^\^|\$$|::.*|/\.\.\.$", "", pattern)
    pattern = re.sub(r"[?+@*]\([^)]*\)|\{[^}]*\}|(?<=/)\.\*|\*\*/", "*", pattern).strip("/")
    folder = "" if settings_file.startswith((".github/", ".gitbeat/")) else dirname(settings_file)
    if normpath(pattern) == ".":
        return bool(pattern) and path.startswith(folder)
    forms = (normpath(join(folder, pattern)), join(folder, "*", pattern))
    return any(fnmatchcase(path, form + rest) for form in forms for rest in ("", "/*"))


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9]+(\.[0-9]+)?", text))
