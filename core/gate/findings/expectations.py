"""`expectation_changed`: the old checks fail on the new code, however the change edited them."""

from collections.abc import Collection, Iterator

from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.index import selecting
from gitbeat.core.gate.crosswise.matching import is_another_test
from gitbeat.core.gate.crosswise.suite import Suite
from gitbeat.core.gate.findings.evidence import Evidence
from gitbeat.core.gate.findings.weakened import assertion_counts, assertions_of
from gitbeat.core.gate.output.reading import Run
from gitbeat.core.languages import read, rules_for, tests_in
from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.runners.results import Selection, TestResult
from gitbeat.core.markdown import code
from gitbeat.core.text import listed

FAILS = "its old form fails on the new code"


def expectations(suite: Suite) -> Iterator[Evidence]:
    diff = suite.diff
    changed = sorted(
        {old.path for old, new in diff.pairs if new}
        | {path for path in diff.suites if diff.moved.get(path) in diff.after and path in diff.before}
    )
    if not (suite.runs and diff.code and (changed or diff.is_shared)):
        return
    if suite.by_test:
        yield from _by_test(suite, None if diff.is_shared else dict.fromkeys(changed, ()))
    elif suite.head.ok and suite.base.ok:
        yield from _by_exit_code(suite)


def _by_test(suite: Suite, selection: Selection | None) -> Iterator[Evidence]:
    diff = suite.diff
    tree = _old_checks(diff)
    run = suite.crossed(tree, selection)
    if unloaded := {each.path for each in run.failed if each.outcome == "unloaded"} & diff.suites:
        # What they import may have moved, or have gone with the tests that used it.
        tree = _old_checks(diff, mended=unloaded)
        run = suite.crossed(tree, selection)
    if broken := _broken(suite, run, suite.base.passed):
        broken = _broken(suite, suite.crossed(tree, selecting(broken), 2), broken)
    if broken:  # they must pass on the old code in the same company
        alone = {each.key for each in suite.crossed(diff.base, selecting(broken), 2).passed}
        broken = [each for each in broken if each.key in alone]
    successor, unloaded = dict(diff.pairs), {each.path for each in run.failed if each.outcome == "unloaded"}
    running = {each.function for each in suite.head.passed}
    for result in broken:
        old = suite.before.case(result)
        new = successor.get(old) if old else None
        is_edited = result.path in diff.suites
        if old and new and suite.after.results(new, "passed"):
            if result.path not in unloaded or old.body != new.body:
                yield from _loosened(suite, Evidence.of("expectation_changed", FAILS, old, new))
        elif old in diff.divided and old and result.path not in unloaded:
            yield Evidence.of("expectation_changed", FAILS, old, None)
        elif not old and is_edited and diff.moved[result.path] in diff.after and result.path not in unloaded:
            yield Evidence(
                "expectation_changed", diff.moved[result.path], FAILS, test=result._replace(row="").id
            )
        elif not is_edited and result.function in running:
            yield _by_what_is_shared(diff, result._replace(row="").id)
    yield from _replaced(suite, run)


def _replaced(suite: Suite, old_checks: Run) -> Iterator[Evidence]:
    """A test that still holds is gone, and a like one of the new behaviour passes for its new form."""
    holding = {each.key for each in old_checks.passed}
    for old, new in renamed_and_rewritten(suite.diff):
        was, now = suite.before.results(old, "passed"), suite.after.results(new, "passed")
        if was and now and holding.issuperset(each.key for each in was):
            failing = {each.key for each in suite.crossed(suite.diff.old_code, suite.touched).failed}
            if failing.issuperset(each.key for each in now):
                yield Evidence.of(
                    "test_removed", "it still holds, and gave way to a test of something else", old, new
                )


