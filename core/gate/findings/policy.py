"""What becomes of a finding: it is shown, was declared in the plan, or gets a ruling."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from posixpath import splitext
from typing import NamedTuple

from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.findings.evidence import Evidence, finding_of, grouped
from gitbeat.core.gate.findings.wording import allowed_without_a_planner, names_it
from gitbeat.core.log.facts import finding_line
from gitbeat.core.log.shapes import REFUSABLE, CheckResult, Finding
from gitbeat.core.paths import Scope
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.text import clip, listed, one_line

MAX_FINDINGS = 200  # kept of one check


class Contested(NamedTuple):
    finding: Finding
    tests: list[tuple[str, str]]  # the old and new form of each


# Gives each finding back as allowed or refused, with a reason.
Ruler = Callable[[Sequence[Contested], str], list[Finding]]


@dataclass(frozen=True)
class Policy:
    """By default every finding is only shown."""

    packages: Sequence[WorkPackage] = ()  # whose declarations hold
    by_wording: bool = False  # their prose declares too, as in a person's plan or one of format 1
    refuses: bool = False
    ruler: Ruler | None = None  # None where no planner is configured
    settled: Sequence[Finding] = ()  # earlier in the item, and not to be asked again
    owes_a_test: bool = False  # an earlier attempt was refused for `proves_nothing`

    def settle(self, evidence: Sequence[Evidence], diff: Diff, *, ask: bool) -> list[Finding]:
        """Without `ask`, what would need a ruling is refused, as it is about to be waived."""
        groups = list(grouped(self._placed(each, diff) for each in evidence).values())
        findings = [finding_of(group) for group in groups]
        is_open = [
            self.refuses and bool(self.ruler) and each.kind in REFUSABLE and each.standing == "shown"
            for each in findings
        ]
        asked = [Contested(findings[at], _forms(group)) for at, group in enumerate(groups) if is_open[at]]
        if ask and asked and self.ruler and not any(each.standing == "refused" for each in findings):
            answers = iter(self.ruler(asked, diff.tree))
            findings = [next(answers) if is_open[at] else each for at, each in enumerate(findings)]
        elif not ask:
            findings = [
                each.model_copy(update={"standing": "refused"}) if is_open[at] else each
                for at, each in enumerate(findings)
            ]
        return sorted(findings, key=lambda each: (each.standing != "refused", each.kind not in REFUSABLE))[
            :MAX_FINDINGS
        ]

    def _placed(self, evidence: Evidence, diff: Diff) -> Evidence:
        if evidence.kind not in REFUSABLE:
            return evidence
        if self._is_declared(evidence, diff):
            return replace(evidence, standing="declared")
        if earlier := next((each for each in reversed(self.settled) if _is_about(each, evidence)), None):
            return (
                replace(evidence, standing=earlier.standing, reason=earlier.reason)
                if earlier.standing != "shown"
                else evidence
            )
        if (
            self.refuses
            and not self.ruler
            and evidence.is_plain
            and not any(allowed_without_a_planner(each, evidence, diff) for each in self.packages)
        ):
            return replace(evidence, standing="refused")
        return evidence

    def _is_declared(self, evidence: Evidence, diff: Diff) -> bool:
        if evidence.kind == "proves_nothing":
            criteria = [
                each for package in self.packages for each in package.criteria if each.kind != "manual"
            ]
            runnable = [each for each in criteria if each.kind != "judged"] or criteria
            return bool(runnable) and all(each.holds_already for each in runnable)
        entries = (entry for package in self.packages for entry in package.changes_tests)
        worded = (names_it(package, evidence, diff) for package in self.packages if self.by_wording)
        return any(_covers(entry, evidence) for entry in entries) or any(worded)


def result_of(check: str, findings: list[Finding]) -> CheckResult:
    refused = [each for each in findings if each.standing == "refused"]
    lines = [f"{finding_line(each)}\n  {_reason(each)}" for each in refused]
    return CheckResult(
        check=check,
        outcome="failed" if refused else "passed",
        summary=listed(map(finding_line, refused), 2),
        output=clip("\n".join(lines), 4000),
        findings=findings,
    )


def _reason(finding: Finding) -> str:
    if finding.reason:
        return f"The planner ruled against it: {one_line(finding.reason, 600)}"
    return "Restore it or, if that is meant, name it in the package's `changes_tests`."


def _forms(group: list[Evidence]) -> list[tuple[str, str]]:
    return [
        (each.old.text if each.old else "", each.new.text if each.new else "")
        for each in group
        if each.old or each.new
    ]


def _is_about(finding: Finding, evidence: Evidence) -> bool:
    """A refusal holds for its test, whichever way the next attempt takes to change it."""
    if (finding.kind == "proves_nothing") != (
        evidence.kind == "proves_nothing"
    ) or finding.kind not in REFUSABLE:
        return False
    if evidence.test:
        return evidence.test in finding.tests and (
            finding.standing == "refused" or finding.kind == evidence.kind
        )
    return not finding.tests and (finding.kind, finding.path) == (evidence.kind, evidence.path)


def _covers(entry: str, evidence: Evidence) -> bool:
    """An entry is a file, a folder or a glob, or a test's id as a runner would take it."""
    path, *names = (evidence.test or evidence.path).split("::")
    file, *wanted = entry.removeprefix("./").replace(" > ", "::").split("::")
    if any(each in Scope([file.rstrip("/")]) for each in (path, evidence.path)):
        return _within(wanted, names)
    dotted = ".".join([splitext(path)[0].replace("/", "."), *names])
    return bool(names) and (
        _within([file, *wanted], names)
        or entry == " ".join(names)
        or (f".{entry}." in f".{dotted}." and "." in entry)
    )


def _within(wanted: Sequence[str], names: Sequence[str]) -> bool:
    rest = iter(names)
    return all(
        any(each in (want, want.partition("[")[0]) or fnmatchcase(each, want) for each in rest)
        for want in wanted
    )
