"""Joins a run's results to the tests in the source. An id is not an identity: rows shift, and titles are computed."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.runners.results import Names, Selection, TestResult

# A placeholder, or an escape that the run shows as some other character.
_COMPUTED = re.compile(r"[$#]\{.*?\}+|%[a-z#]|\$[\w.]+|\\(?:u\{?\w{4,5}\}?|x\w\w|.)")


class Index:
    def __init__(self, cases: Iterable[Case], results: Iterable[TestResult] | None) -> None:
        self._cases: dict[str, list[Case]] = defaultdict(list)
        for case in cases:
            self._cases[case.path].append(case)
            self._cases[""].append(case)  # for a report that names no file
        self._found: dict[tuple[str, Names], Case | None] = {}
        self._results: dict[str, list[TestResult]] = defaultdict(list)
        # Those of files that the change left alone, and those that no test in the source explains.
        self.others: list[TestResult] = []
        for result in results or ():
            found = self.case(result)
            (self._results[found.id] if found else self.others).append(result)

    def results(self, case: Case | None, outcome: str | None = None) -> list[TestResult]:
        found = self._results.get(case.id, []) if case else []
        return [result for result in found if outcome in (None, result.outcome)]

    def case(self, result: TestResult) -> Case | None:
        if result.path not in self._cases:
            return None
        if (key := (result.path, result.names)) not in self._found:
            self._found[key] = self._find(*key)
        return self._found[key]

    def _find(self, path: str, names: Names) -> Case | None:
        """A subtest that the source does not name is a row of the test around it."""
        for end in range(len(names), 0, -1):
            fitting = [case for case in self._cases[path] if _pattern(case.name).fullmatch(names[end - 1])]
            scored = {case: _groups_fit(case.groups, names[: end - 1]) for case in fitting}
            # An inherited test runs under another class's name, so a plain name is enough by itself.
            if fitting := [case for case in fitting if scored[case] or not _COMPUTED.search(case.name)]:
                return max(
                    fitting,
                    key=lambda case: (scored[case], len(_COMPUTED.sub("", case.name)), len(case.groups)),
                )
        return None


def selecting(results: Iterable[TestResult]) -> Selection | None:
    """None, for the whole suite, if any of them has no file."""
    found: dict[str, set[Names]] = defaultdict(set)
    for result in results:
        found[result.path].add(result.names)
    return None if "" in found else {path: () if () in names else names for path, names in found.items()}


def _groups_fit(groups: Names, names: Names) -> bool:
    rest = iter(names)
    return all(any(map(_pattern(group).fullmatch, rest)) for group in groups)


@cache
def _pattern(name: str) -> re.Pattern[str]:
    # Go writes a subtest's spaces as underscores. Atomic groups keep a title with many holes from being slow.
    first, *rest = (re.escape(part).replace(r"\ ", "[ _]") for part in _COMPUTED.split(name))
    return re.compile(
        first + "".join(f"(?>.*?{part})" for part in rest[:-1]) + "".join(f".*{part}" for part in rest[-1:]),
        re.S,
    )
