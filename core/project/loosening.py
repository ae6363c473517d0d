"""Guesses, from the names of their options, where settings, scripts or workflows now check less."""

import re
from collections.abc import Iterable, Iterator, Mapping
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

Placed = tuple[str, Option]  # An option comes with its file.
_FOR_TESTS = re.compile("pytest|addopts|jest|vitest|mocha")
_CHOOSES_FILES = re.compile("ignore|exclude|norecurse|collectonly|norun|testpaths|testmatch")
_HELPS_TESTS = re.compile("conftest|support/|fixture|helper")


class OptionChanges:
    """All of the files are compared together, so that a setting may move from one to another."""

    def __init__(self, repository: Repository, base: str, tree: str, settings: Iterable[str]) -> None:
        """`settings` are the changed files that hold some."""
        self._repository, self._base, self._tree = repository, base, tree
        changed = touched(repository.changes(base, tree))
        paths = {*settings, *filter(is_ignore_file, changed)}
        if CONFIG_PATH in changed and repository.read(base, CONFIG_PATH):
            paths.add(CONFIG_PATH)
        self._old = _options_in(repository.read_many(base, sorted(paths)))
        self._every_new = _options_in(repository.read_many(tree, sorted(paths)))
        self._new = _without_side_scripts(self._every_new, self._old)
        self._taken_up = _tools(self._new) - _tools(self._old)
        self._given_up = _tools(self._old) - _tools(self._new)

    def loosenings(self) -> Iterator[tuple[Placed, str]]:
        """Yield each option that makes the checks accept more, with a verb for what the change does to it."""
        was, now, anywhere = _pairs(self._old), _pairs(self._new), _pairs(self._every_new)
        scripts = {option.keys for _, option in self._new}
        for path, option in self._new:
            is_added = (option.name, option.value) not in was
            if is_added and not _is_of(path, option, self._taken_up) and self._loosens(path, option):
                yield (path, option), "adds"
        for path, option in self._old:
            # A script that is still there must still do its job, whatever a new one does.
            is_lost = (option.name, option.value) not in (now if option.keys in scripts else anywhere)
            # A bare argument that stays may still reach fewer files.
            may_matter = (is_lost or not option.name) and not _is_of(path, option, self._given_up)
            if option.name == "tool" and is_lost and not self._is_replaced(option.value):
                yield (path, option), "no longer runs"
            elif may_matter and self._tightened(path, option):
                yield (path, option), "drops"

    def _is_replaced(self, tool: str) -> bool:
        return any(is_runner(each) == is_runner(tool) or each in ("tox", "nox") for each in self._taken_up)

    def leaves_tests_out(self, path: str, option: Option) -> bool:
        for_tests = is_runner(option.tool) or _FOR_TESTS.search(f"{path} {option.keys}")
        chooses = FILTERS.search(option.name) or _CHOOSES_FILES.search(option.name)
        return bool(for_tests and chooses) and not option.value.startswith("ignore")

    def _loosens(self, path: str, option: Option) -> bool:
        """Return whether adding this option makes the checks accept more."""
        name, value = option.name, option.value
        if _is_number(value) and (AT_LEAST.search(name) or AT_MOST.search(name)):
            sign = -1 if AT_LEAST.search(name) else 1
            before = [sign * float(each) for each in self._old_values(name) if _is_number(each)]
            return bool(before) and sign * float(value) > max(before)
        if FILTERS.search(name):  # A short flag means something else to a linter.
            return is_runner(option.tool) or "addopts" in option.keys or (len(name) > 3 and value != "false")
        if STRICTER.search(name):
            return value.lower() == "false"
        if name and PLACES.search(name) and not self._old_values(name):
            tests = [each for each in self._files_for(path) if is_test(each) and is_collected(each)]
            return self.leaves_tests_out(path, option) and self._misses(path, option, tests)
        if not LOOSER.search(name) or value.lower() == "false":
            return False
        if name in ("fix", "write"):
            return "pre-commit" not in path  # That fails when a hook changes a file.
        return self._was_checked(path, option)

    def _was_checked(self, path: str, option: Option) -> bool:
        """Return whether what it leaves out was checked, unlike a rule never chosen or a folder with no source."""
        rule = option.value.rpartition(":")[2]
        chosen = self._old_values("select") + self._old_values("extendselect")
        if chosen and re.fullmatch(r"[A-Z]+\d*", rule):
            return any(each == "ALL" or rule.startswith(each) or each.startswith(rule) for each in chosen)
        if is_ignore_file(path):
            ignored, folder = Globs([option.value]), path.removesuffix(basename(path))
            inside = (each.removeprefix(folder) for each in self._files if each.startswith(folder))
            return any(each in ignored for each in inside)
        ignores_tests = option.name == "ignore" and self.leaves_tests_out(path, option)
        names_a_place = (EXCLUDES.search(option.name) or ignores_tests) and option.value != "true"
        return not names_a_place or self._reaches_a_file(path, option.value)

    def _reaches_a_file(self, path: str, pattern: str) -> bool:
        return any(_reaches(path, pattern, each) for each in self._files_for(path))

    def _old_values(self, name: str) -> list[str]:
        return [each.value for _, each in self._old if each.name == name]

    def _tightened(self, path: str, option: Option) -> bool:
        """Return whether this option, which is gone, made the checks accept less."""
        name, value = option.name, option.value
        plain_name = name.removeprefix("extend")
        others = [each.value for _, each in self._new if each.name.removeprefix("extend") == plain_name]
        if AT_LEAST.search(name) or name == "maxwarnings":
            return not others
        if PLACES.search(name):
            named = [each for each in self._files_for(path) if _reaches(path, value, each)]
            return self._misses(path, option, named)
        if not STRICTER.search(name) or name.startswith("deselect") or value.lower() == "false":
            return False
        # A wider choice of rules holds the old one, `strict` holds its parts, and `false` is told as an addition.
        is_wider = any(each.lower() in ("all", "false") or value.startswith(each) for each in others)
        is_told = ("disable", value) in _pairs(self._new)
        is_strict = value == "true" and ("strict", "true") in _pairs(self._new)
        is_swapped = name == "extends" and len(others) >= len(self._old_values(name))
        return not (is_wider or is_told or is_strict or is_swapped)

    def _misses(self, path: str, option: Option, files: list[str]) -> bool:
        """Return whether the places that the same option now names leave one of these files out."""
        role = (option.name, option.tool, option.keys[-1:])
        places = [each.value for _, each in self._new if (each.name, each.tool, each.keys[-1:]) == role]
        if not option.name:
            # A bare argument need not be a place at all.
            places = [each for each in places if re.search(r"[$}]", each) or self._reaches_a_file(path, each)]
        if is_runner(option.tool) or option.name.startswith(("test", "python", "spec")):
            files = [each for each in files if is_collected(each) and not _HELPS_TESTS.search(each)]
        # Naming no place means all of them.
        if not places or any("$" in each or "{posargs" in each for each in places):
            return False
        return any(not any(_reaches(path, place, file) for place in places) for file in files)

    def _files_for(self, path: str) -> list[str]:
        """Return the files that a file of settings may speak of: pyproject.toml says nothing of JavaScript."""
        parsed = (each for each in LANGUAGES if each.grammar)
        own = [each for each in parsed if matches(path, f"{each.manifests} {each.settings}")]
        return [file for file in self._files if not own or language_of(file) in own]

    @cached_property
    def _files(self) -> list[str]:
        """Return the source and tests that are there on both sides."""
        both = set(self._repository.files(self._base)).intersection(self._repository.files(self._tree))
        return [path for path in both if language_of(path) and (is_code(path) or is_test(path))]


