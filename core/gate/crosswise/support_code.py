"""Tells what serves the tests, though it is code by its place: expected output, a helper, a script of checks.

Such a file stays code for the proof. The old tests are also run with its old version, so that an edit to it shows.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from posixpath import basename, dirname, splitext

from gitbeat.core.gate.crosswise.matching import lexemes
from gitbeat.core.gate.crosswise.places import grouped, stem
from gitbeat.core.gate.crosswise.rewrite import without_tests
from gitbeat.core.languages import TEST_AFFIX, is_a, is_foreign, language_of, read, rules_for
from gitbeat.core.languages.cases import Case, examples
from gitbeat.core.languages.source import Source
from gitbeat.core.project.roles import Roles
from gitbeat.core.workspace.repository import Repository

MANY = 20
_FOR_TESTS = re.compile(
    r"(?i)(?<![a-z])(?:test|fixture|factor[yi]|cases|golden|expect|mock|fake|stub|smoke|e2e)"
)
_ASSIGNS = re.compile(r"(?m)^\s*(?:setattr\()?([\w$]+)(?:[.\[][^=\n(]*=(?!=)|, ['\"])")


def aids_among(store: Repository, tree: str, roles: Roles, paths: Iterable[str]) -> list[str]:
    """Return the files that only tests use. Of many alike in one folder, the first answers for all."""
    found = []
    for alike in grouped(paths, lambda path: (dirname(path), splitext(path)[1])).values():
        for group in [alike] if len(alike) > MANY else [[path] for path in alike]:
            found += group if _is_an_aid(store, tree, roles, group[0]) else []
    return found


def _is_an_aid(store: Repository, tree: str, roles: Roles, path: str) -> bool:
    """Return whether only tests use the file. Source must also be named for them, or a library would count."""
    if roles.of(path) != "code" or is_foreign(path) or is_a(path, "manifests"):
        return False
    if language_of(path):
        users = roles.importers(path) if _is_named_for_tests(path) else None
        # A module that has tests of its own, as a library's `testing.py` does, is part of the product.
        if users is None or any(TEST_AFFIX.sub("", stem(user)) == stem(path) != stem(user) for user in users):
            return False
        return not any(_imports_it_for_code(store, tree, roles, user, path) for user in users)
    naming = _naming(store, tree, path)
    by_code = (each for each in naming if roles.of(each) == "code" and not is_a(each, "manifests"))
    return any(map(roles.is_for_tests, naming)) and not any(by_code)


def aids_inside(
    source: Source, cases: Sequence[Case], has_doctests: Callable[[], bool]
) -> list[tuple[str, ...]]:
    """Return what a file of code holds for its tests, other than the tests that a runner lists."""
    language, own = rules_for(source.path), [case for case in cases if case.source is source]
    parts = [source.text(node) for node in language.inline_tests(source)]
    for case in own:
        parts = [part.replace(source.text(case.node), "") for part in parts]
    parts = [re.sub(r"(?m)^\s*(?:use .*;|#\[.*\]|//.*)$", "", part) for part in parts]
    if not own and (documented := examples(source, language)) and has_doctests():
        parts += [case.body for case in documented]
    return [words for words in map(lexemes, parts) if words]


def sets_shared_state(case: Case) -> bool:
    """Return whether the test assigns to something that it imported, which later tests would find so."""
    imported = {word for node in case.source.import_statements for word in lexemes(case.source.text(node))}
    return not imported.union(("process", "global", "globalThis")).isdisjoint(_ASSIGNS.findall(case.body))


def _is_named_for_tests(path: str) -> bool:
    return bool(_FOR_TESTS.search(f"{basename(dirname(path))}/{basename(path)}"))


def _imports_it_for_code(store: Repository, tree: str, roles: Roles, user: str, path: str) -> bool:
    if roles.is_for_tests(user) or _is_named_for_tests(user):
        return False
    source = read(user, store.read(tree, user) or b"")
    return not (edits := without_tests(source)) or stem(path).encode() in source.edited(edits)


def _naming(store: Repository, tree: str, path: str) -> list[str]:
    """Return the files that name the data or link to it, or that name its folder if that holds only data."""
    name, folder, files = basename(path), dirname(path), store.listing(tree).entries
    found = store.grep(tree, [name])
    links = [each for each, entry in files.items() if entry.startswith("120000")]
    found += [each for each, target in store.read_many(tree, links).items() if target.endswith(name.encode())]
    if folder and not any(dirname(each) == folder and language_of(each) for each in files):
        as_a_path = re.compile(rb"""["'`/]%s["'`/]""" % re.escape(basename(folder).encode()))
        naming = store.read_many(tree, store.grep(tree, [basename(folder)]))
        found += [each for each, content in naming.items() if as_a_path.search(content)]
    return [each for each in found if each != path and not basename(each).startswith(".git")]
