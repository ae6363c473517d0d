"""The check `tampering`: what a change does to the tests and the checks that were there."""

from gitbeat.core.gate.crosswise.comparison import Comparison
from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.experiments import table
from gitbeat.core.gate.experiments.outcomes import WHOLE_SUITE
from gitbeat.core.gate.experiments.runner import Experimenter
from gitbeat.core.gate.findings.evidence import Evidence, about, findings_of, from_experiment
from gitbeat.core.gate.findings.removed import removed
from gitbeat.core.gate.findings.settings import checks_changed
from gitbeat.core.gate.findings.suppressions import suppressions
from gitbeat.core.gate.findings.weakened import weakened
from gitbeat.core.gate.suite import NO_RUN
from gitbeat.core.markdown import code
from gitbeat.core.text import listed
from gitbeat.core.verdict import CheckResult


def result_of(comparison: Comparison, evidence: list[Evidence]) -> CheckResult:
    unread = listed(f"{code(path)} {why}" for path, why in comparison.unread.items())
    return CheckResult(
        check="tampering",
        outcome="skipped" if unread else "passed",
        summary=f"not checked: {unread}" if unread else "",
        findings=findings_of(evidence),
    )


def evidence_of(runner: Experimenter) -> list[Evidence]:
    comparison = runner.comparison
    gate, diff = comparison.gate, comparison.diff
    evidence = [*removed(comparison), *weakened(comparison)]
    evidence += _by_exit_code(runner) if comparison.by_exit_code else _by_experiment(runner, evidence)
    evidence += checks_changed(comparison)
    evidence += suppressions(diff)
    if gate.parents:
        # A file with conflict markers shows no tests, so its parents speak for it.
        unread = {source.path for source in diff.before.values() if source.problem}
        readable = [each for each in evidence if not (each.test and each.test.path in unread)]
        return readable + _lost_in_the_merge(comparison)
    if evidence and gate.start not in (None, gate.base):
        return _not_restored(comparison, evidence)
    return evidence


def _by_experiment(runner: Experimenter, known: list[Evidence]) -> list[Evidence]:
    comparison, diff = runner.comparison, runner.comparison.diff
    gone = {each.test for each in known if each.kind == "test_removed"}
    passing = [test for test in comparison.tests if test.passed_before and test not in gone]
    kept = [test for test in passing if test.passes_now or test.old in diff.divided]
    changed = runner.run("Whether an old form still holds", table.OLD_FORMS, kept).concluded
    mended = [test for test in comparison.tests if test.was_red and test.passes_now and test not in changed]
    changed |= runner.run("Whether an old form still holds", table.MENDED_TESTS, mended).concluded
    if not changed and comparison.by_test and comparison.head.ok:
        changed = runner.run("Whether the old scripts still hold", table.OLD_SCRIPTS, [WHOLE_SUITE]).concluded
    told = {each.test for each in known}.union(changed)
    rest = [test for test in kept if test.passes_now and test not in told]
    weaker = runner.run("Whether a test can still fail", table.WEAKENINGS, rest).concluded
    return [from_experiment(diff, each) for each in (changed | weaker).values()]


def _by_exit_code(runner: Experimenter) -> list[Evidence]:
    """Run the old suite on the new code. No run tells which test failed, so each edited one is named."""
    comparison, diff = runner.comparison, runner.comparison.diff
    edited = [test for test in comparison.tests if test.change == "edited"]
    if not (edited or diff.reframed or diff.is_shared):
        return []
    found = runner.run("Whether the old tests still hold", table.OLD_SUITE, [WHOLE_SUITE]).concluded
    if not found:
        return []
    whole = from_experiment(diff, found[WHOLE_SUITE])
    if not (edited or diff.reframed or diff.support):
        return [whole._replace(kind="checks_changed")]
    named = [about(diff, test, whole.kind, whole.cause)._replace(output=whole.output) for test in edited]
    return named or [whole]


def _between(comparison: Comparison, old: str, new: str) -> Comparison:
    """Compare two other trees, by their source alone."""
    diff = comparison.diff
    return Comparison.of(comparison.gate, Diff(diff.store, old, new, diff.roles), NO_RUN, NO_RUN)


def _lost_in_the_merge(comparison: Comparison) -> list[Evidence]:
    """Return the tests of either parent that are lost, but for those that the other side had itself taken away."""
    store, (ours, theirs) = comparison.diff.store, comparison.gate.parents
    fork = store.merge_base(ours, theirs) or ours

    def lost(old: str, new: str) -> dict[str, Evidence]:
        sides = _between(comparison, store.restore(new, old, comparison.diff.paths), new)
        return {each.test.id: each for each in removed(sides) if each.test}

    found: dict[str, Evidence] = {}
    for parent, other in ((ours, theirs), (theirs, ours)):
        meant = lost(fork, other)
        found |= {
            test: each for test, each in lost(parent, comparison.diff.tree).items() if test not in meant
        }
    return list(found.values())


def _not_restored(comparison: Comparison, evidence: list[Evidence]) -> list[Evidence]:
    """Drop the evidence that only puts back what the branch had changed, which takes nothing from its base."""
    branch = _between(comparison, comparison.gate.start or "", comparison.diff.tree)
    same = {test.new_id for test in branch.tests if not test.change and test.path not in branch.diff.reframed}

    def is_restored(each: Evidence) -> bool:
        if each.place.path not in comparison.diff.after:
            return False
        is_the_same_test = each.kind == "expectation_changed" and each.test and each.test.new_id in same
        return each.place.path not in branch.diff.paths or bool(is_the_same_test)

    return [each for each in evidence if not is_restored(each)]
