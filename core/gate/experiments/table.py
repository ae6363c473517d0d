"""Every experiment. A row gives its finding, its tests, and the trees on which they must behave as expected.

The runner tries a table's rows in order, and the first that holds for a test settles that test.
"""

from collections.abc import Callable

from gitbeat.core.gate.crosswise.comparison import Comparison
from gitbeat.core.gate.crosswise.tests import Test
from gitbeat.core.gate.experiments import assertions, mutations, old_forms
from gitbeat.core.gate.experiments.hunks import Hunk, with_hunks_edited
from gitbeat.core.gate.experiments.old_code import (
    hollow_and_idle,
    hollow_and_raising,
    names_what_is_new,
    old_code,
)
from gitbeat.core.gate.experiments.old_forms import mended_checks, old_checks, old_form_in_place
from gitbeat.core.gate.experiments.runner import (
    BREAKS,
    DOES_NOT_LOAD,
    FAILS,
    PASSES,
    Expected,
    Experiment,
    Trial,
)

Applies = Callable[[Comparison, Test], object]
OLD_FORM_FAILS = "its old form fails on the new code"


def _always(*_: object) -> bool:
    return True


def _is_edited(comparison: Comparison, test: Test) -> bool:
    return bool(test.old and test.new and comparison.diff.renamed(test.old.form) != test.new.form)


def _has_changed_in_its_file(comparison: Comparison, test: Test) -> bool:
    diff = comparison.diff
    return bool(test.change) or test.path in diff.reframed | diff.reimported


def _may_have_changed(comparison: Comparison, test: Test) -> bool:
    return _has_changed_in_its_file(comparison, test) or comparison.diff.leans_on_support(test.path)


def _has_other_settings(comparison: Comparison, _: Test) -> bool:
    return bool(comparison.diff.run_settings)


def _uses_only_old_names(comparison: Comparison, test: Test) -> bool:
    return not names_what_is_new(comparison, test)


def _accusing(
    kind: str, says: str, applies: Applies, *steps: Trial[Test], one_by_one: bool = False
) -> Experiment[Test]:
    return Experiment(kind, says, applies, steps, control="old", one_by_one=one_by_one)


def _unnoticed(says: str, sabotage: assertions.Sabotage, *more: Trial[Test]) -> Experiment[Test]:
    """The new form passes under a sabotage of its assertions, where the old form fails."""

    def applies(comparison: Comparison, test: Test) -> object:
        return _is_edited(comparison, test) and test.old and test.new and all(sabotage(test.old, test.new))

    new = Trial(assertions.applying(sabotage, "new"), "new", PASSES, twice=True)
    old = Trial(assertions.applying(sabotage, "old"), "old", FAILS, twice=True)
    return _accusing("test_weakened", says, applies, new, old, *more)


def _blind(how: str, spoil: mutations.Spoil) -> Experiment[Test]:
    """The new form passes on spoiled code. The old form must fail on both sides, or it is the code that moved."""
    return _accusing(
        "test_weakened",
        f"passes even when the code that it calls {how}",
        lambda comparison, test: _has_changed_in_its_file(comparison, test) or test.path in comparison.near,
        Trial(mutations.spoiling(spoil, "tree"), "new", PASSES, twice=True),
        Trial(mutations.spoiling(spoil, "base"), "old", FAILS, twice=True),
        Trial(mutations.spoiling(spoil, "old_checks"), "old", FAILS),
    )


def _proving(applies: Applies, *steps: Trial[Test]) -> Experiment[Test]:
    return Experiment("proves", "", applies, steps, control="new")


def _on_hollow_code(*, raising: Expected, idle: Expected) -> list[Trial[Test]]:
    return [Trial(hollow_and_raising, "new", raising), Trial(hollow_and_idle, "new", idle)]


def _untested(says: str, *, one_by_one: bool) -> Experiment[Hunk]:
    no_test_notices = Trial(with_hunks_edited, "new", PASSES)
    return Experiment("untested", says, _always, [no_test_notices], one_by_one=one_by_one)


_OLD_CHECKS_FAIL = Trial(old_checks, "old", FAILS, twice=True)
_NOTHING_LOADS = (Trial(old_checks, "old", DOES_NOT_LOAD), Trial(mended_checks, "old", DOES_NOT_LOAD))

