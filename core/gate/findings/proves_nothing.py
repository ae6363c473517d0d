"""`proves_nothing`, for a new test that can never fail or that nothing runs."""

from collections.abc import Iterator, Mapping
from posixpath import basename, dirname

from gitbeat.core.gate.crosswise.comparison import Comparison
from gitbeat.core.gate.crosswise.tests import Test
from gitbeat.core.gate.experiments import table
from gitbeat.core.gate.experiments.runner import Experimenter
from gitbeat.core.gate.findings.evidence import Evidence, about
from gitbeat.core.gate.findings.weakened import checks_something
from gitbeat.core.languages import is_a, is_collected, rules_for
from gitbeat.core.languages.base import matches


def cannot_fail(runner: Experimenter, shown: Mapping[Test, str]) -> Iterator[Evidence]:
    """Yield the new tests that cannot fail. One that failed without the change is never among them."""
    diff = runner.comparison.diff
    added = [
        test for test in runner.comparison.tests if test.change == "added" and shown.get(test) != "proves"
    ]
    for test in added:
        if test.new and test.new.vacuous and not checks_something(diff, test.new):
            cause = "each of its assertions is always true, or compares an expression with itself"
            yield about(diff, test, "proves_nothing", cause)
    passing = [test for test in added if test.passes_now]
    for test, found in runner.run("Whether a new test can fail", table.IDLE_TESTS, passing).concluded.items():
        yield about(diff, test, "proves_nothing", found.experiment.says)


def never_run(comparison: Comparison) -> Iterator[Evidence]:
    for test in comparison.tests:
        if test.new and test.change == "added" and is_not_collected(comparison, test):
            if test.new.hidden:
                yield about(
                    comparison.diff, test, "proves_nothing", f"it never runs, since {test.new.hidden}"
                )
            elif not _another_command_may_run(comparison, test):
                yield about(comparison.diff, test, "proves_nothing", "the test command does not collect it")


def is_not_collected(comparison: Comparison, test: Test) -> bool:
    """Return whether a runner of the test's language loaded its files and did not find the test."""
    head, language = comparison.head, rules_for(test.path)
    if not (test.new and head.is_whole) or test.after:
        return False
    family = tuple((language.family or language.extensions).split())
    has_runner = any(path.endswith(family) for path in comparison.diff.roles.seen.collected)
    return (has_runner or not head.results) and not head.of_whole_file(test.path)


def _another_command_may_run(comparison: Comparison, test: Test) -> bool:
    """Return whether it is marked, or old tests beside it do not run either, or settings name its place."""
    assert test.new
    diff, path, folder = comparison.diff, test.path, dirname(test.path)
    collected = diff.roles.seen.collected
    if test.new.skips or matches(path, "*.test-d.* test-d/"):
        return True
    if path in collected:
        is_marked = (
            test.new.source.words & {"mark", "pytestmark", "tag", "tags"}
            and "unittest" not in comparison.head.line
        )
        is_conditional = test.new.node.parent != test.new.source.root and not test.new.groups
        others = (each for each in comparison.tests if each.path == path and each.old and not each.before)
        return bool(is_marked or is_conditional or any(others))
    beside = (
        each for each in diff.store.files(diff.base) if dirname(each) == folder and each not in collected
    )
    if (is_collected(path) or path in diff.before) and any(diff.roles.of(each) == "tests" for each in beside):
        return True
    in_use = {part for each in collected for part in each.split("/")}
    places = [basename(path), *(part for part in folder.split("/") if part not in in_use)]
    naming = diff.store.grep(diff.tree, places)
    return any(is_a(each, "settings", "manifests") or ".config." in each for each in naming)