def renamed_and_rewritten(diff: Diff) -> Iterator[tuple[Case, Case]]:
    """With an assertion that the tests now make less often."""
    before, after = assertion_counts(diff)
    for old, new in diff.pairs:
        lost = (after[key] < before[key] for key in assertions_of(diff, old))
        if new and old.name != new.name and is_another_test(old, new) and any(lost):
            yield old, new


def _broken(suite: Suite, run: Run, tests: list[TestResult]) -> list[TestResult]:
    failed = {each.key for each in run.failed} | ({run.running.key} if run.running else set())
    return [each for each in tests if each.key in failed or (each.path, (), "") in failed]


def _loosened(suite: Suite, evidence: Evidence) -> Iterator[Evidence]:
    """A new form that passes on the old code too no longer tells the two apart."""
    yield evidence
    assert evidence.old and evidence.new
    now = suite.after.results(evidence.new, "passed")
    passing = {each.key for each in suite.crossed(suite.diff.old_code, suite.touched).passed}
    if passing.issuperset(each.key for each in now):
        yield Evidence.of(
            "test_weakened", "its new form accepts the old behaviour and the new", evidence.old, evidence.new
        )


def _by_what_is_shared(diff: Diff, test: str | None) -> Evidence:
    if diff.support:
        return Evidence(
            "expectation_changed",
            diff.support[0],
            f"fails on the new code with the old {listed(map(code, diff.support), 3)}",
            test=test,
        )
    return Evidence(
        "checks_changed", diff.run_settings[0], "fails on the new code with the old settings", test=test
    )


def _by_exit_code(suite: Suite) -> Iterator[Evidence]:
    diff = suite.diff
    tree = _old_checks(diff, mended=diff.suites)
    runs = (suite.crossed(tree, None, attempt) for attempt in (1, 2))
    if any(run.ok or run.cannot_start for run in runs):
        return
    cause = "the old tests fail on the new code, and these were edited; only exit codes were seen"
    edited = [
        Evidence.of("expectation_changed", cause, old, new)
        for old, new in diff.pairs
        if new and old.body != new.body
    ]
    files = [
        path
        for path in (*diff.reframed, *diff.unread, *diff.support)
        if path in diff.before and path in diff.test_files
    ]
    if edited or files:
        yield from edited or [
            Evidence("expectation_changed", files[0], f"{FAILS}; only exit codes were seen")
        ]
    elif diff.is_shared:
        yield _by_what_is_shared(diff, None)


def _old_checks(diff: Diff, mended: Collection[str] = ()) -> str:
    """They follow the code's renames. A `mended` file also takes the new imports, and loses its deleted tests."""
    files: dict[str, bytes | None] = {}
    deleted = {old.id for old, new in diff.pairs if not new}
    paths = [path for path in diff.before if path in diff.test_files or path in diff.suites]
    for path, content in diff.store.read_many(
        diff.old_checks, paths if diff.followed or mended else []
    ).items():
        source, new = read(path, content), diff.after.get(diff.moved[path])
        if path in mended and not new:
            files[path] = None
        elif source.root:
            edits = []
            if path in mended and new:
                edits = [
                    (source.span(case.node), rules_for(path).nothing)
                    for case in tests_in(source)
                    if case.id in deleted
                ]
                imports = "\n".join(map(new.text, new.import_statements))
                edits += [
                    (source.span(node), "" if at else imports)
                    for at, node in enumerate(source.import_statements)
                ]
            files[path] = _renamed(
                diff,
                source.edited(edits),
                new.words if new else set(),
                {case.name for case in tests_in(source)},
            )
    return diff.store.with_files(diff.old_checks, files)


def _renamed(diff: Diff, content: bytes, still_there: set[str], titles: set[str]) -> bytes:
    """A title keeps its words, since results are compared by title."""
    lines = content.decode("latin-1").split("\n")
    return "\n".join(
        line
        if any(f"{title}{end}" in line for title in titles if " " in title for end in "'\"`")
        else diff.renamed(line, still_there)
        for line in lines
    ).encode("latin-1", "replace")
