"""Fails when a path is outside `owned_files`: either side of a rename, a mode or a symlink too."""

from collections.abc import Iterator

from gitbeat.core.gate.input import GateInput, check_result
from gitbeat.core.log.shapes import CheckResult
from gitbeat.core.markdown import code
from gitbeat.core.text import listed
from gitbeat.core.workspace.repository import touched


def check(gate: GateInput) -> Iterator[CheckResult]:
    assert gate.package
    owned = gate.package.owned
    outside = [path for path in gate.config.held_to_scope(touched(gate.authored)) if path not in owned]
    yield check_result(
        "scope", f"changed outside its scope: {listed(map(code, outside))}" if outside else None
    )
