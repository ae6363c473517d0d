"""Whatever people, models and the gate do, `decide` comes to rest and never skips the gate."""

from itertools import count

from hypothesis import example, given, settings
from hypothesis import strategies as st

from gitbeat.core.heartbeat.decide import PAID, decide
from gitbeat.core.log import events as ev
from gitbeat.core.log.fold import apply, fold
from gitbeat.core.log.shapes import CheckResult, Report, Verdict
from gitbeat.core.log.state import State
from gitbeat.core.plan.model import Plan, WorkPackage
from tests.support.project import package, plan

BEATS = 40
# Past the budget, only free beats remain: at most these for each package, and the end.
FREE_BEATS = 3 * 3 + 4


class World:
    """Plays every action with outcomes taken from `luck`, and keeps its own account of what passed the gate."""

    def __init__(self, luck):
        self.luck = iter(luck)
        self.ids = (f"{number:040x}" for number in count(1))
        self.state, self.events, self.taken = State(), [], []
        self.passed, self.released = set(), set()
        self.add(ev.Opened(item="issue-1", title="", thread=1), ev.Located(base="main", branch="b"))
        self.add(ev.Budgeted(usd=5, beats=BEATS, hours=1), ev.Requested(mode="run"))

    def roll(self, sides):
        return next(self.luck, 0) % sides

    def add(self, *events):
        for event in events:
            self.events.append(event.model_copy(update={"seq": len(self.events) + 1}))
            apply(self.state, self.events[-1])

    def beat(self):
        if action := decide(self.state).action:
            assert not (action in PAID and self.state.accounting.exhausted)
            self.taken.append(action)
            self.add(*getattr(self, action)(self.state, self.state.task), ev.Beat(action=action, seconds=1))
            if action in PAID:
                self.add(ev.Spent(role="planner", model="m", usd=self.roll(3) / 4))
        return action

    def interfere(self, what):
        hashed = self.state.planning.planned.plan_hash if self.state.planning.planned else ""
        self.add(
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
        if self.roll(5) == 4:
            return [ev.Questioned(question="?", seen=state.seq)]
        made = Plan.model_validate(
            plan(*(package(f"WP{n}", word=f"w{self.roll(2)}") for n in range(1 + self.roll(3))))
        )
        reason = "risky" if self.roll(4) == 3 else None
        return [
            ev.Planned(
                plan=made,
                plan_hash=made.hash(),
                plan_base_commit="base",
                seen=state.seq,
                needs_approval=reason,
            )
        ]

    def request_approval(self, state, task):
        return [ev.ApprovalRequested(plan_hash=state.planning.planned.plan_hash, reason="")]

    def generate_task(self, state, task):
        return [
            ev.PacketGenerated(
                task=task.id, attempt=task.attempts + 1, base=state.branch.head or "base", file="f"
            )
        ]

    def implement_task(self, state, task):
        assert state.planning.approved == state.planning.planned.plan_hash or not (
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
        assert (state.branch.tip, task.result.tree) in self.passed
        return [ev.Committed(task=task.id, commit=next(self.ids), tree=task.result.tree, executor="m")]

    def verify_release(self, state, task):
        return [
            ev.ReleaseGated(
                head=state.branch.head, verdict=self.verdict("base", state.branch.head, self.released)
            )
        ]

    def open_pr(self, state, task):
        assert ("base", state.branch.head) in self.released
        assert all(each.commit for each in state.tasks.values())
        return [ev.PullOpened(number=2, url="")]

    def replan_task(self, state, task):
        return [ev.Replanned(task=task.id, how=["approach", "takeover", "none"][self.roll(3)])]

    def add_fix(self, state, task):
        fix = WorkPackage.model_validate(package(f"FIX{state.seq}"))
        return [ev.FixAdded(package=fix, cause="release", base=state.branch.head)]

    def answer(self, state, task):
        return [ev.Answered(op=state.conversation.asks[0].op, text="")]

    def escalate(self, state, task):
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
    ]
)


@settings(max_examples=300)
@given(
    st.lists(st.integers(0, 119), max_size=150), st.lists(st.tuples(st.integers(0, 12), MOVES), max_size=8)
)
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
        "verify_release",
        "open_pr",
    ]
