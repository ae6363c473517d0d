"""The reviewer's tools. It reads and searches the new code, and runs things on both sides at once."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from pydantic import BaseModel, Field

from gitbeat.core.agents.tools import READING, Toolbox, ToolError, told
from gitbeat.core.review.claims import TestFile, fault_in, fault_in_path
from gitbeat.core.review.sides import WORDS, Side, Sides
from gitbeat.core.text import clip

SIDE_CHARS, FEW_LINES = 5000, 20
_SIDES: tuple[Side, Side] = ("old", "new")


class Compare(BaseModel):
    """Add one new file to the old and to the new code, run it on each, and see both results. Nothing is kept."""

    path: str = Field(description="Where the file goes")
    source: str
    command: str = Field(
        "",
        description="A shell line, like the test command, that runs it as a script. By default it runs as a test",
    )


@dataclass(frozen=True)
class ReviewersToolbox(Toolbox):
    tools: Sequence[type[BaseModel]] = (*READING, Compare)
    sides: Sides = field(kw_only=True)
    # No run here may stand in for one of the two attempts that confirm a claim.
    _attempts: Iterator[int] = field(default_factory=lambda: count(3))

    def _compare(self, given: Compare) -> str:
        gate, test = self.sides.gate, TestFile(path=given.path, source=given.source)
        if fault := fault_in_path(gate, given.path) if given.command else fault_in(gate, test):
            raise ToolError(f"It was not run, since it {fault}.")
        run = self._as_a_script if given.command else self._as_a_test
        old, new = (run(side, given) for side in _SIDES)
        if old == new:
            return f"[both sides alike] {old}"
        if given.command and old.count("\n") > FEW_LINES:
            lines = difflib.unified_diff(
                old.splitlines(), new.splitlines(), "old code", "new code", n=3, lineterm=""
            )
            return "\n".join(["[only what differs]", *lines])
        return f"[old code] {clip(old, SIDE_CHARS)}\n\n[new code] {clip(new, SIDE_CHARS)}"

    def _as_a_script(self, side: Side, given: Compare) -> str:
        tree = self.sides.tree(side, {given.path: given.source})
        return "\n" + told(self.sides.gate.commands.try_out(tree, given.command, self.sides.seconds))

    def _as_a_test(self, side: Side, given: Compare) -> str:
        result = self.sides.run(side, {given.path: given.source}, next(self._attempts))[given.path]
        rows = (each for each in result.run.results or () if each.path == given.path and each.names)
        lines = [f"{each.outcome}: {each.id.partition('::')[2]}" for each in rows]
        output = "" if result.state in ("passed", "flooded") else result.run.output or result.run.unreadable
        return "\n".join([f"The file {WORDS[result.state]}.", *lines[:40], output]).strip()
