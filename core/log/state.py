"""What a log's events add up to."""

from dataclasses import dataclass, field
from datetime import datetime

from gitbeat.core.log import events as ev
from gitbeat.core.log.shapes import Actor, CherryPick
from gitbeat.core.log.state_parts import Accounting, Branch, Conversation, Planning, PullGate, Repairs
from gitbeat.core.log.task import Task
from gitbeat.core.verdict import Finding, Point

MAX_UNASKED_FIXES = 3
MAX_REVIEW_REPAIRS = 2
MAX_DEAD_CLAIMS = 3
ASKED = ("asked", "review", "suggestion", "backport")  # the causes of a repair that come from a person
UNCOUNTED = (*ASKED, "planner_review")  # the review has a bound of its own
ITEM_WIDE = ("lint", "test")  # a red one would stop every package, so its waiver holds for them all
FOR_A_PERSON = ("secrets", "derived")  # what no repair package can mend in a person's push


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
