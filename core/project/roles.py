"""Says what each file is. What a run of the tests showed comes first, and names decide only the rest."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from posixpath import basename, dirname, splitext
from typing import Literal

from gitbeat.core.config import Config
from gitbeat.core.languages import (
    TEST_AFFIX,
    TEST_FOLDERS,
    is_a,
    is_collected,
    is_foreign,
    is_support,
    is_test,
    language_of,
    read,
    rules_for,
)
from gitbeat.core.languages.assertions import is_guard
from gitbeat.core.languages.base import matches
from gitbeat.core.languages.cases import Case, cases, examples
from gitbeat.core.languages.source import Source
from gitbeat.core.paths import Globs, with_folders
from gitbeat.core.workspace.repository import Repository

Role = Literal["tests", "support", "settings", "prose", "code"]

_PROSE_FORMATS = "*.md *.mdx *.rst *.adoc"
_PROSE_NAMES = "README* LICEN* CHANGE* HISTORY* NEWS* AUTHORS* CONTRIB* .git* .changeset/ changelog.d/"
_PROSE_FOLDERS = ("docs/", "doc/", ".github/", ".gitbeat/")
_EXPECTED_OUTPUT = "*.test.* *_test.* *.golden"
_NOT_SHIPPED = re.compile(r"(?:^|/)(?:docs?|examples?|scripts?|bench\w*|tools)/|\.(?:bench|stories)\.")


@dataclass(frozen=True)
class Seen:
    """What runs of the tests showed."""

    collected: Mapping[str, Collection[str]] = field(default_factory=dict)  # the tests' names, by their file
    loaded: Collection[str] | None = None  # None where a runner does not tell


class Roles:
    def __init__(self, repository: Repository, trees: Sequence[str], config: Config, seen: Seen) -> None:
        """A file is read from the first of `trees` that has it."""
        self.seen = seen
        self._repository, self._trees = repository, list(dict.fromkeys(trees))
        self._test_paths, self._code_paths = Globs(config.test_paths), Globs(config.code_paths)
        self.of = cache(self._role)
        self.importers = cache(self._importers)
        self._source = cache(self._read)

    def is_for_tests(self, path: str) -> bool:
        return self.of(path) in ("tests", "support")

    def is_source(self, path: str) -> bool:
        """Return whether it is the project's own code, in a language that has a grammar here."""
        is_own = not (is_foreign(path) or is_a(path, "manifests"))
        return bool(rules_for(path).grammar_for(path)) and is_own and self.of(path) == "code"

    def cases_in(self, source: Source) -> list[Case]:
        """Return the tests in a file. Code holds tests only where a runner collects them."""
        path, language = source.path, rules_for(source.path)
        reported = self.seen.collected.get(path, ())
        if self.is_for_tests(path) or reported or language.inline_tests(source):
            return [*self._cases(source), *(examples(source, language) if reported else ())]
        return []

    def _role(self, path: str) -> Role:
        if path in self._code_paths:
            return "code"
        if is_a(path, "settings"):
            return "settings"
        if path in self._test_paths:
            return "tests" if path in self.seen.collected or self._shows_tests(path) else "support"
        if not language_of(path):
            return self._role_of_data(path)
        if self._holds_tests(path):
            return "tests"
        if self._is_support(path):
            return "support"
        is_unread = self.seen.loaded is not None and path not in self.seen.loaded
        return "prose" if is_unread and path.startswith(_PROSE_FOLDERS) else "code"

    def _role_of_data(self, path: str) -> Role:
        if path in self.seen.collected:
            return "tests"
        if self._test_folder(path) or is_support(path) or matches(path, _EXPECTED_OUTPUT):
            return "support"
        is_plainly_prose = matches(path, _PROSE_NAMES) or path.startswith(_PROSE_FOLDERS)
        has_prose_format = matches(path, _PROSE_FORMATS)
        if self.seen.loaded is None:
            is_prose = is_plainly_prose or (has_prose_format and ("/" not in path or matches(path, "docs/")))
        else:
            is_prose = (is_plainly_prose or has_prose_format) and path not in self.seen.loaded
        return "prose" if is_prose else "code"

    def _holds_tests(self, path: str) -> bool:
        """Return whether the whole file is one of tests, and not code with some tests inside."""
        source, language = self._source(path), rules_for(path)
        if matches(path, "testdata/ fixtures/") and path not in self.seen.collected:
            return False
        if language.inline_tests(source) and not is_test(path):
            return False
        if self._shows_tests(path):
            return not self._is_shipped(path) and (is_test(path) or self._is_run_or_unused(path))
        # Its tests, if it has any, are generated, are bare assertions, or are in an unknown language.
        is_named_so = is_test(basename(path)) and (is_collected(path) or not language.grammar)
        was_collected = self.seen.collected.get(path) and is_test(path) and not examples(source, language)
        return bool(is_named_so or was_collected) and not (is_a(path, "support") or self.importers(path))

    def _shows_tests(self, path: str) -> bool:
        """Return whether it defines tests. A function of the code may be called `test_connection`, and may raise."""
        source = self._source(path)
        if path in self.seen.collected or (is_collected(path) and is_test(basename(path))):
            return bool(self._cases(source))
        return any(not is_guard(source, node) for case in self._cases(source) for node in case.assertions)

    def _is_run_or_unused(self, path: str) -> bool:
        reported = self.seen.collected.get(path, ())
        is_run = any(case.name in reported for case in self._cases(self._source(path)))
        return is_run or not self.importers(path)

    def _is_support(self, path: str) -> bool:
        if is_a(path, "only_for_tests"):
            return True
        is_placed_so = self._test_folder(path) or matches(path, "testdata/") or path.startswith("fixtures/")
        return bool(is_placed_so or is_a(path, "support")) and not self._is_shipped(path)

    def _is_shipped(self, path: str) -> bool:
        """Return whether code imports it, or it is the subject of a test beside it, inside a folder of code."""
        folder = self._test_folder(path)
        # From outside a folder, an import has to name that folder. `import helpers` means some other file.
        word = basename(folder)
        for user in self.importers(path):
            is_code = not (self._test_folder(user) or user in self.seen.collected or _is_named_a_check(user))
            if is_code and not _NOT_SHIPPED.search(user) and word in self._imports(user):
                return True
        return "/" in folder and self._has_its_test_beside_it(path)

    def _has_its_test_beside_it(self, path: str) -> bool:
        stem = _stem(path)
        tests = (each for each in self._files if dirname(each) == dirname(path) and each != path)
        namesakes = (each for each in self._files if _stem(each) == stem and each != path)
        return any(TEST_AFFIX.sub("", _stem(each)) == stem for each in tests) and not any(namesakes)

    def _test_folder(self, path: str) -> str:
        """Return the outermost folder around it that is named for tests and holds some, or nothing."""
        parts = path.split("/")[:-1]
        around = ("/".join(parts[:depth]) for depth in range(1, len(parts) + 1))
        return next((folder for folder in around if folder in self._test_folders), "")

    @cached_property
    def _test_folders(self) -> set[str]:
        named = (path for path in self._files if language_of(path) and _is_named_a_test(path))
        run = (path for path, names in self.seen.collected.items() if self._is_run_as_tests(path, names))
        holding = with_folders(dirname(path) for path in (*named, *run))
        return {"test", "tests"} | {each for each in holding if matches(f"{basename(each)}/", TEST_FOLDERS)}

    def _is_run_as_tests(self, path: str, names: Collection[str]) -> bool:
        """Return whether it makes its folder one of tests, which doctests and files run for their place do not."""
        if not (names and matches(path, TEST_FOLDERS)):
            return False
        return _is_named_a_test(path) or not examples(self._source(path), rules_for(path))

    def _importers(self, path: str) -> list[str]:
        used, language = self._source(path), rules_for(path)
        family = tuple((language.family or language.extensions).split())
        users = (each for each in self._mentioning(language.import_name(used)) if each.endswith(family))
        found = []
        for user in dict.fromkeys(users):
            use = language.use(self._source(user), used, "") if user != path else None
            # Go imports a folder, so only a use of the file's names tells.
            if use and (use.imports or (language.only_for_tests and dirname(user) != dirname(path))):
                found.append(user)
        return found

    def _mentioning(self, word: str) -> Iterator[str]:
        for tree in self._trees if word else ():
            yield from self._repository.grep(tree, [word])

    def _imports(self, path: str) -> str:
        source = self._source(path)
        return " ".join(map(source.text, source.imports))

    def _cases(self, source: Source) -> list[Case]:
        return cases(source, rules_for(source.path), self.seen.collected.get(source.path, ()))

    def _read(self, path: str) -> Source:
        contents = (self._repository.read(tree, path) for tree in self._trees)
        return read(path, next(filter(None, contents), b""))

    @cached_property
    def _files(self) -> set[str]:
        return {path for tree in self._trees for path in self._repository.files(tree)}


def _is_named_a_test(path: str) -> bool:
    """Return whether runners look for tests in a file of this name, in whatever folder it lies."""
    name = basename(path)
    return is_test(name) and (is_collected(name) or not rules_for(path).grammar)


def _is_named_a_check(path: str) -> bool:
    return _is_named_a_test(path) or is_a(path, "support", "settings")


def _stem(path: str) -> str:
    return splitext(basename(path))[0]
