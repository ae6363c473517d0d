"""The check `proof`: whether the change's tests need its code."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from gitbeat.core.gate.crosswise.comparison import Comparison
from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.matching import lexemes
from gitbeat.core.gate.crosswise.places import grouped
from gitbeat.core.gate.crosswise.tests import Test
from gitbeat.core.gate.experiments.runner import Experimenter
from gitbeat.core.gate.findings import proves_nothing
from gitbeat.core.gate.findings.edits import edits_in
from gitbeat.core.gate.findings.evidence import Evidence, about, findings_of
from gitbeat.core.gate.findings.untested import untested
from gitbeat.core.gate.findings.weakened import checks_something
from gitbeat.core.gate.proving import Proving, is_proved_by_types, prove, prove_by_exit_code
from gitbeat.core.languages import is_a, language_of
from gitbeat.core.text import count
from gitbeat.core.verdict import MAX_TESTS, CheckResult

NO_TEST = "no test was added or edited"
_ONLY_EXIT_CODES = "but only exit codes were seen. Set `commands.test_report` for a result of each test"


class Written(NamedTuple):
    """What a change brings that could prove it."""

    tests: list[Test]  # those that are new, or gained something
    files: list[str]  # those that may hold more: data, and what cannot be read

    def __bool__(self) -> bool:
        return bool(self.tests or self.files)


def check(
    runner: Experimenter, *, is_red: bool, told: Collection[Test | None]
) -> tuple[CheckResult, dict[Test, str]]:
    """Return the check's result, and what was shown of each test. Tests that are `told` get no finding here."""
    comparison = runner.comparison
    gate, diff = comparison.gate, comparison.diff
    written, never_run = _written_in(comparison), list(proves_nothing.never_run(comparison))
    if not diff.code and gate.start and gate.start != gate.base:
        # Tests may come in a later step of a branch than their code.
        whole = Diff(gate.store, gate.store.tree_of(gate.start), gate.tree, diff.roles)
        runner = runner.on(replace(comparison, diff=whole))
    proving = _proving(runner, written, is_red, [each.test for each in never_run])
    cannot_fail = list(proves_nothing.cannot_fail(runner, proving.shown))
    evidence = [*never_run, *cannot_fail, *_proves_nothing(runner, written, proving)]
    evidence = [each for each in evidence if not (each.test and each.test in told)]
    result = CheckResult(
        check="proof",
        outcome="passed" if proving.proof in ("proved", "not_needed") else "skipped",
        summary=proving.summary,
        proof=proving.proof,
        tests=list(dict.fromkeys(each.id for each in proving.tests))[:MAX_TESTS],
        findings=findings_of([*evidence, *untested(runner, proving, has_tests=bool(written))]),
    )
    return result, {**proving.shown, **{each.test: "cannot_fail" for each in cannot_fail if each.test}}


def _written_in(comparison: Comparison) -> Written:
    diff = comparison.diff

    def has_grown(test: Test) -> bool:
        if not (test.old and test.new) or len(test.after) > len(test.before) > 0:
            return True
        return bool(Counter(lexemes(test.new.body)) - Counter(lexemes(diff.renamed(test.old.body))))

    tests = [test for test in comparison.tests if test.change in ("added", "edited") and has_grown(test)]
    unread = (path for path in diff.test_files if path in diff.unread or not language_of(path))
    return Written(tests, [path for path in unread if path in diff.after])


