"""Tries each criterion alone, for the whole branch against its merge base."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitbeat.core.gate.crosswise.proving import prove
from gitbeat.core.gate.input import GateInput
from gitbeat.core.log.shapes import Tick
from gitbeat.core.markdown import code
from gitbeat.core.plan.model import Criterion, WorkPackage
from gitbeat.core.text import one_line


def ticks(gate: GateInput, packages: Sequence[WorkPackage]) -> Iterator[Tick]:
    for package in packages:
        for criterion in package.criteria:
            if line := criterion.command(gate.config.commands):
                yield _tick(gate, package.id, criterion, line)


def _tick(gate: GateInput, task: str, criterion: Criterion, line: str) -> Tick:
    suite, shown = replace(gate.suite, line=line, whole=True, is_red=False), code(one_line(line))
    head = suite.head
    if head.code or head.cut_short:
        return Tick(
            task=task,
            criterion=criterion.id,
            proof="unproved",
            summary=f"{shown} {head.ending} on the finished branch",
        )
    gate.named += head.passed
    proving = prove(suite, None)
    # Its command may also run another criterion's tests, whose proof is not its own.
    if criterion.holds_already and proving.proof in ("unproved", "proved") and not head.ran_no_test:
        return Tick(
            task=task,
            criterion=criterion.id,
            proof="holds",
            summary=f"{shown} passes, and guards what worked already",
        )
    assert proving.proof != "not_needed"
    return Tick(task=task, criterion=criterion.id, proof=proving.proof, summary=f"{shown}: {proving.summary}")
