"""The check `lint`. A red linter is excused if it has no complaint that it does not have on the base."""

import re
from collections import Counter

from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.runs import without_numbers
from gitbeat.core.verdict import CheckResult

_AND = re.compile(r"""('[^']*'|"(?:\\.|[^"\\])*")|&&""")


def check(gate: GateInput) -> CheckResult | None:
    if not (line := gate.config.commands.lint):
        return None
    result = gate.commands.run(gate.tree, line, reuse=True).result("lint")
    if result.outcome == "failed" and is_as_on_the_base(gate, gate.tree):
        summary = f"{result.summary}, with no complaint that the base does not have"
        return result.model_copy(update={"outcome": "passed", "caveat": "red_base", "summary": summary})
    return result


def is_as_on_the_base(gate: GateInput, tree: str) -> bool:
    line = gate.config.commands.lint or ""
    # A red first step would hide what the later ones say.
    every_step = _AND.sub(lambda found: found[1] or ";", line)
    lines = [line] if every_step == line else [line, f"{every_step}\nexit 1"]
    return all(_says_no_more(gate, tree, base, each) for each in lines for base in gate.baselines)


def _says_no_more(gate: GateInput, tree: str, base: str, line: str) -> bool:
    now = gate.commands.run(tree, line)
    words = {word.removeprefix("./") for said in now.complaints for word in re.findall(r"[\w./-]*\w", said)}
    names = {without_numbers(path) for path in gate.store.files(tree)}
    # Lines that name no file, as from a linter that crashed or is missing, say nothing of the change.
    is_whole = not (now.step or now.cut_short or any("bytes cut" in each for each in now.complaints))
    if not is_whole or words.isdisjoint(names):
        return False
    before = gate.commands.run(base, line)
    moves = [each for each in gate.store.changes(base, tree) if each.status == "R"]
    old_paths = {without_numbers(each.path): without_numbers(each.old_path) for each in moves}
    unmoved = Counter[str]()
    for said, times in now.complaints.items():
        unmoved[re.sub(r"\w[\w./-]*\w", lambda path: old_paths.get(path[0], path[0]), said)] += times
    return before.code == now.code and unmoved <= Counter(before.complaints)
