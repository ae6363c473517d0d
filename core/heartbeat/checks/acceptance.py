"""Fails when a criterion's `verify` does. For a test id, running no test is a failure."""

from collections.abc import Iterator
from dataclasses import replace

from gitbeat.core.gate.criteria import is_skipped_only_here
from gitbeat.core.gate.input import GateInput
from gitbeat.core.markdown import code
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.verdict import CheckResult, check_result


def check(gate: GateInput, package: WorkPackage) -> Iterator[CheckResult]:
    gate.announce("acceptance")
    for criterion in package.criteria:
        line = criterion.command(gate.config.commands)
        if line and criterion.kind == "test":
            result = _test(gate, line)
        elif line:
            result = gate.commands.run(gate.tree, line, with_services=True, reuse=True).result("acceptance")
        elif criterion.kind == "test":
            problem = f"{code(criterion.verify or '')} is a test id, and `commands.test_one` is not set"
            result = check_result("acceptance", problem)
        else:
            continue
        yield result.model_copy(update={"criterion": criterion.id})


def _test(gate: GateInput, line: str) -> CheckResult:
    run = gate.commands.test(gate.tree, line, reuse=True)
    if not (run.ok and run.ran_no_test):
        return run.result("acceptance")
    if is_skipped_only_here(gate, run):
        summary = "its test is skipped on this machine"
        return CheckResult(check="acceptance", outcome="skipped", summary=summary, command=line)
    return replace(run, ending="ran no test").result("acceptance")
