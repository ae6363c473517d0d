"""What becomes of a finding in gitbeat's own work: it is shown, was declared in the plan, or gets a ruling."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from posixpath import splitext

from gitbeat.core.paths import Scope
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.text import clip, listed, one_line
from gitbeat.core.verdict import CheckResult, Finding, Standing, finding_line

MAX_FINDINGS = 200  # kept of one check

# Given findings and the tree, it gives each back as allowed or refused, with a reason.
Ruler = Callable[[Sequence[Finding], str], list[Finding]]


@dataclass(frozen=True)
class Policy:
    packages: Sequence[WorkPackage]  # whose declarations hold
    refuses: bool = True  # Otherwise what is not declared is only shown.
    ruler: Ruler | None = None  # With none, only a person's waiver lets such a finding pass.
    settled: Sequence[Finding] = ()  # earlier in the item, and not to be asked again
    owes_a_test: bool = False  # An earlier attempt was refused for `proves_nothing`.

    def settle(self, result: CheckResult, tree: str, *, ask: bool) -> CheckResult:
        """Without `ask`, what would need a ruling is refused, as it is about to be waived."""
        findings = [self._placed(each) for each in result.findings]
        undecided = [each for each in findings if self.refuses and each.refuses and each.standing == "shown"]
        if not (ask and self.ruler):
            answers = [each.model_copy(update={"standing": "refused"}) for each in undecided]
        elif undecided and not any(each.standing == "refused" for each in findings):
            answers = self.ruler(undecided, tree)
        else:
            answers = undecided
        findings = [*answers, *(each for each in findings if each not in undecided)]
        findings.sort(key=lambda each: (each.standing != "refused", not each.refuses))
        result = result.model_copy(update={"findings": findings[:MAX_FINDINGS]})
        if not (refused := [each for each in findings if each.standing == "refused"]):
            return result
        summary, output = (
            listed(map(finding_line, refused), 2),
            clip("\n".join(map(_explained, refused)), 4000),
        )
        return result.model_copy(update={"outcome": "failed", "summary": summary, "output": output})

    def _placed(self, finding: Finding) -> Finding:
        """A finding about several tests stands as the least settled of them does."""
        if not finding.refuses:
            return finding
        each_test = [self._standing(finding, test) for test in finding.tests or [""]]
        order = ("refused", "shown", "waived", "allowed", "declared")
        standing, reason = min(each_test, key=lambda each: order.index(each[0]))
        return finding.model_copy(update={"standing": standing, "reason": reason})

    def _standing(self, finding: Finding, test: str) -> tuple[Standing, str]:
        if self._is_declared(finding, test):
            return "declared", ""
        earlier = next((each for each in reversed(self.settled) if _is_about(each, finding, test)), None)
        return (earlier.standing, earlier.reason) if earlier else ("shown", "")

    def _is_declared(self, finding: Finding, test: str) -> bool:
        if finding.kind == "proves_nothing":
            criteria = [
                each for package in self.packages for each in package.criteria if each.kind != "manual"
            ]
            runnable = [each for each in criteria if each.kind != "judged"] or criteria
            return bool(runnable) and all(each.holds_already for each in runnable)
        if finding.kind == "merge_lost":
            return False
        entries = (entry for package in self.packages for entry in package.changes_tests)
        return any(_covers(entry, finding.path, test) for entry in entries)


def _explained(finding: Finding) -> str:
    if finding.reason:
        advice = f"The planner ruled against it: {one_line(finding.reason, 600)}"
    elif finding.kind == "merge_lost":
        advice = "Keep the changes of both sides."
    elif finding.kind == "proves_nothing":
        advice = "Write a test that fails without the change or, for a refactoring, mark the criteria `holds_already`."
    else:
        advice = "Restore it or, if that is meant, name it in the package's `changes_tests`."
    evidence = finding.output or "\n".join(filter(None, [finding.old, finding.new]))
    return "\n".join(filter(None, [finding_line(finding), f"  {advice}", clip(evidence, 600)]))


def _is_about(earlier: Finding, finding: Finding, test: str) -> bool:
    """A refusal holds for its test, whichever way the next attempt takes to change it."""
    if (earlier.kind == "proves_nothing") != (finding.kind == "proves_nothing") or not earlier.refuses:
        return False
    if test:
        return test in earlier.tests and (earlier.standing == "refused" or earlier.kind == finding.kind)
    return not earlier.tests and (earlier.kind, earlier.path) == (finding.kind, finding.path)


def _covers(entry: str, edited: str, test: str) -> bool:
    """Tell whether a declaration covers a test. It is a file, a folder, a glob, or a test's id as a runner takes it."""
    path, *names = (test or edited).split("::")
    file, *wanted = entry.removeprefix("./").replace(" > ", "::").split("::")
    if any(each in Scope([file.rstrip("/")]) for each in (path, edited)):
        return _within(wanted, names)
    dotted = ".".join([splitext(path)[0].replace("/", "."), *names])
    is_dotted_id = f".{entry}." in f".{dotted}." and "." in entry
    return bool(names) and (_within([file, *wanted], names) or entry == " ".join(names) or is_dotted_id)


def _within(wanted: Sequence[str], names: Sequence[str]) -> bool:
    rest = iter(names)
    return all(
        any(each in (want, want.partition("[")[0]) or fnmatchcase(each, want) for each in rest)
        for want in wanted
    )
