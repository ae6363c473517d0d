"""What a log's events add up to."""

from dataclasses import dataclass, field
from datetime import datetime

from gitbeat.core.log import events as ev
from gitbeat.core.log.draft import Draft
from gitbeat.core.log.shapes import Actor, CherryPick
from gitbeat.core.log.task import Task
from gitbeat.core.plan.model import Plan, WorkPackage, digest
from gitbeat.core.verdict import CheckResult, Finding, Point, Verdict

MAX_UNASKED_FIXES = 3
MAX_REVIEW_REPAIRS = 2
MAX_DEAD_CLAIMS = 3
WARN_AT = 0.75
ASKED = ("asked", "review", "suggestion", "backport")  # the causes of a repair that come from a person
UNCOUNTED = (*ASKED, "planner_review")  # the review has a bound of its own
ITEM_WIDE = ("lint", "test")  # a red one would stop every package, so its waiver holds for them all
FOR_A_PERSON = ("secrets", "derived")  # what no repair package can mend in a person's push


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


@dataclass
class State:
    item: str = ""
    title: str = ""
    present_title: str = ""  # for lists only: a stranger can rename their issue after its plan is approved
    thread: int | None = None
    plan_folder: str | None = None
    seq: int = 0
    at: datetime | None = None
    since: datetime | None = None  # when the beat that runs began
    paused: bool = False
    pause_after_commit: bool = False
    escalation: ev.Escalated | None = None
    ended: ev.Ended | None = None
    closed: bool = False
    conclusion: ev.Concluded | None = None
    backport: ev.BackportRequested | None = None
    pick: CherryPick | None = None  # what the backport carries, once that is found
    warnings: list[str] = field(default_factory=list)
    tasks: dict[str, Task] = field(default_factory=dict)  # in the order that they run
    lessons: dict[str, Actor] = field(default_factory=dict)  # lines for OPS.md, each with its author
    conversation: Conversation = field(default_factory=Conversation)
    planning: Planning = field(default_factory=Planning)
    branch: Branch = field(default_factory=Branch)
    pull_gate: PullGate = field(default_factory=PullGate)
    repairs: Repairs = field(default_factory=Repairs)
    accounting: Accounting = field(default_factory=Accounting)

    @property
    def active(self) -> bool:
        """Tell whether work has been requested."""
        return bool(self.conversation.request or self.has_only_repairs)

    @property
    def has_only_repairs(self) -> bool:
        """A person's pull request and a backport need no plan."""
        return bool(self.branch.adopted or self.backport)

    @property
    def first_request(self) -> ev.Event | None:
        return self.conversation.request or self.backport

    @property
    def orders(self) -> list[ev.Event]:
        """Return the events that would still have something run, paid for or committed."""
        conversation = self.conversation
        pending = [task for task in self.tasks.values() if not task.commit]
        found = [
            conversation.request,
            self.backport,
            self.pull_gate.request if self.pull_gate.due else None,
            *(each for each in conversation.messages if each.seq > conversation.last_heard),
            *conversation.asks,
            *self.repairs.requests,
            *(each for task in pending for each in (task.fix, task.amended)),
            *(task.packet for task in pending if task.packet and task.packet.bound),
        ]
        return [] if self.ended else list({each.seq: each for each in found if each}.values())

    @property
    def is_merging(self) -> bool:
        """Tell whether a repair that merges the base in is under way."""
        repairs = (task.fix for task in self.tasks.values() if task.fix and not task.commit)
        return any(each.merge for each in repairs) or any(each.merge for each in self.repairs.requests)

    @property
    def plan_name(self) -> str:
        return self.plan_folder or self.item

    @property
    def pull_number(self) -> int | None:
        return self.thread if self.branch.adopted else self.branch.pull.number if self.branch.pull else None

    @property
    def ci(self) -> ev.CiSeen | None:
        """Return how CI stands on the head, or None where our work has no open pull request."""
        head, seen = self.branch.head, self.branch.ci_seen
        if self.ended or not (head and self.pull_number and self.active):
            return None
        return seen if seen and seen.head == head else ev.CiSeen(head=head, state="unknown")

    @property
    def is_ci_being_rerun(self) -> bool:
        """Tell whether CI failed, gitbeat had it run again, and that run has no result yet."""
        response = self.branch.ci_response
        if not (self.ci and response and self.is_finished):
            return False
        return (response.head, response.outcome) == (self.ci.head, "rerun") and self.ci.state in (
            "failed",
            "running",
        )

    @property
    def all_clear(self) -> bool:
        """Tell whether the work is done, and nothing is red or unknown. Only then does a view say "Done"."""
        return self.phase == "done" and (not self.ci or self.ci.state in ("passed", "absent"))

    @property
    def is_finished(self) -> bool:
        """Tell whether nothing is left for the bot to do, even if a point of the review stands."""
        return self.phase in ("done", "contested")

    @property
    def is_review_waived(self) -> bool:
        since = self.branch.review.seq if self.branch.review else self.seq
        return any(
            each.check == "review" and not each.head and each.seq > since
            for each in self.conversation.waivers
        )

    @property
    def objections(self) -> list[Finding | Point]:
        """Return the blocking points that stand, of the branch's own review and of `/beat review` on its head."""
        review, gated = self.branch.review, self.pull_gate.result
        own = review.objections if review and not self.is_review_waived else []
        asked = gated.verdict.findings if gated and gated.verdict and gated.head == self.branch.head else []
        return [*own, *(each for each in asked if each.source and each.refuses and each.standing != "waived")]

    @property
    def mended(self) -> list[Finding]:
        """Return the review's findings whose tests a repair has made pass, and committed."""
        return [
            each for task in self.tasks.values() if task.commit and task.fix for each in task.fix.findings
        ]

    @property
    def task(self) -> Task | None:
        """Return the first task that is not committed."""
        return next((task for task in self.tasks.values() if not task.commit), None)

    @property
    def done(self) -> set[str]:
        return {name for name, task in self.tasks.items() if task.commit}

    @property
    def landed_findings(self) -> list[Finding]:
        verdicts = (task.verdict for task in self.tasks.values() if task.commit and task.verdict)
        return [finding for verdict in verdicts for finding in verdict.findings]

    @property
    def findings(self) -> list[Finding]:
        """Return the release gate's findings, and a package's about a test or setting that the base does not have."""
        whole = self.branch.released.findings if self.branch.released else []
        told = {mark for each in whole for mark in each.marks}
        more = [each for each in self.landed_findings if each.refuses and told.isdisjoint(each.marks)]
        return sorted([*whole, *more], key=lambda each: not each.refuses)

    @property
    def needs_plan(self) -> bool:
        # What a person says after a question about one package goes to that package's amendment.
        asked = self.conversation.listening
        task = self.tasks.get(asked.task) if asked and asked.task else None
        is_answer = task and task.obstacle
        revised = self.conversation.has_message and not is_answer
        is_open = not self.planning.planned or bool(self.planning.draft) or revised
        return is_open and not self.has_only_repairs

    @property
    def needs_review(self) -> bool:
        return self.branch.unreviewed and bool(self.planning.planned and self.planning.planned.needs_review)

    @property
    def waiting(self) -> bool:
        """Tell whether the item is paused, or has asked a person for something and has not heard back."""
        unapproved = self.planning.approval_requested and not self.needs_plan
        return bool(self.paused or self.conversation.question or self.escalation or unapproved)

    @property
    def phase(self) -> str:
        if self.closed:
            return "closed"
        if not self.active:
            return "idle"
        if self.escalation:
            return "escalated"
        if self.paused:
            return "paused"
        if self.conversation.question:
            return "awaiting_answer"
        if self.needs_plan:
            return "planning"
        if self.planning.approval_reason:
            return "awaiting_approval"
        branch = self.branch
        unchecked = branch.wants_merge or branch.ungated_push or branch.needs_release
        failed = branch.released and not branch.released.passed
        unopened = self.thread and not self.pull_number
        if self.task or self.repairs.requests or unchecked or failed or unopened:
            return "working"
        return "contested" if self.objections else "done"
