"""The checks in order, cheapest first. The first failure that no person has waived is final."""

from collections.abc import Iterator, Sequence
from types import ModuleType

from gitbeat.core.gate import (
    acceptance,
    change,
    derived,
    judged,
    lint,
    prepare,
    proof,
    protected,
    scope,
    secrets,
    sight,
    size,
    tampering,
    test,
)
from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.output.signature import signature
from gitbeat.core.log.shapes import CheckResult, Verdict
from gitbeat.core.workspace.sandbox import STEPS

# Paths are judged before `prepare`, so that a manifest that is out of scope is never installed.
PACKAGE = (
    change,
    scope,
    protected,
    prepare,
    derived,
    secrets,
    size,
    lint,
    acceptance,
    test,
    sight,
    tampering,
    proof,
    judged,
)
LINT_AND_TEST = (lint, test)
FINDINGS = (sight, tampering, proof)
PLAN = (secrets, derived, lint)
BASE = (test, sight)
PERSON = (secrets, derived, lint, test)

CHECKS = {
    module.__name__.rpartition(".")[2]: module.__doc__ for module in PACKAGE if module not in (prepare, sight)
}
_STEPS = {
    "prepare": "the change is being set up and formatted",
    "sight": "the suite is being tried on a broken file",
}


def run_gate(gate: GateInput, modules: Sequence[ModuleType], *, keep_going: bool = False) -> Verdict:
    results = []
    for result in _results(gate, modules):
        if result.outcome == "failed" and result.check in gate.waived:
            waived = [
                each.model_copy(update={"standing": "waived"}) if each.standing == "refused" else each
                for each in result.findings
            ]
            results.append(result.model_copy(update={"outcome": "waived", "findings": waived}))
        elif result.outcome == "failed":
            # A model words the same no differently each time.
            words = "" if result.check == "judged" or result.findings else result.output
            mark = signature(f"{result.check} {result.criterion} {result.summary}") + signature(words)
            results.append(result.model_copy(update={"signature": mark}))
            if not keep_going or result.check in STEPS:
                break
        else:
            results.append(result)
    return Verdict(base=gate.base, tree=gate.tree, checks=results)


def _results(gate: GateInput, modules: Sequence[ModuleType]) -> Iterator[CheckResult]:
    for module in modules:
        name = module.__name__.rpartition(".")[2]
        step = f"the check `{name}` is running" if name in CHECKS else _STEPS[name]
        gate.shell.doing(step + " on the base" * (modules is BASE))
        yield from module.check(gate)
