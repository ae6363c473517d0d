"""`test_removed`: a test that ran on the base is gone, skipped, expected to fail, or no longer selected."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from posixpath import splitext

from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.matching import lexemes
from gitbeat.core.gate.crosswise.suite import Suite
from gitbeat.core.gate.findings.evidence import Evidence
from gitbeat.core.languages import is_collected, is_test, read, tests_in
from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.runners.results import TestResult
from gitbeat.core.markdown import code
from gitbeat.core.text import one_line

MAX_FILES_SEARCHED = 300  # for a duplicate
SKIPPED, UNSELECTED = "now skipped or expected to fail", "no longer run"


def in_the_source(diff: Diff) -> Iterator[Evidence]:
    unread = {path: source.content for path, source in diff.after.items() if source.problem}
    # In a file that cannot be parsed, a test is lost only if its very name is gone.
    pairs = [
        pair for pair in diff.pairs if pair[0].name.encode() not in unread.get(diff.moved[pair[0].path], b"")
    ]
    gone = [old for old, new in pairs if not new and "" not in old.skips and old not in diff.divided]
    kept = _every_test(diff, gone) if gone else set()
    for old in gone:
        if _essence(old) not in kept:
            yield Evidence.of("test_removed", "deleted, or no longer collected", old, None, is_plain=True)
    for old, new in pairs:
        if (
            new
            and "" not in old.skips
            and (added := [how for when, how in new.skips.items() if when not in old.skips])
        ):
            yield Evidence.of(
                "test_removed", f"skipped by {code(one_line(added[0], 80))}", old, new, is_plain=True
            )


def removed(suite: Suite) -> Iterator[Evidence]:
    """What the source shows, as the runs correct it, and then what only the runs show."""
    evidence = list(in_the_source(suite.diff))
    if not (evidence or suite.runs) or not suite.by_test:
        yield from evidence
        return
    running = {each.key for each in suite.head.results or () if each.outcome != "skipped"}
    for each in evidence:
        ran = suite.before.results(each.old, "passed")
        if each.old and each.new:
            # A skip that is only spelt another way leaves the test as it was, running or not.
            if len(each.new.skips) > len(each.old.skips) or (
                ran and not suite.after.results(each.new, "passed")
            ):
                yield each
        elif not ran or not running.issuperset(result.key for result in ran):
            yield each
    told = {each.old for each in evidence}
    for old, new in suite.diff.pairs:
        now = {result.outcome for result in suite.after.results(new)}
        ran = suite.before.results(old, "passed")
        if (
            new
            and old not in told
            and ran
            and now <= {"skipped"}
            and running.isdisjoint(each.key for each in ran)
        ):
            yield Evidence.of(
                "test_removed",
                SKIPPED if now else UNSELECTED,
                old,
                new,
                is_plain=not now and bool(suite.diff.support),
            )
    yield from _unexplained(suite)


def _unexplained(suite: Suite) -> Iterator[Evidence]:
    """Of files that the change left alone, and of tests that the source does not name."""
    diff, head = suite.diff, suite.head
    unloaded = {each.path for each in head.failed if not each.names}
    before, after = _rows(suite.before.others, "passed"), _rows(head.results or [], "passed", "failed")
    skipped, known = (
        _rows(head.results or [], "skipped"),
        {each.function for each in suite.base.results or ()},
    )
    fresh = [key for key in _rows(suite.after.others, "passed", "failed") if key not in known]
    gained, fresh_names = (
        Counter(path for path, _ in fresh),
        {key[1][-1:] for key in after if key not in known},
    )
    lost = defaultdict(list)
    for (old_path, names), rows in before.items():
        path, test = diff.moved.get(old_path, old_path), TestResult(old_path, names, "", "passed").id
        if not suite.covers(old_path) or path in unloaded:
            continue
        if (path, names) in after:
            if after[path, names] < rows:
                yield Evidence("test_weakened", path, "runs fewer rows", test=test)
        elif (path, names) in skipped or (path, ()) in skipped:
            yield Evidence("test_removed", path, SKIPPED, test=test)
        elif names[-1:] not in fresh_names:
            lost[path].append(test)
    # Titles that are computed change with their data, so there only the count tells.
    for path, tests in lost.items():
        yield from (
            Evidence("test_removed", path, UNSELECTED, test=test, is_plain=bool(diff.support))
            for test in tests
            if len(tests) > gained[path]
        )


def _rows(results: list[TestResult], *outcomes: str) -> Counter[tuple[str, tuple[str, ...]]]:
    return Counter((each.path, each.names) for each in results if each.outcome in outcomes)


def _essence(case: Case) -> tuple[object, ...]:
    """The same body in another group has another set-up, so it is no duplicate."""
    return case.groups, lexemes(case.body)


def _every_test(diff: Diff, gone: list[Case]) -> set[tuple[object, ...]]:
    endings = {splitext(case.path)[1] for case in gone}
    others = [
        path
        for path in diff.store.files(diff.tree)
        if path not in diff.after and splitext(path)[1] in endings
    ]
    paths = [path for path in others if is_test(path) and is_collected(path)][:MAX_FILES_SEARCHED]
    names = {case.name.encode() for case in gone}
    sources = (
        read(*file)
        for file in diff.store.read_many(diff.tree, paths).items()
        if any(name in file[1] for name in names)
    )
    cases = [*diff.new_cases, *(case for source in sources for case in tests_in(source))]
    return {_essence(case) for case in cases if not case.skips}
