"""Whatever people, models, CI and the gate do, `decide` comes to rest and never skips the gate."""

from collections import Counter
from itertools import count

from hypothesis import example, given, settings
from hypothesis import strategies as st

from gitbeat.core.heartbeat.action_table import ACTIONS
from gitbeat.core.heartbeat.decide import TABLE, decide
from gitbeat.core.log import events as ev
from gitbeat.core.log.draft import MAX_TRIES
from gitbeat.core.log.fold import apply, fold
from gitbeat.core.log.shapes import Report
from gitbeat.core.log.state import MAX_UNASKED_FIXES, UNCOUNTED, State
from gitbeat.core.plan.model import Plan, WorkPackage
from gitbeat.core.plan.outline import Elaboration, Outline
from gitbeat.core.verdict import CheckResult, Verdict
from tests.support.project import package, plan

BASE = "b" * 40
BEATS = 40
# Past the budget, only free beats remain: at most these for each package, and the end.
FREE_BEATS = 3 * 3 + 4
OUTSIDE = ("push", "rewind", "ci", "criticize")
RESULT = Elaboration.model_validate({"approach": "x", "work_packages": [package("WP01")]})


def outline(phases):
    def phase(name):
        assignments = [{"id": f"{name}-A{n}", "name": "x", "goal": "x"} for n in range(2)]
        return {"id": name, "goal": "x", "scope": "x", "approach": "x", "assignments": assignments}

    return Outline.model_validate({"title": "x", "phases": [phase(f"P{n}") for n in range(phases)]})