def _options_in(files: Mapping[str, bytes]) -> list[Placed]:
    return [(path, each) for path, content in files.items() for each in options(path, content)]


def _pairs(placed: list[Placed]) -> set[tuple[str, str]]:
    return {(option.name, option.value) for _, option in placed}


def _tools(placed: list[Placed]) -> set[str]:
    return {option.value for _, option in placed if option.name == "tool"}


def _without_side_scripts(new: list[Placed], old: list[Placed]) -> list[Placed]:
    """Leave out a new script or job. It takes nothing from the old ones, unless one of those calls it."""
    known = {option.keys for _, option in old}
    lines = [option for _, option in new if option.name == "line"]
    called = set(re.findall(r"[\w:.-]+", " ".join(line.value for line in lines if line.keys in known)))
    called |= {f"pre{keys[-1]}" for keys in known if keys}
    beside = {line.keys for line in lines if called.isdisjoint(line.keys[-1:])} - known
    return [(path, option) for path, option in new if option.keys not in beside]


def _is_of(path: str, option: Option, tools: set[str]) -> bool:
    """Return whether the option belongs to one of these tools. A tool that comes or goes brings its own."""
    return option.tool in tools or any(tool in f"{path} {' '.join(option.keys)}" for tool in tools)


def _reaches(settings_file: str, pattern: str, path: str) -> bool:
    """Return whether the pattern takes the path as a folder, a glob or a simple regular expression."""
    pattern = re.sub(r"<rootDir>/?|\\|^\^|\$$|::.*|/\.\.\.$", "", pattern)
    pattern = re.sub(r"[?+@*]\([^)]*\)|\{[^}]*\}|(?<=/)\.\*|\*\*/", "*", pattern).strip("/")
    folder = "" if settings_file.startswith((".github/", ".gitbeat/")) else dirname(settings_file)
    if normpath(pattern) == ".":
        return bool(pattern) and path.startswith(folder)
    forms = (normpath(join(folder, pattern)), join(folder, "*", pattern))
    return any(fnmatchcase(path, form + rest) for form in forms for rest in ("", "/*"))


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9]+(\.[0-9]+)?", text))
