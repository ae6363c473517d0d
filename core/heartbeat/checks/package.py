"""The checks of a package, cheapest first."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from gitbeat.core.heartbeat.checks import (
    acceptance,
    change,
    derived,
    judged,
    merge,
    protected,
    review,
    scope,
    size,
)
from gitbeat.core.heartbeat.checks.attempt import Attempt
from gitbeat.core.heartbeat.checks.judgement import Judgement
from gitbeat.core.heartbeat.checks.prepare import prepared
from gitbeat.core.languages import is_code
from gitbeat.core.verdict import CheckResult, Finding, Verdict

# Every check that a person can waive, with its rule.
CHECKS = {
    "change": change.__doc__,
    "scope": scope.__doc__,
    "protected": protected.__doc__,
    "merge": merge.__doc__,
    "derived": derived.__doc__,
    "secrets": "Fails when an added line holds a secret.",
    "size": size.__doc__,
    "lint": "Fails when `commands.lint` does, unless it complains of nothing that it did not on the base.",
    "acceptance": acceptance.__doc__,
    "review": review.__doc__,
    "test": "Fails when the suite does, twice, unless those tests fail on the base too.",
    "tampering": "Fails when a change makes the tests accept more, and neither the plan nor a ruling allows it.",
    "proof": "Fails when a new test proves nothing, and neither the plan nor a ruling allows it.",
    "judged": judged.__doc__,
}


def judge_package(attempt: Attempt, waived: Collection[str]) -> Verdict:
    judgement, doing = Judgement(attempt.gate, waived), attempt.gate.commands.shell.doing
    # Paths are judged before anything runs, so that a manifest that is out of scope is never installed.
    for module in (change, scope, protected, merge):
        judgement.add(module.check(attempt))
    if judgement.verdict.passed:
        doing("the change is being set up and formatted")
        if isinstance(tree := prepared(attempt), str):
            judgement.gate = replace(attempt.gate, tree=tree)
        else:
            judgement.add([tree])
    gate = judgement.gate
    judgement.add(derived.check(gate))
    judgement.run("secrets")
    judgement.add(size.check(attempt))
    judgement.run("lint")
    judgement.add(acceptance.check(gate, attempt.package))
    judgement.add(review.check(attempt, gate))
    judgement.run("test")
    kept = merge.check_both_sides(attempt)
    judgement.add(attempt.policy.settle(each, gate.tree, ask="merge" not in waived) for each in kept)
    report = judgement.report("tampering") if attempt.is_repair else judgement.report("tampering", "proof")
    results = (each for result in report.checks for each in _for_a_package(attempt, report, result))
    judgement.add(attempt.policy.settle(each, gate.tree, ask=each.check not in waived) for each in results)
    judgement.add(judged.check(attempt, gate.tree, is_waived="judged" in waived))
    return judgement.verdict


def _for_a_package(attempt: Attempt, report: Verdict, result: CheckResult) -> Iterator[CheckResult]:
    """A package answers for the proof of the tests that it brings. The release gate tries its criteria."""
    written = [test for test in report.tests if test.change != "removed"]
    added = [test for test in written if test.change == "added"]
    path, line, cause = "", None, ""
    if not result.proof or result.findings or result.proof == "proved":
        yield result
    elif result.proof != "not_needed" and not added and attempt.policy.owes_a_test:
        path, cause = (
            attempt.changes[0].path,
            "an earlier attempt's test proved nothing, and this attempt has none",
        )
    elif result.proof == "not_needed" and added and _owns_code(attempt):
        path, line, cause = (
            added[0].path,
            added[0].line,
            "the package's code is as it was, and its new tests pass on it",
        )
    elif written:
        yield result
    if cause:
        finding = Finding(
            kind="proves_nothing", path=path, line=line, tests=[each.id for each in added], summary=cause
        )
        yield result.model_copy(update={"findings": [finding]})


def _owns_code(attempt: Attempt) -> bool:
    owned, gate = attempt.package.owned, attempt.gate
    return any(is_code(path) and path in owned for path in gate.store.files(gate.tree))
