"""Orders the tests near a change into runs, so that those likeliest to fail need not wait for the others."""

import re
from collections.abc import Collection, Iterator

from gitbeat.core.gate.crosswise.nearest import changed_names, is_namesake, nearest_tests
from gitbeat.core.gate.crosswise.rewrite import definitions
from gitbeat.core.gate.crosswise.split import Split
from gitbeat.core.languages import read
from gitbeat.core.languages.runners.results import Names, Selection

FIRST_FILES = 2  # The first two runs have so many files, and each later one twice as many as the last.
MANY_TESTS = 50  # In a file with more, those that name the change run before the rest.


def nearest_batches(change: Split) -> Iterator[Selection | None]:
    """Yield what to run, the nearest first. None is the whole suite."""
    files, names = nearest_tests(change), changed_names(change)
    first = {path: _tests_that_name(change, path, names) for path in files[:FIRST_FILES]}
    if first:
        yield first
    rest, size = [path for path in files if path not in first or first[path]], FIRST_FILES
    while rest:
        yield dict.fromkeys(rest[:size], ())
        rest, size = rest[size:], 2 * size
    # Tests that are data, or that reach the code through a registry, name nothing that a search could find.
    if change.sources and not (change.suites or _is_named_in(change, files, names)):
        yield None


def _is_named_in(change: Split, files: Collection[str], names: Collection[str]) -> bool:
    holders = change.store.grep(change.tree, names)
    return any(path in holders or is_namesake(path, change) for path in files)


def _tests_that_name(change: Split, path: str, names: Collection[str]) -> set[Names]:
    """Return the tests of a large file that use these names or their callers. Nothing stands for the whole file."""
    cases = change.roles.cases_in(read(path, change.store.read(change.tree, path) or b""))
    if len(cases) <= MANY_TESTS or change.is_shared:
        return set()
    wanted = {*names, *_callers(change, names)}
    naming = [case for case in cases if not wanted.isdisjoint(re.findall(r"\w+", case.body))]
    return {(*case.groups, case.name) for case in naming} if len(naming) < len(cases) / 2 else set()


def _callers(change: Split, names: Collection[str]) -> Iterator[str]:
    """Yield the functions of the changed files that use one of these names, through which tests reach a helper."""
    for source in (change.after[path] for path in change.sources if path in change.after):
        for each in definitions(source):
            if each.body and not set(names).isdisjoint(re.findall(r"\w+", source.text(each.body))):
                yield each.names[-1].rpartition(".")[2]
