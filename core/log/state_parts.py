"""The parts of an item's state. The files in fold/ keep them."""

from dataclasses import dataclass, field

from gitbeat.core.log import events as ev
from gitbeat.core.log.draft import Draft
from gitbeat.core.log.task import Task
from gitbeat.core.plan.model import Plan, WorkPackage, digest
from gitbeat.core.verdict import CheckResult, Finding, Verdict

WARN_AT = 0.75


@dataclass
class Spend:
    usd: float = 0
    beats: int = 0
    hours: float = 0
    runs: list[ev.Spent] = field(default_factory=list)
    # None stands for a cost that is unknown.
    by_role: dict[str, float | None] = field(default_factory=dict)
    by_task: dict[str, float | None] = field(default_factory=dict)


@dataclass
class Conversation:
    """What people have said, and what they have been told."""

    sources: set[str] = field(default_factory=set)  # the comments and other remarks that are answered
    notices: list[ev.Event] = field(default_factory=list)
    told: set[str] = field(default_factory=set)
    request: ev.Requested | None = None  # the first
    messages: list[ev.Event] = field(default_factory=list)  # people's words about the plan
    last_heard: int = 0  # the last seq that the planner has answered
    may_keep_plan: bool = False  # all that it has not answered is plain comments on the plan
    quoted: set[str] = field(default_factory=set)  # the keys and sources of what the requests hold
    quoted_in_asks: set[str] = field(default_factory=set)  # only the planner reads those
    read_untrusted: bool = False
    question: ev.Questioned | None = None
    listening: ev.Questioned | None = None  # replies count until the planner has spoken again
    asks: list[ev.Asked] = field(default_factory=list)  # those that wait for their answer
    asked: dict[str, ev.Asked] = field(default_factory=dict)  # all, by op
    waivers: list[ev.Waived] = field(default_factory=list)
    void: set[int] = field(default_factory=set)  # the seq of each order that was taken back
    to_hear_again: set[str] = field(default_factory=set)  # the sources that those named

    @property
    def last_message(self) -> int:
        return self.messages[-1].seq if self.messages else 0

    @property
    def has_message(self) -> bool:
        return self.last_message > self.last_heard


@dataclass
class Planning:
    draft: Draft | None = None
    planned: ev.Planned | None = None
    persons_plan: str | None = None  # the hash of the last plan that a person wrote
    branch_plan: str | None = None  # the hash of the plan that the branch holds
    uncommitted: bool = False  # the plan is meant for the branch, and has not reached it
    hold: bool = False  # a person asked to see the plan first
    approval_requested: bool = False
    shown: ev.ApprovalRequested | None = None  # the first of this wait: replies count through its revisions
    approval: ev.Approved | None = None
    vouched: bool = False  # a person wrote or approved the plan, or the one that it amends
    before: list[WorkPackage] = field(default_factory=list)  # what the last revision replaced
    repair: ev.Amended | ev.FixAdded | None = None  # the form of a repair that waits for approval

    @property
    def plan(self) -> Plan | None:
        return self.planned.plan if self.planned else None

    @property
    def is_approved(self) -> bool:
        return bool(self.planned and self.approval and self.approval.plan_hash == self.planned.plan_hash)

    @property
    def approval_reason(self) -> str | None:
        """Return why the plan, or a repair, may not run yet."""
        if self.repair:
            return self.repair.needs_approval
        if not self.planned or self.is_approved:
            return None
        return self.planned.needs_approval or ("you asked to see the plan first" if self.hold else None)

    @property
    def proposal(self) -> str:
        """Return the hash that an approval would bind to."""
        if self.repair and self.repair.package:
            return digest(self.repair.package)
        return self.planned.plan_hash if self.planned else ""

    def drop_repair(self) -> None:
        self.repair, self.approval_requested, self.shown = None, False, None


@dataclass
class Branch:
    """The work branch, its base and its pull request."""

    name: str = ""
    base: str = ""
    adopted: bool = False  # it is that of a person's own pull request
    start: str | None = None  # the base's commit that it grows from
    head: str | None = None
    head_is_ours: bool = False
    ungated_push: bool = False
    wants_merge: bool = False
    baseline: ev.BaseChecked | None = None
    review: ev.Reviewed | None = None
    unreviewed: bool = False  # it has gained a package, or has moved under a blocking point
    review_repairs: int = 0  # that the review has asked for since the last package
    release: ev.ReleaseGated | None = None
    ci_seen: ev.CiSeen | None = None
    ci_response: ev.CiChecked | None = None  # what was last done about a failure
    ci_rerun: ev.CiChecked | None = None
    pull: ev.PullOpened | None = None

    @property
    def tip(self) -> str | None:
        """Return the commit that the next one goes on."""
        return self.head or self.start

    @property
    def released(self) -> Verdict | None:
        """Return the release gate's verdict on the current head."""
        return self.release.verdict if self.release and self.release.head == self.head else None

    @property
    def review_findings(self) -> list[Finding]:
        """Return the review's findings, but for those whose tests a later commit has made pass."""
        cleared = self.release.cleared if self.release else []
        return [each for each in self.review.findings if each.test_file not in cleared] if self.review else []

    @property
    def needs_release(self) -> bool:
        """On a person's own pull request, only our commits are ours to check."""
        return not self.released and (self.head_is_ours or not self.adopted)

    def fails_as_the_base_did(self, failure: CheckResult) -> bool:
        return bool(
            self.baseline and failure.signature and self.baseline.result.signature == failure.signature
        )


@dataclass
class PullGate:
    """The gate for anyone's change, on this item's pull request."""

    request: ev.GateRequested | None = None  # the latest
    due: bool = False
    result: ev.PullGated | None = None


@dataclass
class Repairs:
    added: int = 0
    unasked: int = 0  # how many no person asked for, since the last stop
    requests: list[ev.FixRequested] = field(default_factory=list)  # those that have no package yet
    notes_taken: set[int] = field(default_factory=set)
    declined: list[Task] = field(default_factory=list)


@dataclass
class Accounting:
    claim: ev.Claimed | None = None
    dead_claims: int = 0
    budget: ev.Budgeted | None = None
    spent: Spend = field(default_factory=Spend)
    packets: int = 0
    ops: dict[str, ev.OpStarted] = field(default_factory=dict)  # those that are open

    @property
    def exhausted(self) -> str | None:
        """Return which part of the budget is spent."""
        return self._used(1)

    @property
    def running_low(self) -> str | None:
        return self._used(WARN_AT)

    def _used(self, share: float) -> str | None:
        parts = ("usd", "beats", "hours") if self.budget else ()
        return next(
            (part for part in parts if getattr(self.spent, part) >= share * getattr(self.budget, part)), None
        )

    def op_of(self, task: Task) -> ev.OpStarted | None:
        return next((op for op in self.ops.values() if op.task == task.id), None)
