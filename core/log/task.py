"""One package's progress."""

from dataclasses import dataclass, field

from gitbeat.core.log import events as ev
from gitbeat.core.log.shapes import Debrief
from gitbeat.core.plan.model import Risk, WorkPackage
from gitbeat.core.verdict import CheckResult, Verdict

MAX_ATTEMPTS = 3
MAX_AMENDMENTS = 3
BLOCKED = "blocked"  # stands where a failed check would, though none ran


@dataclass(frozen=True)
class Failure:
    packet: ev.PacketGenerated
    result: ev.Implemented
    check: CheckResult


@dataclass
class Task:
    package: WorkPackage
    written_against: str
    raised: str | None = None  # why path rules make it L2
    fix: ev.FixAdded | None = None
    requests: list[ev.FixRequested] = field(default_factory=list)  # A repair was made for these.

    # The open attempt or, once there is a commit, the one that made it.
    packet: ev.PacketGenerated | None = None
    result: ev.Implemented | None = None
    verdict: Verdict | None = None
    commit: str | None = None
    debrief: Debrief | None = None

    attempts: int = 0
    failures: list[Failure] = field(default_factory=list)  # since the last replan, or a person's last word
    last_failure: Failure | None = None
    rebound: dict[str, str] = field(default_factory=dict)
    advice: list[str] = field(default_factory=list)
    start_clean: bool = False
    resubmitted: bool = False  # the open attempt is one that an amendment allowed
    amendments: int = 0
    answered: int = 0  # the last attempt that an amendment answered
    updated_with: str | None = None  # Its attempts hold what this `update` wrote.
    # A repair has its latest amendment, the form of it that a person approved, and that approval.
    amended: ev.Amended | None = None
    approved_form: ev.Amended | ev.FixAdded | None = None
    approval: ev.Approved | None = None
    replanned: bool = False
    taken_over: bool = False
    rescue: str | None = None

    @property
    def id(self) -> str:
        return self.package.id

    @property
    def title(self) -> str:
        """Return what it changed. Of most repairs, only the executor can say that."""
        subject = self.result.report.subject if self.commit and self.result else ""
        return subject or self.package.title

    @property
    def by_plain_code(self) -> bool:
        return bool(self.result and self.result.actor.role == "orchestrator")

    @property
    def bound(self) -> WorkPackage:
        """Return the package with the paths that its attempt was given, where any had moved."""
        return (self.packet and self.packet.bound) or self.package

    @property
    def risk(self) -> Risk:
        return "L2" if self.raised else self.package.risk

    @property
    def stuck(self) -> str | None:
        """Return why another attempt like the last would be wasted."""
        if len(self.failures) < 2:
            return None
        *earlier, last = self.failures
        if any(each.result.tree == last.result.tree for each in earlier):
            return "the diff did not change"
        if any(each.check.signature == last.check.signature for each in earlier):
            return "the same failure came twice"
        return f"{MAX_ATTEMPTS} attempts in a row failed" if len(self.failures) >= MAX_ATTEMPTS else None

    @property
    def obstacle(self) -> Failure | None:
        """Return the last attempt, if only the plan was in its way and the planner has not been asked."""
        last = self.failures[-1] if self.failures and not self.packet and not self.stuck else None
        due = last and last.check.check in (BLOCKED, "scope") and last.packet.attempt > self.answered
        return last if due and self.amendments < MAX_AMENDMENTS else None

    @property
    def review_tests(self) -> dict[str, str]:
        """Return the source of each test that the review has for this repair, by its path."""
        return {each.test_file: each.source for each in self.fix.findings} if self.fix else {}

    @property
    def is_disputed(self) -> bool:
        """Tell whether the review's tests cannot be made to pass, or the executor will not and asks for no file."""
        last = self.failures[-1] if self.review_tests and self.failures and not self.packet else None
        objects = last and last.check.check == BLOCKED and not last.result.report.needs
        return bool(objects or (last and self.stuck and self.replanned))

    @property
    def status(self) -> str:
        if self.commit:
            return "done"
        if self.stuck:
            return "stuck"
        return "working" if self.packet or self.last_failure else "pending"

    def close_attempt(self) -> None:
        self.packet = self.result = self.verdict = None
        self.resubmitted = False
