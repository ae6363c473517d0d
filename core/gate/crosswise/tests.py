"""Each test before and after a change: its source where that is known, and its results where it ran."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.index import by_case
from gitbeat.core.gate.crosswise.places import counterparts, grouped
from gitbeat.core.gate.crosswise.rows import rows_of
from gitbeat.core.gate.runs import Run
from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.runners.results import TestResult


@dataclass(frozen=True, eq=False, slots=True)
class Test:
    """The source is known only of a test in a changed file. A table has a result for each row."""

    path: str  # after the change, or else before it
    old: Case | None = None
    new: Case | None = None
    before: Sequence[TestResult] = ()
    after: Sequence[TestResult] = ()
    change: str = ""  # "added", "edited", "removed" or nothing

    @property
    def id(self) -> str:
        """Return its id on the base, if it is there, since a plan declares it by that."""
        return _id(self.old, self.before) or self.new_id

    @property
    def new_id(self) -> str:
        return _id(self.new, self.after)

    @property
    def name(self) -> str:
        return self.id.rpartition("::")[2]

    @property
    def passed_before(self) -> list[TestResult]:
        return [each for each in self.before if each.outcome == "passed"]

    @property
    def was_red(self) -> bool:
        return any(each.is_red for each in self.before)

    @property
    def passes_now(self) -> list[TestResult]:
        return [each for each in self.after if each.outcome == "passed"]


def tests_of(diff: Diff, base: Run, head: Run) -> list[Test]:
    before, after = (
        by_case(cases, run.results or (), _inheritance(diff, tree, cases))
        for cases, run, tree in ((diff.old_cases, base, diff.base), (diff.new_cases, head, diff.tree))
    )
    tests = []
    for old, new in [*diff.pairs, *((None, new) for new in diff.added)]:
        case = new or old
        assert case
        was, now = before.get(old, []) if old else [], after.get(new, []) if new else []
        # A helper may have a test's name, and documentation may hold examples that nothing runs.
        is_a_test = any(
            each and not (each.is_example or (each.hidden and not each.assertions)) for each in (old, new)
        )
        if was or now or is_a_test:
            tests.append(Test(case.path, old, new, was, now, _change(diff, old, new, len(was), len(now))))
    return [*tests, *_without_source(diff, before.get(None, []), after.get(None, []), base.is_whole)]


def _id(case: Case | None, results: Sequence[TestResult]) -> str:
    if case and not (case.is_example and results):
        return case.id
    return results[0]._replace(row="").id if results else ""


def _change(diff: Diff, old: Case | None, new: Case | None, rows_before: int, rows_now: int) -> str:
    if not (old and new):
        return "removed" if old else "added"
    has_moved = old.groups != new.groups or diff.moved[old.path] != new.path
    is_marked = old.skips != new.skips or old.hidden != new.hidden
    has_other_rows = new.path in diff.reframed and (
        rows_of(diff, old) != rows_of(diff, new) or 0 < rows_before != rows_now > 0
    )
    return "edited" if old.form != new.form or has_moved or is_marked or has_other_rows else ""


def _inheritance(diff: Diff, tree: str, cases: list[Case]) -> Callable[[TestResult], Case | None]:
    """Return what finds a result's test in a shared file, where the file that ran it does not name it."""
    shared = {case.name: case for case in cases if case.path in diff.support}
    content = cache(lambda path: diff.store.read(tree, path) or b"")

    def find(result: TestResult) -> Case | None:
        case = shared.get(result.names[-1]) if result.names else None
        return case if case and case.name.encode() not in content(result.path) else None

    return find


def _without_source(
    diff: Diff, before: list[TestResult], after: list[TestResult], base_is_known: bool
) -> Iterator[Test]:
    """Yield the tests that are in unchanged files, or are generated, or are in no known language."""
    old, new = (grouped(side, lambda each: each.function) for side in (before, after))
    firsts = [TestResult(diff.moved.get(path, path), names, "", "passed") for path, names in old]
    found = counterparts(firsts, (TestResult(*function, "", "passed") for function in new))
    matched = {each.function for each in found.values()}
    # A generated test keeps its own name when its group gets another.
    regrouped = grouped((each for each in new if each not in matched), lambda each: (each[0], each[1][-1:]))
    for first, rows in zip(firsts, old.values(), strict=True):
        namesakes = regrouped[first.path, first.names[-1:]] if first.path in diff.suites else []
        if id(first) in found:
            now = new.pop(found[id(first)].function)
        else:
            now = new.pop(namesakes.pop(0)) if namesakes else []
        change = ""
        if first.path in diff.suites and not now and first.names:
            change = "removed"
        elif first.path in diff.reframed and first.path not in diff.files_with_cases:
            change = "edited"
        yield Test(first.path, before=rows, after=now, change=change)
    for (path, names), rows in new.items():
        is_added = path in diff.suites and base_is_known and (names or path not in diff.before)
        yield Test(path, after=rows, change="added" if is_added else "")
