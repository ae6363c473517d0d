"""Fails when the whole suite does, twice. Runs for L2, where no `verify` can run, and as the release gate."""

from collections.abc import Iterator

from gitbeat.core.gate.input import GateInput
from gitbeat.core.log.shapes import CheckResult


def check(gate: GateInput) -> Iterator[CheckResult]:
    package, line = gate.package, gate.config.commands.test
    if package and not gate.high_risk and any(each.kind in ("test", "command") for each in package.criteria):
        return
    if not line:
        summary = "no tests were run, since `commands.test` is not set in .gitbeat/config.yaml"
        yield CheckResult(check="test", outcome="skipped", summary=summary)
        return
    first = gate.run("test", line)
    if first.outcome == "passed" or first.check != "test":
        yield first
    elif (second := gate.run("test", line)).outcome == "passed":
        summary = f"{second.summary} only when run again, so the suite is flaky"
        yield second.model_copy(update={"summary": summary, "caveat": "flaky", "output": first.output})
    else:
        yield second
