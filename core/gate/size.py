"""Fails when the diff is over three times `estimated_diff`, where that is given, and over 200 lines."""

from collections.abc import Iterator

from gitbeat.core.gate.input import GateInput, check_result
from gitbeat.core.log.shapes import CheckResult

FACTOR, FLOOR = 3, 200


def check(gate: GateInput) -> Iterator[CheckResult]:
    assert gate.package
    if estimate := gate.package.estimated_diff:
        counts = gate.store.changed_lines(gate.base, gate.candidate)
        lines = sum(counts[path] for path in gate.config.held_to_scope(counts))
        over = lines > max(FACTOR * estimate, FLOOR)
        yield check_result(
            "size", f"{lines} lines changed, where the plan expected about {estimate}" if over else None
        )
