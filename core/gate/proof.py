"""Fails when code and tests changed, no test fails without the change, and neither the plan nor a ruling allows it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.index import selecting
from gitbeat.core.gate.crosswise.matching import lexemes
from gitbeat.core.gate.crosswise.proving import Proving, is_chosen, prove, prove_by_types
from gitbeat.core.gate.crosswise.suite import Suite
from gitbeat.core.gate.findings.evidence import MAX_TESTS, Evidence
from gitbeat.core.gate.findings.policy import result_of
from gitbeat.core.gate.findings.untested import untested
from gitbeat.core.gate.findings.weakened import checks_something
from gitbeat.core.gate.input import GateInput
from gitbeat.core.languages import is_a, is_code, language_of
from gitbeat.core.languages.cases import Case
from gitbeat.core.log.shapes import CheckResult
from gitbeat.core.text import count


def check(gate: GateInput) -> Iterator[CheckResult]:
    if gate.is_repair:
        return
    own = suite = gate.suite
    if not own.diff.code and gate.start not in (None, gate.base):
        # Tests may come in a later package than their code.
        suite = replace(own, diff=Diff(gate.store, gate.store.tree_of(gate.start or ""), gate.tree))
    cases, files = _written(own)
    if gate.package and not (cases or files):
        if gate.policy.owes_a_test and own.diff.code:
            cause = "an earlier attempt's test proved nothing, and this attempt has none"
            yield _result(
                gate, Proving("unproved", cause), [Evidence("proves_nothing", own.diff.code[0], cause)]
            )
        return  # the release gate tries its criteria
    proving, evidence = _proving(gate, suite, bool(cases or files)), list[Evidence]()
    if proving.proof == "unproved":
        evidence = _of(cases, files, proving.summary)
    elif proving.proof == "not_needed":
        evidence = list(_without_code(gate, own.diff))
    elif proving.proof == "proved" and not gate.package and gate.config.untested_seconds:
        selection = own.touched and selecting(
            [*(each for each in own.head.passed if is_chosen(each, own.touched)), *gate.named]
        )
        evidence, left = untested(suite, selection, gate.config.untested_seconds)
        if left:
            proving = replace(
                proving,
                summary=f"{proving.summary}; whether a test needs it is unknown for {count(left, 'hunk')}, "
                "since `untested_seconds` ran out",
            )
    yield _result(gate, proving, evidence)


def _proving(gate: GateInput, suite: Suite, has_tests: bool) -> Proving:
    diff, own = suite.diff, gate.suite
    if not diff.code:
        return Proving("not_needed", "no code changed")
    if not suite.line:
        return Proving("unknown", "`commands.test` is not set in .gitbeat/config.yaml")
    if own.is_red:
        return Proving("unknown", "the suite does not pass with the change")
    if not own.runs:
        return Proving("unknown", "no file of tests changed, so none was run")
    head = own.head
    if not (
        has_tests or head.unreadable or head.ran_no_test or own.touched or (diff.support and head.results)
    ):
        return Proving("unproved", "no test was added or edited")
    proving = prove(suite, own.touched)
    if proving.proof == "unproved" and has_tests:
        proving = prove_by_types(suite, gate.config.commands.lint) or proving
    if proving.proof == "unproved" and all(is_a(path, "manifests", "locks") for path in diff.code):
        return Proving(
            "unknown", "its tests pass with the old manifest, for which setup may have kept the new versions"
        )
    return proving


def _written(suite: Suite) -> tuple[list[Case], list[str]]:
    """The tests that gained something, and the files that may hold more: tables, data, and what cannot be read."""
    diff = suite.diff
    grown = [
        new
        for old, new in diff.edited
        if Counter(lexemes(new.body)) - Counter(lexemes(diff.renamed(old.body)))
    ]
    files = [
        path
        for path in diff.test_files
        if path in diff.after and (path in diff.unread or not language_of(path))
    ]
    if suite.runs and suite.by_test and diff.reframed:
        before, after = (Counter(each.path for each in run.passed) for run in (suite.base, suite.head))
        files += [
            path for path in sorted(diff.reframed) if path in diff.before and after[path] > before[path]
        ]
    if suite.runs and suite.by_test and diff.support:  # which may hold tests that others inherit
        known = {each.function for each in suite.base.results or ()}
        files += diff.support[:1] * any(each.function not in known for each in suite.after.others)
    return [*diff.added, *grown], files


def _of(cases: list[Case], files: list[str], cause: str) -> list[Evidence]:
    """As one finding, since it has one cause."""
    if not cases:
        return [Evidence("proves_nothing", path, cause) for path in files[:1]]
    first = cases[0]
    return [Evidence("proves_nothing", first.path, cause, first.start, case.id, new=case) for case in cases]


def _without_code(gate: GateInput, diff: Diff) -> Iterator[Evidence]:
    """Tests alone are welcome, unless they check nothing or stand in for a fix."""
    if diff.added and not any(checks_something(diff, case) for case in diff.added):
        yield from _of(diff.added, [], "no code changed, and no new test asserts anything")
    elif (
        (package := gate.package)
        and diff.added
        and any(is_code(path) and path in package.owned for path in gate.store.files(gate.tree))
    ):
        yield from _of(diff.added, [], "the package's code is as it was, and its new tests pass on it")


def _result(gate: GateInput, proving: Proving, evidence: list[Evidence]) -> CheckResult:
    # Each package has answered for its own tests, so what the whole branch lacks shows in its ticks.
    policy = (
        gate.policy
        if gate.package
        else replace(
            gate.policy,
            refuses=False,
            settled=[each for each in gate.policy.settled if each.standing != "refused"],
        )
    )
    result = result_of("proof", policy.settle(evidence, gate.suite.diff, ask="proof" not in gate.waived))
    update: dict[str, object] = {
        "proof": proving.proof,
        "tests": list(dict.fromkeys(each.id for each in proving.tests))[:MAX_TESTS],
    }
    if result.outcome == "passed":
        update |= {
            "summary": proving.summary,
            "outcome": "passed" if proving.proof in ("proved", "not_needed") else "skipped",
        }
    return result.model_copy(update=update)
