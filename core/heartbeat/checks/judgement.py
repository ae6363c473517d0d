"""Gathers checks into a verdict. The first failure that no person has waived is final."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.run import run_gate
from gitbeat.core.languages.failures.signature import signature
from gitbeat.core.verdict import CheckResult, Verdict


class Judgement:
    def __init__(self, gate: GateInput, waived: Collection[str] = ()) -> None:
        self.gate, self.waived = gate, waived
        self._verdict = Verdict(base=gate.base, tree=gate.tree, checks=[])

    @property
    def verdict(self) -> Verdict:
        return self._verdict.model_copy(update={"tree": self.gate.tree})

    def add(self, results: Iterable[CheckResult]) -> None:
        """Keep a check's results. After a failure, a check that yields them is not even started."""
        for result in results if self._verdict.passed else ():
            checks = [*self._verdict.checks, settled(result, self.waived)]
            self._verdict = self._verdict.model_copy(update={"checks": checks})
            if not self._verdict.passed:
                break

    def run(self, *checks: str) -> None:
        """Run these checks of the gate, one after the other."""
        for check in checks:
            self.add(self.report(check).checks)

    def report(self, *checks: str) -> Verdict:
        """Return what the gate says, and keep all of that but its checks, which are for the caller to add."""
        report = run_gate(replace(self.gate, checks=checks if self._verdict.passed else ()))
        known = self._verdict
        self._verdict = known.model_copy(
            update={
                "tests": [*known.tests, *report.tests],
                "support": [*known.support, *report.support],
                "not_checked": list(dict.fromkeys([*known.not_checked, *report.not_checked])),
            }
        )
        return report


def settled(result: CheckResult, waived: Collection[str]) -> CheckResult:
    """Return a failure as waived, or else with the signature by which it is known again."""
    if result.outcome != "failed":
        return result
    if result.check in waived:
        findings = [
            each.model_copy(update={"standing": "waived"}) if each.standing == "refused" else each
            for each in result.findings
        ]
        return result.model_copy(update={"outcome": "waived", "findings": findings})
    # A model words the same no differently each time.
    words = "" if result.check == "judged" or result.findings else result.output
    mark = signature(f"{result.check} {result.criterion} {result.summary}") + signature(words)
    return result.model_copy(update={"signature": mark})
