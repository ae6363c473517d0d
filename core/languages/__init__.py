"""All that is known of a language, one file for each. Others ask here, and keep no list of their own."""

import re
from functools import cache
from posixpath import basename, splitext

from gitbeat.core.languages.base import Language, matches
from gitbeat.core.languages.cases import Case, cases
from gitbeat.core.languages.csharp import CSharp
from gitbeat.core.languages.go import Go
from gitbeat.core.languages.java import Java
from gitbeat.core.languages.javascript import JavaScript, TypeScript
from gitbeat.core.languages.php import Php
from gitbeat.core.languages.python import Python
from gitbeat.core.languages.ruby import Ruby
from gitbeat.core.languages.rust import Rust
from gitbeat.core.languages.source import Source

LANGUAGES = (Python(), JavaScript(), TypeScript(), Go(), Rust(), Java(), Ruby(), Php(), CSharp(), Language())

# What projects do alike in every language.
TEST_AFFIX = re.compile(r"^tests?[_-]|[._-](tests?|spec|test-d)$|(?<=[a-z])(Tests?|Spec)$|^tests?$")
TEST_FOLDERS = "test/ tests/ spec/ specs/ __tests__/ e2e/"
_SUPPORT = "testdata/ fixture/ fixtures/"
_FOREIGN = "vendor/ _vendor/ vendored/ third_party/ third-party/ *.svg"

_BY_EXTENSION = {extension: each for each in LANGUAGES for extension in each.extensions.split()}


def language_of(path: str) -> Language | None:
    """None for what is not source."""
    return _BY_EXTENSION.get(splitext(path)[1])


def rules_for(path: str) -> Language:
    """For what is not source, a language that finds nothing in it."""
    return language_of(path) or LANGUAGES[-1]


def read(path: str, content: bytes) -> Source:
    return Source(path, content, rules_for(path))


def tests_in(source: Source) -> list[Case]:
    """Return the tests that a runner with its default settings would collect."""
    language = language_of(source.path)
    found = cases(source, language) if language and is_collected(source.path) else []
    return [case for case in found if not case.hidden]


@cache
def patterns(*kinds: str) -> str:
    """Every language's patterns of these kinds, such as "manifests"."""
    return " ".join(
        dict.fromkeys(word for each in LANGUAGES for kind in kinds for word in getattr(each, kind).split())
    )


def is_a(path: str, *kinds: str) -> bool:
    return matches(path, patterns(*kinds))


def is_collected(path: str) -> bool:
    """Whether a runner with its default settings looks for tests there."""
    language = language_of(path)
    if not language or matches(path, f"{language.passed_over} .*/ testdata/") or is_foreign(path):
        return False
    return matches(path, language.tests)


def is_test(path: str) -> bool:
    """Whether the whole file is there for testing, as a test or as its support."""
    return (
        matches(path, TEST_FOLDERS)
        or bool(TEST_AFFIX.search(splitext(basename(path))[0]))
        or is_support(path)
    )


def is_code(path: str) -> bool:
    """Source in a language with a grammar, that is not there for the checks or the build."""
    return bool(rules_for(path).grammar) and not (
        is_test(path) or is_foreign(path) or is_a(path, "settings", "manifests")
    )


def is_support(path: str) -> bool:
    return matches(path, _SUPPORT) or is_a(path, "support")


def is_foreign(path: str) -> bool:
    """Vendored, built or locked: nobody edits it by hand."""
    return matches(path, _FOREIGN) or is_a(path, "foreign", "locks")
