"""Fails when, for a criterion with no `verify`, the planner's model does not clearly say yes to the diff."""

from collections.abc import Iterator

from gitbeat.core.gate.input import GateInput
from gitbeat.core.log.shapes import CheckResult


def check(gate: GateInput) -> Iterator[CheckResult]:
    assert gate.package
    criteria = [criterion for criterion in gate.package.criteria if criterion.kind == "judged"]
    if "judged" in gate.waived:
        yield from (
            CheckResult(check="judged", outcome="failed", summary="not judged", criterion=c.id)
            for c in criteria
        )
    elif criteria and gate.judge:
        yield from gate.judge(criteria, gate.tree)
