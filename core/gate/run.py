"""The checks in order, cheapest first. The first failure that no person has waived is final."""

from collections.abc import Sequence
from types import ModuleType

from gitbeat.core.gate import (
    acceptance,
    change,
    derived,
    judged,
    lint,
    prepare,
    protected,
    scope,
    secrets,
    size,
    tampering,
    test,
)
from gitbeat.core.gate.input import Check, GateInput
from gitbeat.core.gate.output.signature import signature
from gitbeat.core.log.shapes import Verdict

# Paths are judged before `prepare`, so that a manifest that is out of scope is never installed.
PACKAGE = (
    change,
    scope,
    protected,
    prepare,
    derived,
    secrets,
    size,
    tampering,
    lint,
    acceptance,
    test,
    judged,
)
RELEASE = (lint, test)
PLAN = (secrets, derived, lint)
BASE = (test,)
PERSON = (secrets, derived, lint, test)

CHECKS = {module.__name__.rpartition(".")[2]: module.__doc__ for module in PACKAGE if module is not prepare}


def run_gate(gate: GateInput, modules: Sequence[ModuleType]) -> Verdict:
    checks: list[Check] = [module.check for module in modules]
    results = []
    for result in (result for check in checks for result in check(gate)):
        if result.outcome == "failed" and result.check in gate.waived:
            results.append(result.model_copy(update={"outcome": "waived"}))
        elif result.outcome == "failed":
            # A judge words the same no differently each time.
            words = "" if result.check == "judged" else result.output
            mark = signature(f"{result.check} {result.criterion} {result.summary}") + signature(words)
            results.append(result.model_copy(update={"signature": mark}))
            break
        else:
            results.append(result)
    return Verdict(base=gate.base, tree=gate.tree, checks=results)
