"""Whether tests fail without a change, for a reason that the change mends."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gitbeat.core.gate.crosswise.places import selecting
from gitbeat.core.gate.crosswise.tests import Test
from gitbeat.core.gate.experiments import table
from gitbeat.core.gate.experiments.old_code import hollow_and_raising, names_what_is_new
from gitbeat.core.gate.experiments.outcomes import WHOLE_SUITE
from gitbeat.core.gate.experiments.runner import Experimenter
from gitbeat.core.languages.runners.results import TestResult
from gitbeat.core.text import count
from gitbeat.core.verdict import Proof

_QUESTION = "Whether a test fails without the change"
_TYPE_ERROR = re.compile(r"error TS\d+|TypeCheckError|: error: .*\[[\w-]+\]$| - error: |error\[[a-z-]+\]")


@dataclass(frozen=True)
class Proving:
    proof: Proof
    summary: str
    tests: Sequence[TestResult] = ()  # those that prove it
    shown: Mapping[Test, str] = field(default_factory=dict)  # what the experiments showed of each test


def prove(runner: Experimenter, *groups: Sequence[Test]) -> Proving:
    """Try these tests, which pass on the change, without it. The first group that proves it is the last."""
    shown: dict[Test, str] = {}
    doubts: list[str] = []
    for tests in groups:
        outcome = runner.run(_QUESTION, table.PROOFS, tests)
        shown |= {test: each.experiment.shows for test, each in outcome.concluded.items()}
        doubts += outcome.doubts.values()
        found = (each for each in outcome.concluded.values() if each.experiment.shows == "proves")
        if rows := [row for each in found for row in each.rows["new"]]:
            verbs = "fail without the change and pass" if rows[1:] else "fails without the change and passes"
            return Proving("proved", f"{count(len(rows), 'test')} {verbs} with it", rows, shown)
    if doubts:
        return Proving("unknown", f"a test could not be tried without the change: {doubts[0]}", shown=shown)
    if "needs a name" in shown.values():
        summary = "the change's tests fail without it only for want of a new name"
        return Proving("unproved", summary, shown=shown)
    return Proving("unproved", "none of the change's tests fails on the old code", shown=shown)


def prove_by_exit_code(runner: Experimenter) -> Proving:
    proving = prove(runner, [WHOLE_SUITE])
    summaries = {
        "proves": "it fails without the change and passes with it",
        "passes": "it passes without the change too",
        "needs a name": "it fails without the change only for want of a new name",
    }
    return Proving(proving.proof, summaries.get(proving.shown.get(WHOLE_SUITE, ""), proving.summary))


def is_proved_by_types(runner: Experimenter, tests: Sequence[Test]) -> bool:
    """Return whether a type checker, in the linter or the suite, refuses the tests without the change."""
    comparison = runner.comparison
    gate, diff = comparison.gate, comparison.diff
    lint, selection = gate.config.commands.lint, selecting(row for test in tests for row in test.passes_now)

    def refuses(tree: str) -> bool:
        runs = [runner.crossed(tree, selection or None), *([gate.commands.run(tree, lint)] if lint else [])]
        errors = (line for run in runs for line in run.log.split("\n") if _TYPE_ERROR.search(line))
        return any(path in line for line in errors for path in diff.test_files)

    if not refuses(diff.old_code) or refuses(diff.tree):
        return False
    uses_new_names = any(names_what_is_new(comparison, Test(path)) for path in diff.test_files)
    return not uses_new_names or refuses(hollow_and_raising(comparison, tests))
