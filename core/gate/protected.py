"""Fails when it touches `.gitbeat/`, workflows, `.env` files, keys or the repository's `protected` globs."""

from collections.abc import Iterator

from gitbeat.core.gate.input import GateInput, check_result
from gitbeat.core.log.shapes import CheckResult
from gitbeat.core.markdown import code
from gitbeat.core.text import listed
from gitbeat.core.workspace.repository import touched


def check(gate: GateInput) -> Iterator[CheckResult]:
    paths = gate.config.protected_among(touched(gate.authored))
    yield check_result("protected", f"changed protected files: {listed(map(code, paths))}" if paths else None)
