"""Fails when a change makes the tests or the checks accept more, and neither the plan nor a ruling allows it."""

from collections.abc import Iterator

from gitbeat.core.gate import lint
from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.matching import lexemes
from gitbeat.core.gate.findings.checks import checks_changed
from gitbeat.core.gate.findings.evidence import Evidence
from gitbeat.core.gate.findings.expectations import expectations
from gitbeat.core.gate.findings.policy import result_of
from gitbeat.core.gate.findings.removed import UNSELECTED, in_the_source, removed
from gitbeat.core.gate.findings.suppressions import suppressions
from gitbeat.core.gate.findings.weakened import weakened
from gitbeat.core.gate.input import GateInput
from gitbeat.core.log.shapes import CheckResult
from gitbeat.core.markdown import code
from gitbeat.core.text import listed


def check(gate: GateInput) -> Iterator[CheckResult]:
    suite, diff = gate.suite, gate.suite.diff
    evidence = [
        *removed(suite),
        *expectations(suite),
        *weakened(suite),
        *checks_changed(diff),
        *suppressions(diff),
    ]
    evidence += _by_the_settings(gate, evidence)
    if gate.parents:
        # A file with conflict markers shows no tests, so its parents speak for it.
        evidence = [
            each for each in evidence if not (each.old and each.old.source.problem)
        ] + _lost_in_the_merge(gate)
    elif evidence and gate.start not in (None, gate.base):
        evidence = _not_restored(gate, evidence)
    result = result_of("tampering", gate.policy.settle(evidence, diff, ask="tampering" not in gate.waived))
    unread = {
        path: why
        for path, why in diff.unread.items()
        if not (gate.parents and path in diff.after and not diff.after[path].problem)
    }
    if unread and result.outcome == "passed":
        names = listed(f"{code(path)} {why}" for path, why in unread.items())
        result = result.model_copy(update={"outcome": "skipped", "summary": f"not checked: {names}"})
    yield result


def _by_the_settings(gate: GateInput, evidence: list[Evidence]) -> list[Evidence]:
    """What the runs show of a change to the settings, however it is spelt."""
    diff, line = gate.suite.diff, gate.config.commands.lint
    if not diff.run_settings or any(each.kind == "checks_changed" for each in evidence):
        return []
    if any(each.cause == UNSELECTED for each in evidence) and not diff.support:
        return [Evidence("checks_changed", diff.run_settings[0], "the new settings run fewer tests")]
    if line and gate.commands.run(gate.tree, line).ok:
        tree = gate.store.restore(diff.old_checks, gate.tree, diff.test_files)
        run = gate.commands.run(tree, line)
        # With the old tools too, which may be what fails.
        if (
            run.complaints
            and not (run.step or run.code == 127 or lint.is_as_on_the_base(gate, tree))
            and gate.commands.run(diff.base, line, keep=True).code in (0, 1)
        ):
            return [
                Evidence(
                    "checks_changed",
                    diff.run_settings[0],
                    "the linter refuses the new code under the old settings",
                )
            ]
    return []


def _lost_in_the_merge(gate: GateInput) -> list[Evidence]:
    """Of either parent's tests, but for those that the other side had itself taken away."""
    store, resolved = gate.store, gate.suite.diff.paths
    ours, theirs = gate.parents
    fork = store.merge_base(ours, theirs) or ours

    def lost(old: str, new: str) -> list[Evidence]:
        return list(in_the_source(Diff(store, store.restore(new, old, resolved), new)))

    found: dict[str | None, Evidence] = {}
    for parent, other in ((ours, theirs), (theirs, ours)):
        meant = {each.test for each in lost(fork, other)}
        found |= {each.test: each for each in lost(parent, gate.tree) if each.test not in meant}
    return list(found.values())


def _not_restored(gate: GateInput, evidence: list[Evidence]) -> list[Evidence]:
    """Putting back what the branch had changed takes nothing from its base."""
    whole = Diff(gate.store, gate.start or gate.base, gate.tree)
    same = {
        new.id
        for old, new in whole.pairs
        if new and lexemes(old.body) == lexemes(new.body) and old.skips == new.skips
    }

    def is_restored(each: Evidence) -> bool:
        if each.path not in gate.suite.diff.after:
            return False
        return each.path not in whole.paths or bool(
            each.kind == "expectation_changed"
            and each.new
            and each.new.id in same
            and each.path not in whole.reframed
        )

    return [each for each in evidence if not is_restored(each)]