class World:
    """Plays every action with outcomes taken from `luck`, and keeps its own account of what passed the gate."""

    def __init__(self, luck):
        self.luck = iter(luck)
        self.ids = (f"{number:040x}" for number in count(1))
        self.state, self.events, self.taken = State(), [], []
        self.passed, self.released = set(), set()
        self.head, self.ungated = (
            None,
            False,
        )  # the remote's branch, and whether a person's push awaits the gate
        self.leaves = Counter()  # runs of each assignment's leaf, since a person last spoke
        self.unasked = 0  # repairs, since the last stop
        self.add(ev.Opened(item="issue-1", title="", thread=1), ev.Located(base="main", branch="b"))
        self.add(ev.Budgeted(usd=5, beats=BEATS, hours=1), ev.Requested(mode="run"))

    def roll(self, sides):
        return next(self.luck, 0) % sides

    def add(self, *events):
        for event in events:
            self.events.append(event.model_copy(update={"seq": len(self.events) + 1}))
            apply(self.state, self.events[-1])

    def beat(self):
        self.row = decide(self.state)
        if action := self.row.action:
            assert not (ACTIONS[action].paid and self.state.accounting.exhausted)
            self.taken.append(action)
            self.add(*getattr(self, action)(self.state, self.state.task), ev.Beat(action=action, seconds=1))
            if ACTIONS[action].paid:
                self.add(ev.Spent(role="planner", model="m", usd=self.roll(3) / 4))
        assert self.state.branch.head == self.head
        return action

    def push(self):
        self.head, self.ungated = next(self.ids), True
        self.add(ev.Pushed(commit=self.head, start=BASE, commits=1))

    def rewind(self):
        if self.head:
            self.head = next(self.ids) if self.roll(2) else None
            self.ungated = bool(self.head)
            kept = {name: self.head for name in sorted(self.state.done) if self.head and self.roll(2)}
            self.add(ev.Rewound(commit=self.head, start=self.head and BASE, kept=kept))

    def ci(self):
        """CI is only looked at on the bot's own finished head."""
        if self.state.phase == "done" and self.state.branch.head_is_ours:
            outcome = ["failed", "failed", "rerun", "base_red", "passed"][self.roll(5)]
            self.add(ev.CiChecked(head=self.head, outcome=outcome))
            self.add(*[ev.FixRequested(cause="ci")] * (outcome == "failed"))
            assert (self.state.phase == "done") == (outcome != "failed")

    def criticize(self):
        if self.state.branch.pull:
            self.add(ev.FixRequested(cause="review", text="x"))

    def interfere(self, what):
        if what in OUTSIDE:
            return None if self.state.ended else getattr(self, what)()
        if self.state.escalation:
            self.leaves.clear()
        hashed = self.state.planning.planned.plan_hash if self.state.planning.planned else ""
        return self.add(
            {
                "approve": ev.Approved(plan_hash=hashed),
                "reply": ev.Replied(text="x"),
                "plan": ev.Requested(mode="plan", text="x"),
                "run": ev.Requested(mode="run"),
                "retry": ev.Retried(),
                "waive": ev.Waived(check="test", reason="x"),
                "next": ev.Requested(mode="next"),
                "pause": ev.Paused(),
                "resume": ev.Resumed(),
                "ask": ev.Asked(op=str(self.state.seq), mode="query"),
                "stop": ev.Ended(how="stopped"),
                "late result": ev.Implemented(
                    task="WP0", attempt=1, tree=next(self.ids), report=Report(summary="")
                ),
            }[what]
        )

    def verdict(self, base, tree, record):
        outcome = "failed" if self.roll(3) == 2 else "passed"
        if outcome == "passed":
            record.add((base, tree))
        return Verdict(
            base=base,
            tree=tree,
            checks=[CheckResult(check="test", outcome=outcome, signature=str(self.roll(3)))],
        )

    def plan(self, state, task):
        kind = self.roll(5)
        if kind == 4:
            return [ev.Questioned(question="?", seen=state.seq)]
        if kind == 3:
            self.leaves.clear()
            return [ev.Outlined(outline=outline(1 + self.roll(2)), seen=state.seq)]
        return self.planned(state.seq)

    def elaborate_phase(self, state, task):
        draft, events = state.planning.draft, []
        left = {each.id for each in draft.outline.assignments} - draft.results.keys()
        for _, each in draft.to_elaborate:
            self.leaves[each.id] += 1
            assert each.id in left and self.leaves[each.id] <= MAX_TRIES
            if self.roll(3) == 2:
                events.append(ev.Elaborated(assignment=each.id, status="elaboration_failed"))
            else:
                left.remove(each.id)
                events.append(ev.Elaborated(assignment=each.id, status="elaborated", result=RESULT))
        if draft.next_phase:
            events.append(ev.PhaseCompleted(phase=draft.next_phase.id, assignments=2, failures=0))
        return events if left else events + self.planned(draft.seen)

    def planned(self, seen):
        made = Plan.model_validate(
            plan(*(package(f"WP{n}", word=f"w{self.roll(2)}") for n in range(1 + self.roll(3))))
        )
        reason = "risky" if self.roll(4) == 3 else None
        return [
            ev.Planned(
                plan=made,
                plan_hash=made.hash(),
                plan_base_commit=BASE,
                seen=seen,
                needs_approval=reason,
                needs_review=not self.roll(2),
                for_branch=self.roll(4) == 3,
            )
        ]

    def commit_plan(self, state, task):
        assert not self.ungated
        if self.roll(2):
            return [ev.PlanWithheld(failure="lint")]
        parent, self.head = self.head or BASE, next(self.ids)
        return [ev.PlanCommitted(commit=self.head, parent=parent, plan_hash=state.planning.planned.plan_hash)]

    def request_approval(self, state, task):
        return [ev.ApprovalRequested(plan_hash=state.planning.planned.plan_hash, reason="")]

    def sync(self, state, task):
        assert self.ungated
        self.ungated = False
        return [ev.PushGated(head=self.head, verdict=self.verdict(BASE, self.head, set()))]

    def generate_task(self, state, task):
        assert not (state.planning.draft or self.ungated)
        return [
            ev.PacketGenerated(
                task=task.id,
                attempt=task.attempts + 1,
                base=state.branch.head or BASE,
                file="tasks/TASK_001.md",
            )
        ]

    def implement_task(self, state, task):
        assert state.planning.is_approved or not (
            state.planning.planned.needs_approval or state.planning.hold
        )
        return [
            ev.Implemented(
                task=task.id, attempt=task.attempts, tree=next(self.ids), report=Report(summary="")
            )
        ]

    def verify(self, state, task):
        if self.roll(8) == 7:
            return [ev.Discarded(task=task.id, reason="")]
        return [
            ev.Gated(
                task=task.id,
                attempt=task.attempts,
                verdict=self.verdict(state.branch.tip, task.result.tree, self.passed),
            )
        ]

    def commit(self, state, task):
        assert (self.head or BASE, task.result.tree) in self.passed and not self.ungated
        self.head = next(self.ids)
        return [ev.Committed(task=task.id, commit=self.head, tree=task.result.tree, executor="m")]

    def review(self, state, task):
        assert not task
        repair = not (state.branch.review and state.branch.review.repair) and self.roll(3) == 2
        return [
            ev.Reviewed(head=self.head, repair=repair),
            *[ev.FixRequested(cause="planner_review")] * repair,
        ]

    def verify_release(self, state, task):
        return [
            ev.ReleaseGated(
                head=state.branch.head, verdict=self.verdict(BASE, state.branch.head, self.released)
            )
        ]

    def open_pr(self, state, task):
        assert (BASE, state.branch.head) in self.released
        assert all(each.commit for each in state.tasks.values())
        return [ev.PullOpened(number=2, url="")]

    def replan_task(self, state, task):
        return [ev.Replanned(task=task.id, how=["approach", "takeover", "none"][self.roll(3)])]

    def add_fix(self, state, task):
        fix = WorkPackage.model_validate(package(f"FIX{state.seq}"))
        waiting = state.repairs.requests
        cause = waiting[0].cause if waiting else "release"
        self.unasked += cause not in UNCOUNTED
        assert self.unasked <= MAX_UNASKED_FIXES
        return [ev.FixAdded(package=fix, cause=cause, base=self.head or BASE, requests=len(waiting[:1]))]

    def answer(self, state, task):
        return [ev.Answered(op=state.conversation.asks[0].op, text="")]

    def escalate(self, state, task):
        assert self.row.stop
        self.unasked = 0
        return [ev.Escalated(cause="stuck", reason="")]

    def close(self, state, task):
        return [ev.Closed(reason="")]


