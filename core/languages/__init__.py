"""All that is known of a language, in one folder for each. Others ask here, and keep no list of their own.

A language's package holds its syntax. Its `toolchain` module holds its commands, and only `init` imports that.
"""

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

# Projects use these alike in every language.
TEST_AFFIX = re.compile(r"^tests?[_-]|[._-](tests?|spec|test-d)$|(?<=[a-z])(Tests?|Spec)$|^tests?$")
TEST_FOLDERS = "test/ tests/ spec/ specs/ __tests__/ e2e/"
_SUPPORT = "testdata/ fixture/ fixtures/"
_FOREIGN = "vendor/ _vendor/ vendored/ third_party/ third-party/ *.svg"

_BY_EXTENSION = {extension: each for each in LANGUAGES for extension in each.extensions.split()}


def language_of(path: str) -> Language | None:
    """Return None for what is not source."""
    return _BY_EXTENSION.get(splitext(path)[1])


def rules_for(path: str) -> Language:
    """Return the file's language or, for what is not source, one that finds nothing in it."""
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
    """Return every language's patterns of these kinds, such as "manifests"."""
    listed = " ".join(getattr(each, kind) for each in LANGUAGES for kind in kinds)
    return " ".join(dict.fromkeys(listed.split()))


def is_a(path: str, *kinds: str) -> bool:
    return matches(path, patterns(*kinds))


def is_collected(path: str) -> bool:
    """Return whether a runner with its default settings looks for tests there."""
    language = language_of(path)
    if not language or matches(path, f"{language.passed_over} .*/ testdata/") or is_foreign(path):
        return False
    return matches(path, language.tests)


def is_test(path: str) -> bool:
    """Return whether the whole file is there for testing, as a test or as its support."""
    is_named_so = bool(TEST_AFFIX.search(splitext(basename(path))[0]))
    return is_named_so or matches(path, TEST_FOLDERS) or is_support(path)


def is_code(path: str) -> bool:
    """Return whether it is source in a language with a grammar, and not there for the checks or the build."""
    is_aside = is_test(path) or is_foreign(path) or is_a(path, "settings", "manifests")
    return bool(rules_for(path).grammar) and not is_aside


def is_support(path: str) -> bool:
    return matches(path, _SUPPORT) or is_a(path, "support")


def is_foreign(path: str) -> bool:
    """Return whether it is vendored, built or locked, so that nobody edits it by hand."""
    return matches(path, _FOREIGN) or is_a(path, "foreign", "locks")
