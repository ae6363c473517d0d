"""Fails when a criterion's `verify` does. For a test id, running no test is a failure."""

from collections.abc import Iterator
from dataclasses import replace

from gitbeat.core.gate.crosswise.proving import is_switched_off
from gitbeat.core.gate.input import GateInput, check_result
from gitbeat.core.log.shapes import CheckResult
from gitbeat.core.markdown import code


def check(gate: GateInput) -> Iterator[CheckResult]:
    assert gate.package
    for criterion in gate.package.criteria:
        line = criterion.command(gate.config.commands)
        if line and criterion.kind == "test":
            result = _test(gate, line)
        elif line:
            result = gate.commands.run(gate.tree, line, with_services=True).result("acceptance")
        elif criterion.kind == "test":
            problem = f"{code(criterion.verify or '')} is a test id, and `commands.test_one` is not set"
            result = check_result("acceptance", problem)
        else:
            continue
        yield result.model_copy(update={"criterion": criterion.id})


def _test(gate: GateInput, line: str) -> CheckResult:
    suite = replace(gate.suite, line=line, whole=True)
    run = suite.head
    if not (run.ok and run.ran_no_test):
        return run.result("acceptance")
    if run.results and not any(is_switched_off(suite, each) for each in run.results):
        summary = "its test is skipped on this machine"
        return CheckResult(check="acceptance", outcome="skipped", summary=summary, command=line)
    return replace(run, ending="ran no test").result("acceptance")
