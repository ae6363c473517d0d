"""`checks_changed`: an edit of the settings that looks as if less is checked, or that spares the change a complaint."""

from collections.abc import Iterator

from gitbeat.core.gate.crosswise.comparison import Comparison
from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.places import grouped
from gitbeat.core.gate.findings.edits import edits_in
from gitbeat.core.gate.findings.evidence import Evidence
from gitbeat.core.gate.lint import is_as_on_the_base
from gitbeat.core.markdown import code
from gitbeat.core.project.loosening import OptionChanges
from gitbeat.core.text import listed, one_line


def checks_changed(comparison: Comparison) -> Iterator[Evidence]:
    diff = comparison.diff
    guesses = list(_guesses(diff))
    if failure := _lint_under_the_old_settings(comparison):
        guess = next((each for each in guesses if each.place.path in diff.run_settings), None)
        cause = "the linter refuses the new code under the old settings"
        place = guess.place if guess else edits_in(diff, diff.run_settings[0])[0]
        yield Evidence(
            "checks_changed", f"{guess.cause}, and {cause}" if guess else cause, place, output=failure
        )
    yield from guesses


def _guesses(diff: Diff) -> Iterator[Evidence]:
    """Yield the options that look looser. Such a guess refuses only if the option chooses tests."""
    changes = OptionChanges(diff.store, diff.base, diff.tree, diff.settings)
    loosenings = ((diff.moved.get(path, path), option, how) for (path, option), how in changes.loosenings())
    for path, found in grouped(loosenings, lambda each: each[0]).items():
        first, edits = found[0][1], edits_in(diff, path)
        words = (first.shown, first.value, *reversed(first.keys))
        place = next((each for word in words for each in edits if word in each.old + each.new), edits[0])
        cause = listed(
            dict.fromkeys(f"{how} {code(one_line(option.shown, 80))}" for _, option, how in found), 4
        )
        chooses_tests = any(changes.leaves_tests_out(path, option) for _, option, _ in found)
        yield Evidence("checks_changed", cause, place, only_shown=not chooses_tests)


def _lint_under_the_old_settings(comparison: Comparison) -> str:
    """Return the complaints that only the new settings spare the change."""
    gate, diff = comparison.gate, comparison.diff
    line = gate.config.commands.lint
    if not (line and diff.run_settings and gate.commands.run(gate.tree, line, reuse=True).ok):
        return ""
    tree = gate.store.restore(diff.old_checks, gate.tree, diff.test_files)
    run = gate.commands.run(tree, line)
    if not run.complaints or run.step or run.code == 127 or run.cut_short or is_as_on_the_base(gate, tree):
        return ""
    # The old tools themselves may be what fails.
    return run.output if gate.commands.run(diff.base, line).code in (0, 1) else ""
