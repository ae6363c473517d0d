"""Joins a run's results to the tests in the source."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from gitbeat.core.gate.crosswise.places import grouped
from gitbeat.core.languages import rules_for
from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.runners.results import Names, TestResult

# A placeholder, or an escape that the run shows as some other character.
_COMPUTED = re.compile(r"[$#]\{.*?\}+|%[a-z#]|\$[\w.]+|\\(?:u\{?\w{4,5}\}?|x\w\w|.)")


def by_case(
    cases: list[Case], results: Iterable[TestResult], inherited: Callable[[TestResult], Case | None]
) -> dict[Case | None, list[TestResult]]:
    """Return each test's results. Under None are those that none of these tests explains."""
    in_file = grouped(cases, lambda case: case.path)
    in_file[""] = cases  # for a report that names no file
    found: dict[Case | None, list[TestResult]] = defaultdict(list)
    for (path, names), rows in grouped(results, lambda each: each.function).items():
        fitting = _fitting(in_file.get(path, []), names)
        if len(fitting) == len(rows):  # Tests with one title run in the order in which they stand.
            for case, row in zip(fitting, rows, strict=True):
                found[case].append(row)
        else:
            found[fitting[0] if fitting else inherited(rows[0])] += rows
    return found


def _fitting(cases: list[Case], names: Names) -> list[Case]:
    """Return the tests that fit these names best. A subtest that the source does not name is a row of its parent."""
    for end in range(len(names) if cases else 0, 0, -1):
        scores = {}
        for case in (case for case in cases if _is_called(case, names[end - 1])):
            in_its_groups = _groups_fit(case.groups, names[: end - 1])
            # An inherited test runs under another class's name, so a plain name is enough by itself.
            if in_its_groups or not _COMPUTED.search(case.name):
                written = len(_COMPUTED.sub("", case.name))
                scores[case] = (in_its_groups, not case.hidden, written, len(case.groups))
        if scores:
            best = max(scores.values())
            return [case for case in scores if scores[case] == best]
    return []


def _is_called(case: Case, name: str) -> bool:
    if not case.is_example:
        return bool(_pattern(case.name).fullmatch(name))
    # A runner calls an example by its definition's whole path, and a module's by the module.
    dotted = "." + name.removesuffix(" (doctest)").replace("::", ".")
    return dotted.endswith(f".{case.name or rules_for(case.path).import_name(case.source)}")


def _groups_fit(groups: Names, names: Names) -> bool:
    rest = iter(names)
    return all(any(map(_pattern(group).fullmatch, rest)) for group in groups)


@cache
def _pattern(name: str) -> re.Pattern[str]:
    # Go writes a subtest's spaces as underscores. Atomic groups keep a title with many holes from being slow.
    first, *rest = (re.escape(part).replace(r"\ ", "[ _]") for part in _COMPUTED.split(name))
    middle = "".join(f"(?>.*?{part})" for part in rest[:-1])
    return re.compile(first + middle + "".join(f".*{part}" for part in rest[-1:]), re.S)