MOVES = st.sampled_from(
    [
        "approve",
        "reply",
        "plan",
        "run",
        "retry",
        "waive",
        "next",
        "pause",
        "resume",
        "ask",
        "stop",
        "late result",
        *OUTSIDE,
        *["ci"] * 3,
    ]
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.integers(0, 119), max_size=150), st.lists(st.tuples(st.integers(0, 12), MOVES), max_size=8)
)
@example([], [(12, "ci")] * 5)
@example([3] + [2] * 20, [(12, "retry")])
@example([], [(4, "push"), (12, "rewind"), (0, "resume")])
@example([0, 0, 0, 0, 0] + [7] * 145, [])
def test_decide_comes_to_rest_and_lands_nothing_ungated(luck, moves):
    world = World(luck)
    for beats, move in moves:
        for _ in range(beats):
            world.beat()
        world.interfere(move)
    before = len(world.taken)
    while world.beat():
        assert len(world.taken) <= max(BEATS, before) + FREE_BEATS
    assert world.state.phase in ("done", "closed") or world.state.waiting
    if world.state.phase == "done":
        assert (BASE, world.head) in world.released and not world.ungated
    assert world.taken.count("close") <= 1
    assert world.taken.count("open_pr") <= 1
    assert fold(world.events) == world.state


def test_the_happy_path():
    world = World([])
    while world.beat():
        pass
    assert world.taken == [
        "plan",
        "generate_task",
        "implement_task",
        "verify",
        "commit",
        "review",
        "verify_release",
        "open_pr",
    ]


def test_status_says_why(clone):
    clone.gitbeat("run", "--plan", clone.write_plan(plan()), "--budget", "0", code=3)
    reason = "No action is due, because the item waits for a person."

    assert reason in clone.gitbeat("status", "job")
    assert (clone.status()["next_action"], clone.status()["reason"]) == (None, reason)


def test_each_action_has_its_traits():
    assert {row.action for row in TABLE if row.action} == ACTIONS.keys()
