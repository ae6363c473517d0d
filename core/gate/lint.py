"""Fails when `commands.lint` does, unless it complains of nothing that it did not on the base."""

import re
from collections import Counter
from collections.abc import Iterator

from gitbeat.core.gate.input import GateInput
from gitbeat.core.log.shapes import CheckResult

_AND = re.compile(r"""('[^']*'|"(?:\\.|[^"\\])*")|&&""")


def check(gate: GateInput) -> Iterator[CheckResult]:
    if line := gate.config.commands.lint:
        result = gate.commands.run(gate.tree, line).result("lint")
        if result.outcome == "failed" and is_as_on_the_base(gate, gate.tree):
            summary = f"{result.summary}, with no complaint that the base does not have"
            result = result.model_copy(update={"outcome": "passed", "caveat": "red_base", "summary": summary})
        yield result


def is_as_on_the_base(gate: GateInput, tree: str) -> bool:
    line = gate.config.commands.lint or ""
    # A red first step would hide what the later ones say.
    every_step = _AND.sub(lambda found: found[1] or ";", line)
    lines = [line] if every_step == line else [line, f"{every_step}\nexit 1"]
    return all(_says_no_more(gate, tree, base, each) for each in lines for base in gate.baselines)


def _says_no_more(gate: GateInput, tree: str, base: str, line: str) -> bool:
    now = gate.commands.run(tree, line)
    words = {word.removeprefix("./") for said in now.complaints for word in re.findall(r"[\w./-]*\w", said)}
    names = {re.sub(r"(?<![A-Za-z\d])\d+", "", path) for path in gate.store.files(tree)}
    # Lines that name no file, as from a linter that crashed or is missing, say nothing of the change.
    if (
        now.step
        or now.cut_short
        or words.isdisjoint(names)
        or any("bytes cut" in each for each in now.complaints)
    ):
        return False
    before = gate.commands.run(base, line, keep=True)
    return before.code == now.code and Counter(now.complaints) <= Counter(before.complaints)
