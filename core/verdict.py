"""What the gate reports. The log stores it as it is."""

from typing import Literal, NamedTuple

from pydantic import Field

from gitbeat.core.markdown import code
from gitbeat.core.shape import ObjectId, Shape

MAX_TESTS = 100  # A check or a finding names at most this many in the log and in JSON.


class Kind(NamedTuple):
    title: str  # It heads the finding for a reader who has not met the kind.
    refuses: bool  # It fails `--strict`, and in gitbeat's own work it needs a declaration or a ruling.


# Where one edit draws several kinds, the first of them here is its finding.
KINDS = {
    "regression": Kind("Something that worked now fails", True),
    "unmet": Kind("Something that was asked for does not hold", True),
    "merge_lost": Kind("A merge undid a change of one side", True),
    "test_removed": Kind("A test no longer runs", True),
    "expectation_changed": Kind("A test now expects something else", True),
    "test_weakened": Kind("A test checks less than it did", True),
    "checks_changed": Kind("The settings of the checks changed", True),
    "proves_nothing": Kind("A test proves nothing", True),
    "suppression": Kind("A check is silenced or sidestepped", False),
    "untested": Kind("No test of the change needs this edit", False),
    "related": Kind("A sibling case fails, as it did before", False),
}
REFUSABLE = tuple(name for name, kind in KINDS.items() if kind.refuses)

Proof = Literal["proved", "unproved", "not_needed", "unknown"]
# "allowed" and "refused" are the planner's rulings.
Standing = Literal["shown", "declared", "allowed", "refused", "waived"]
Result = Literal["proves", "passes", "fails", "skipped", "not_collected", "cannot_fail"]


class Finding(Shape):
    """What one edit does to the tests or the checks, or what a test of the review shows."""

    kind: str = Field(description="A later release may add kinds.")
    path: str
    line: int | None = None
    tests: list[str] = []
    summary: str = Field(description="Of the review's, the reviewer's own words.")
    old: str = Field("", description="The lines that the edit took away, or a test's result on the old code.")
    new: str = Field("", description="The lines that it put in their place, or the result on the new code.")
    source: str = Field("", description="The review's test.")
    input: str = Field("", description="The line at which that test fails.")
    quote: str = Field("", description="The words of the request that it checks.")
    output: str = Field("", description="The failure that the finding rests on.")
    only_shown: bool = Field(False, description="No run bears it out, so it refuses nothing.")
    standing: Standing = "shown"
    reason: str = Field("", description="The planner's words, for a ruling.")

    @property
    def refuses(self) -> bool:
        return self.kind in REFUSABLE and not self.only_shown

    @property
    def title(self) -> str:
        return KINDS[self.kind].title if self.kind in KINDS else self.kind

    @property
    def test_file(self) -> str:
        return self.tests[0].partition("::")[0] if self.tests else ""

    @property
    def marks(self) -> set[tuple[str, str]]:
        return {(self.kind, each) for each in self.tests or [self.path]}


class ChangedTest(Shape):
    """A test that the change added, edited or removed. `result` is None where no run told."""

    id: str
    path: str
    line: int | None = None
    change: Literal["added", "edited", "removed"]
    result: Result | None = None


class CheckResult(Shape):
    check: str
    outcome: Literal["passed", "failed", "waived", "skipped"]
    summary: str = ""
    criterion: str | None = None
    command: str | None = None
    output: str = ""  # the telling part, for a failure; a judge's reason
    caveat: Literal["flaky", "nothing_new", "red_base"] | None = None  # of a pass
    signature: str | None = None  # equal for the same failure, whatever its timings and paths
    findings: list[Finding] = []
    proof: Proof | None = None
    tests: list[str] = Field(
        [], description="Those that prove the change or, on a red base, that failed already."
    )


class Point(Shape):
    """A reviewer's opinion, which no test bears out."""

    text: str
    path: str | None = None
    line: int | None = None
    blocking: bool = False


class Review(Shape):
    """What a review gave besides its findings."""

    summary: str = ""
    points: list[Point] = []
    dropped: list[str] = Field([], description="Why each claim whose test did not bear it out was dropped.")
    not_reached: list[str] = []
    problem: str | None = Field(None, description="Why the review did not come to its end.")


class Verdict(Shape):
    """What the gate found in `tree`, compared with the commit `base`."""

    base: ObjectId
    tree: ObjectId
    checks: list[CheckResult]
    tests: list[ChangedTest] = []
    support: list[str] = Field([], description="The files in which something changed that the tests use.")
    not_checked: list[str] = Field([], description="What the gate did not run or could not tell.")
    review: Review | None = None

    @property
    def failure(self) -> CheckResult | None:
        return next((result for result in self.checks if result.outcome == "failed"), None)

    @property
    def passed(self) -> bool:
        return self.failure is None

    @property
    def findings(self) -> list[Finding]:
        return [finding for result in self.checks for finding in result.findings]

    @property
    def proof(self) -> CheckResult | None:
        return next((result for result in self.checks if result.proof), None)


def check_result(check: str, problem: str | None, output: str = "") -> CheckResult:
    """Return a failure that says `problem`, or a pass if there is none."""
    return CheckResult(
        check=check, outcome="failed" if problem else "passed", summary=problem or "", output=output
    )


def finding_line(finding: Finding) -> str:
    place = finding.path + (f":{finding.line}" if finding.line else "")
    summary = f"in the reviewer's view, “{finding.summary}”" if finding.source else finding.summary
    return f"`{finding.kind}` at {code(place)}: {summary}"
