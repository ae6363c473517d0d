"""Lists what a change does to each test, and what the gate could not see, whether or not there is a finding."""

from collections.abc import Iterator, Mapping
from typing import get_args

from gitbeat.core.gate.crosswise.comparison import Comparison
from gitbeat.core.gate.crosswise.places import grouped
from gitbeat.core.gate.crosswise.tests import Test
from gitbeat.core.gate.findings.proves_nothing import is_not_collected
from gitbeat.core.languages import language_of
from gitbeat.core.markdown import code
from gitbeat.core.text import count, listed
from gitbeat.core.verdict import ChangedTest, Result


def changed_tests(comparison: Comparison, shown: Mapping[Test, str]) -> list[ChangedTest]:
    """List the changed tests. `shown` is what the experiments showed of each."""
    listing = []
    for test in comparison.tests:
        if test.change:
            case = test.new or test.old
            result = _result(comparison, test, shown.get(test))
            entry = {"id": test.new_id or test.id, "path": test.path, "line": case.start if case else None}
            listing.append(ChangedTest.model_validate(entry | {"change": test.change, "result": result}))
        # That another test took over its work is only a judgement of likeness, so the reader sees it go.
        is_renamed = test.old and test.new and test.old.name != test.new.name and "${" not in test.old.name
        if test.old and test.new and is_renamed and test.old.form != test.new.form:
            listing.append(ChangedTest(id=test.id, path=test.old.path, line=test.old.start, change="removed"))
    return sorted(dict.fromkeys(listing), key=lambda each: (each.path, each.line or 0))


def changed_support(comparison: Comparison) -> list[str]:
    """Return the files in which something changed that tests use: a helper, a fixture, a table, data or a setting."""
    diff = comparison.diff
    helpers = (path for path in diff.support if diff.roles.of(path) != "tests")
    added = (path for path in diff.test_files if path not in diff.before and diff.roles.of(path) == "support")
    return sorted({*helpers, *added, *(diff.reframed & diff.files_with_cases), *diff.run_settings})


def blind_spots(comparison: Comparison) -> Iterator[str]:
    head, diff = comparison.head, comparison.diff
    for why, paths in grouped(comparison.unread, comparison.unread.__getitem__).items():
        yield f"The source of {listed(map(code, paths))}, which {why}."
    reached = {test.path for test in comparison.tests if diff.leans_on_support(test.path)}
    if far := reached - comparison.near - diff.suites:
        files = count(len(far), "file")
        yield f"Whether the changed support keeps a test from failing, in {files} far from the change."
    if not comparison.gate.config.commands.test:
        yield "The tests, since `commands.test` is not set."
    elif head.unreadable:
        yield f"Each test's result. {head.unreadable}"
    elif comparison.by_exit_code and (diff.code or diff.test_files):
        yield "Each test's result, since the runner shows only its exit code. Names told the tests from the code."
    elif head.is_whole and head.loaded is None:
        prose = [path for path in diff.paths if diff.roles.of(path) == "prose" and not language_of(path)]
        if prose:
            names = listed(map(code, prose))
            yield f"Whether a test reads {names}. The runner does not tell, so it was taken for prose by its name."


def _result(comparison: Comparison, test: Test, shown: str | None) -> Result | None:
    if test.change == "removed":
        return None
    if is_not_collected(comparison, test):
        return "not_collected"
    results = test.after or comparison.head.of_whole_file(test.path)
    if any(each.is_red for each in results) and shown != "proves":
        return "fails"
    if results and all(each.outcome == "skipped" for each in results):
        return "skipped"
    return next((result for result in get_args(Result) if result == shown), None)
