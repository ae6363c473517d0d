"""`test_removed`: a test of the base is gone, hidden, skipped, expected to fail, or no longer selected."""

from collections.abc import Iterator

from gitbeat.core.gate.crosswise.comparison import Comparison
from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.matching import lexemes
from gitbeat.core.gate.crosswise.tests import Test
from gitbeat.core.gate.findings.evidence import Evidence, about
from gitbeat.core.languages import is_collected, read
from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.runners.results import Selection
from gitbeat.core.markdown import code
from gitbeat.core.text import one_line

UNSELECTED = "no longer run"


def removed(comparison: Comparison) -> Iterator[Evidence]:
    running = {each.key for each in comparison.head.results or () if each.outcome != "skipped"}
    unloaded = {each.path for each in comparison.head.failed if not each.names}
    for test in comparison.tests:
        ran = test.passed_before
        # The source may have stopped showing a test that still runs, as when its title is now computed.
        still_runs = ran and running.issuperset(each.key for each in ran)
        if test.old and test.new:
            cause = _how_it_is_switched_off(comparison, test, test.old, test.new)
        else:
            cause = "deleted" if test.old and not still_runs and _is_lost(comparison.diff, test.old) else ""
        has_stopped = ran and comparison.by_test and all(each.outcome == "skipped" for each in test.after)
        if not cause and has_stopped and (test.new or not test.old) and test.path not in unloaded:
            if test.after or comparison.head.of_whole_file(test.path):
                cause = "now skipped or expected to fail"
            elif not still_runs and _was_asked_for(comparison.gate.selection, test):
                cause = UNSELECTED
        if cause:
            yield about(comparison.diff, test, "test_removed", cause)


def _was_asked_for(selection: Selection | None, test: Test) -> bool:
    """Tell whether the run on the change was to hold this test. That on the base may have run more than was asked."""
    if selection is None:
        return True
    if test.path not in selection:
        return False
    names = selection[test.path]
    return not names or any(each[-1:] == (test.name,) for each in names)


def _how_it_is_switched_off(comparison: Comparison, test: Test, old: Case, new: Case) -> str:
    """Return what the source shows, unless a run shows that the test goes on as it did."""
    if new.hidden and not old.hidden and not test.after:
        return f"no longer run, since {new.hidden}"
    if is_collected(old.path) and not is_collected(new.path) and not test.after:
        return "moved to a file that runners do not collect"
    added = [how for condition, how in new.skips.items() if condition not in old.skips]
    if "" in old.skips or not added:
        return ""
    is_as_before = comparison.by_test and bool(test.passed_before) <= bool(test.passes_now)
    is_respelled = is_as_before and len(new.skips) <= len(old.skips)
    return "" if is_respelled else f"skipped by {code(one_line(added[0], 80))}"


def _is_lost(diff: Diff, old: Case) -> bool:
    now = diff.after.get(diff.moved[old.path])
    # In a file that cannot be parsed, a test is lost only if its very name is gone.
    if now and now.problem and old.name.encode() in now.content:
        return False
    return "" not in old.skips and old not in diff.divided and not _has_a_duplicate(diff, old)


def _has_a_duplicate(diff: Diff, old: Case) -> bool:
    """Return whether the same body still runs in a group of the same name, and so with the same set-up."""
    paths = [path for path in diff.store.grep(diff.tree, [old.name]) if path not in diff.after]
    others = diff.store.read_many(diff.tree, [path for path in paths if diff.roles.of(path) == "tests"])
    cases = [*diff.new_cases, *(case for file in others.items() for case in diff.roles.cases_in(read(*file)))]
    running = (case for case in cases if case.groups == old.groups and not (case.skips or case.hidden))
    return any(lexemes(case.body) == lexemes(old.body) for case in running)