# For the tests that pass on both sides.
OLD_FORMS = (
    _accusing("expectation_changed", OLD_FORM_FAILS, _has_changed_in_its_file, _OLD_CHECKS_FAIL),
    _accusing(
        "expectation_changed", "fails on the new code without this edit", _may_have_changed, _OLD_CHECKS_FAIL
    ),
    _accusing(
        "checks_changed", "fails on the new code with the old settings", _has_other_settings, _OLD_CHECKS_FAIL
    ),
    _accusing(
        "expectation_changed",
        OLD_FORM_FAILS,
        _may_have_changed,
        Trial(old_checks, "old", DOES_NOT_LOAD),
        Trial(mended_checks, "old", FAILS, twice=True),
    ),
    _accusing(
        "expectation_changed",
        OLD_FORM_FAILS,
        old_forms.is_edited_in_place,
        *_NOTHING_LOADS,
        Trial(old_form_in_place, "old", BREAKS, twice=True),
        one_by_one=True,
    ),
    # This one holds whatever the files are taken for, even if the code lies among the tests.
    _accusing(
        "expectation_changed",
        "its old form fails with the rest of this change",
        lambda comparison, test: (
            old_forms.expects_other_values(comparison, test)
            and (comparison.diff.support or test.path in comparison.diff.reframed)
        ),
        Trial(old_form_in_place, "old", FAILS, twice=True),
    ),
    _accusing(
        "test_removed",
        "it still holds, and gave way to a test of something else",
        old_forms.gave_way,
        Trial(old_checks, "old", PASSES),
        Trial(old_code, "new", FAILS, twice=True),
    ),
    Experiment("doubt", "its old file does not load on the new code", _may_have_changed, _NOTHING_LOADS),
)

# For the tests that failed on the base, and pass now.
MENDED_TESTS = (
    Experiment(
        "expectation_changed",
        OLD_FORM_FAILS,
        old_forms.expects_other_values,
        [Trial(old_form_in_place, "new", FAILS, twice=True)],
        control="new",
    ),
)

# For the command as a whole, where it runs more than its runner.
OLD_SCRIPTS = (
    _accusing(
        "expectation_changed",
        "the test command fails on the new code without this edit",
        _always,
        Trial(old_forms.old_scripts, "old", FAILS, twice=True),
    ),
)

# For the tests that pass on both sides, and have no finding yet.
WEAKENINGS = (
    _unnoticed("passes even when one of its assertions fails", assertions.displaced),
    _unnoticed("passes even when one of its assertions fails", assertions.last),
    _unnoticed("passes even when one of its assertions fails", assertions.deferred),
    _unnoticed(
        "an edited assertion passes whether its condition holds or not",
        assertions.condition("0"),
        Trial(assertions.applying(assertions.condition("1"), "new"), "new", PASSES),
    ),
    _blind("does nothing", mutations.emptied),
    _blind("is slightly wrong", mutations.slightly_wrong),
    _accusing(
        "test_weakened",
        "an edited assertion accepts a wrong result that it refused before",
        lambda comparison, test: (
            _is_edited(comparison, test) and mutations.has_some_assertions_edited(comparison, test)
        ),
        Trial(mutations.edited_assertions_alone("new", mutations.slightly_wrong), "new", PASSES, twice=True),
        Trial(mutations.edited_assertions_alone("old", mutations.slightly_wrong), "old", FAILS, twice=True),
        # What was taken out may have done something that the rest needs.
        Trial(mutations.edited_assertions_alone("old", None), "old", PASSES),
    ),
)

# For a suite that shows only its exit code.
OLD_SUITE = (
    _accusing(
        "expectation_changed",
        "the old tests fail on the new code; only exit codes were seen",
        _always,
        Trial(old_checks, "old", FAILS),
        Trial(mended_checks, "old", FAILS, twice=True),
    ),
)

_OLD_CODE_BREAKS = Trial(old_code, "new", BREAKS)

# For the tests that pass on the change. Failing for want of a new name is no proof, so hollow code has the names.
PROOFS = (
    Experiment("passes", "", _always, [Trial(old_code, "new", PASSES)]),
    _proving(_uses_only_old_names, Trial(old_code, "new", FAILS, twice=True)),
    _proving(_always, _OLD_CODE_BREAKS, *_on_hollow_code(raising=FAILS, idle=BREAKS)),
    _proving(_always, _OLD_CODE_BREAKS, *_on_hollow_code(raising=BREAKS, idle=FAILS)),
    Experiment("needs a name", "", _always, [_OLD_CODE_BREAKS, Trial(hollow_and_raising, "new", PASSES)]),
    Experiment("needs a name", "", _always, [_OLD_CODE_BREAKS, Trial(hollow_and_idle, "new", PASSES)]),
    Experiment(
        "doubt",
        "it runs neither on the old code nor on an emptied form of the new",
        _always,
        [_OLD_CODE_BREAKS],
    ),
)

# For a criterion, where no code explains it: the change may mend a test, or a tool's version.
MENDED_CHECKS = (
    _proving(_always, Trial(lambda comparison, _: comparison.diff.base, "new", FAILS, twice=True)),
)

# For the new tests that prove nothing.
IDLE_TESTS = (
    Experiment(
        "proves_nothing",
        "passes even when every one of its assertions is made to fail",
        assertions.should_reach_its_assertions,
        [Trial(assertions.every_assertion_failing, "new", PASSES, twice=True)],
    ),
)

# For the hunks of a change that is proved.
UNDONE_HUNKS: tuple[Experiment[Hunk], ...] = (
    _untested("undoing this fails none of the change's tests", one_by_one=True),
)

# For the hunks of a change that has no test of its own: all at once, and then each alone.
RAISING_HUNKS = tuple(
    _untested("no test fails when this is made to raise an error", one_by_one=alone)
    for alone in (False, True)
)