def _proving(
    runner: Experimenter, written: Written, is_red: bool, never_run: Collection[Test | None]
) -> Proving:
    """Decide the proof. `never_run` are the new tests that no command of the project collects."""
    comparison = runner.comparison
    diff, head = comparison.diff, comparison.head
    can_be_tried = head.is_whole and not is_red
    proving = prove(runner, *_candidates(comparison)) if can_be_tried else Proving("unproved", "")
    if proving.proof == "proved":
        return proving
    if not diff.code:
        return replace(proving, proof="not_needed", summary="no code changed")
    if why := _why_nothing_can_be_tried(comparison, is_red):
        return Proving("unknown", why)
    if comparison.by_exit_code and written:
        seen = prove_by_exit_code(runner).summary
        return Proving("unknown", f"for the test command, {seen}, {_ONLY_EXIT_CODES}")
    if proving.proof == "unknown":
        return proving
    if not (written or any(test.change in ("added", "edited") for test in comparison.tests)):
        return replace(proving, summary=NO_TEST)
    if written and is_proved_by_types(runner, written.tests):
        summary = "the type checker refuses the new tests without the change, and accepts them with it"
        return Proving("proved", summary)
    if elsewhere := [test for test in written.tests if test not in never_run and _may_run_elsewhere(test)]:
        unrun = count(len(elsewhere), "test")
        summary = f"{unrun} of the change did not run here, and no other fails without it"
        return replace(proving, proof="unknown", summary=summary)
    if written and all(is_a(path, "manifests", "locks") for path in diff.code):
        summary = "its tests pass with the old manifest, for which setup may have kept the new versions"
        return replace(proving, proof="unknown", summary=summary)
    if not (comparison.by_exit_code or written.tests) and any(map(language_of, written.files)):
        return replace(proving, proof="unknown", summary="no test that the runner lists was added or edited")
    if comparison.by_exit_code:
        return replace(proving, summary="no test gained anything that could prove it")
    return proving if proving.shown else replace(proving, summary="none of the change's tests runs")


def _candidates(comparison: Comparison) -> list[list[Test]]:
    """Return the tests that changed, were red or have other tables, and then those whose support changed."""
    diff, unloaded = comparison.diff, {each.path for each in comparison.base.failed if not each.names}
    nearest, around = [], []
    for test in (test for test in comparison.tests if test.passes_now):
        was_red = test.was_red or test.path in unloaded
        if test.change or was_red or (diff.code and test.path in diff.reframed):
            nearest.append(test)
        elif diff.leans_on_support(test.path):
            around.append(test)
    is_near = grouped(around if diff.code else [], lambda test: test.path in comparison.near)
    return [nearest, is_near[True], is_near[False]]


def _why_nothing_can_be_tried(comparison: Comparison, is_red: bool) -> str:
    head = comparison.head
    if not comparison.gate.config.commands.test:
        return "`commands.test` is not set in .gitbeat/config.yaml"
    if head.step:
        return f"`commands.{head.step}` fails"
    if is_red:
        return f"the suite {head.ending}" if head.cut_short else "the suite does not pass with the change"
    if not head.line and comparison.gate.selection is not None:
        return "no test was found near the change, so none was run"
    if not head.line:
        return "no file of tests changed, so none was run"
    return head.unreadable or ("no test ran" if head.ran_no_test else "")


def _may_run_elsewhere(test: Test) -> bool:
    is_always_skipped = test.new and test.new.is_always_skipped
    return all(each.outcome == "skipped" for each in test.after) and not is_always_skipped


def _proves_nothing(runner: Experimenter, written: Written, proving: Proving) -> Iterator[Evidence]:
    comparison, diff = runner.comparison, runner.comparison.diff
    cause = proving.summary
    if proving.proof == "not_needed":
        # Tests alone are welcome, unless they check nothing.
        added = [test for test in written.tests if test.change == "added"]
        if not any(not test.new or checks_something(diff, test.new) for test in added):
            cause = "no code changed, and no new test asserts anything"
            yield from (about(diff, test, "proves_nothing", cause) for test in added)
        return
    if comparison.by_exit_code and written and not any(test.new and test.new.skips for test in written.tests):
        by_exit_code = prove_by_exit_code(runner)
        proving, cause = by_exit_code, f"for the test command, {by_exit_code.summary}"
    if proving.proof == "unproved":
        # These have one cause, so they are one finding.
        places = [about(diff, test, "", "").place for test in written.tests[:1]]
        places += [edits_in(diff, path)[0] for path in written.files[:1]]
        yield from (Evidence("proves_nothing", cause, places[0], test) for test in written.tests)
        if places and not written.tests:
            yield Evidence("proves_nothing", cause, places[0])
