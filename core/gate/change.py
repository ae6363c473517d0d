"""Fails when nothing changed."""

from collections.abc import Iterator

from gitbeat.core.gate.input import GateInput, check_result
from gitbeat.core.log.shapes import CheckResult


def check(gate: GateInput) -> Iterator[CheckResult]:
    yield check_result("change", None if gate.authored or gate.parents else "nothing changed")
