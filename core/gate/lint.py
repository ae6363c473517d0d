"""Fails when `commands.lint` does."""

from collections.abc import Iterator

from gitbeat.core.gate.input import GateInput
from gitbeat.core.log.shapes import CheckResult


def check(gate: GateInput) -> Iterator[CheckResult]:
    if gate.config.commands.lint:
        yield gate.run("lint", gate.config.commands.lint)
