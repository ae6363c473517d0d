"""Tries each criterion alone, for the whole branch against its merge base."""

from collections.abc import Iterator, Sequence

from gitbeat.core.gate.criteria import prove_command
from gitbeat.core.gate.input import GateInput
from gitbeat.core.log.shapes import Tick
from gitbeat.core.markdown import code
from gitbeat.core.plan.model import Criterion, WorkPackage
from gitbeat.core.text import one_line


def ticks(gate: GateInput, packages: Sequence[WorkPackage]) -> Iterator[Tick]:
    for package in packages:
        for criterion in package.criteria:
            if line := criterion.command(gate.config.commands):
                proof, summary = _tried(gate, criterion, line)
                tick = {"task": package.id, "criterion": criterion.id, "proof": proof, "summary": summary}
                yield Tick.model_validate(tick)


def _tried(gate: GateInput, criterion: Criterion, line: str) -> tuple[str, str]:
    run, shown = gate.commands.test(gate.tree, line, reuse=True), code(one_line(line))
    if run.code or run.cut_short:
        return "unproved", f"{shown} {run.ending} on the finished branch"
    proving = prove_command(gate, run)
    # Its command may also run another criterion's tests, whose proof is not its own.
    if criterion.holds_already and proving.proof in ("unproved", "proved") and not run.ran_no_test:
        return "holds", f"{shown} passes, and guards what worked already"
    return proving.proof, f"{shown}: {proving.summary}"
