"""Finds a test of one run in another. An id is not an identity: it can repeat, and can differ from run to run."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from posixpath import basename, splitext
from typing import TypeVar

from gitbeat.core.languages.runners.results import Names, Selection, TestResult

Item = TypeVar("Item")
Key = TypeVar("Key")


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> defaultdict[Key, list[Item]]:
    groups = defaultdict[Key, list[Item]](list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def stem(path: str) -> str:
    return splitext(basename(path))[0]


def counterparts(results: Sequence[TestResult], others: Iterable[TestResult]) -> dict[int, TestResult]:
    """Return the counterpart that each result has in another run, by the result's `id()`.

    Equal ids come first. What is left is matched by its place in its table, and then in its file.
    """
    found: dict[int, TestResult] = {}
    left = list(others)
    for name in ("key", "function", "path"):
        key = attrgetter(name)
        waiting = grouped(left, key)
        for value, group in grouped((each for each in results if id(each) not in found), key).items():
            if name == "key" or len(group) == len(waiting[value]):
                found.update(zip(map(id, group), waiting[value], strict=False))
                del waiting[value][: len(group)]
        # The result of a whole file stands for no test in it.
        left = [each for group in waiting.values() for each in group if each.names]
    return found


def selecting(results: Iterable[TestResult]) -> Selection | None:
    """Return what runs these tests, or None, for the whole suite, if any of them has no file."""
    found: dict[str, set[Names]] = defaultdict(set)
    for result in results:
        found[result.path].add(result.names)
    return None if "" in found else {path: () if () in names else names for path, names in found.items()}
