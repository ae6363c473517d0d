"""Runs the gate on the executor's tree."""

from collections.abc import Iterator, Sequence

from gitbeat.core.agents.judge import judge
from gitbeat.core.gate.run import PACKAGE, run_gate
from gitbeat.core.heartbeat.actions.attempts import ELSEWHERE, candidate
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.actions.rulings import policy
from gitbeat.core.log.events import Blocked, Declined, Discarded, Gated
from gitbeat.core.log.ops import abandon
from gitbeat.core.log.shapes import CheckResult
from gitbeat.core.packet.risk import high_risk
from gitbeat.core.plan.model import Criterion
from gitbeat.core.workspace.repository import touched


def perform(context: Context) -> Outcome:
    task, base, store = context.state.task, context.state.branch.tip, context.store
    assert task and task.packet and task.result and base
    if task.result.report.status == "blocked" and not task.resubmitted:
        return Outcome([Blocked(task=task.id, attempt=task.packet.attempt)])
    if not (tree := candidate(context, task.packet, task.result)):
        return Outcome([Discarded(task=task.id, reason=ELSEWHERE)])
    if (
        task.fix
        and (task.fix.notes or task.fix.cause == "planner_review")
        and tree == store.tree_of(task.packet.base)
    ):
        return Outcome(
            [Declined(task=task.id), *abandon(context.state, context.state.tasks.keys() - {task.id})]
        )
    is_merge = bool(task.fix and task.fix.merge)
    if is_merge and (base := context.start_of(task)) != task.packet.base:
        return Outcome([Discarded(task=task.id, reason="the branch has moved since")])
    if task.packet.base != base:
        # The branch moved during the attempt. What is gated is the change on the head as it stands.
        tree, conflicts = store.merge(base, store.commit(tree, [task.packet.base], "candidate"))
        if conflicts:
            return Outcome(
                [Discarded(task=task.id, reason="it conflicts with what the branch has gained since")]
            )
    gate = context.gate_input(base, tree, task)
    gate.package = package = task.bound
    changed = context.config.held_to_scope(touched(gate.authored))
    gate.start, gate.is_repair, gate.policy = (
        context.state.branch.start,
        bool(task.fix),
        policy(context, base, task),
    )
    gate.parents = [context.tip, task.fix.merge] if task.fix and task.fix.merge else []
    gate.high_risk = task.risk == "L2" or bool(task.fix) or bool(high_risk(changed, context.config))

    def ask_the_judge(criteria: Sequence[Criterion], judged: str) -> Iterator[CheckResult]:
        diff = store.patch(base, judged).decode(errors="replace")
        return judge(context.reader("judge", base, task.id, judged), package, criteria, diff)

    # What mends the release gate is shown by running it again, and the review reads its own repair.
    gate.judge = None if task.fix and task.fix.cause in ("release", "planner_review") else ask_the_judge
    verdict = run_gate(gate, PACKAGE).model_copy(update={"base": context.state.branch.tip})
    if not verdict.passed:  # its setup ran code that will not land
        context.worktrees.installs.forget(context.state.item)
    return Outcome([Gated(task=task.id, attempt=task.packet.attempt, verdict=verdict)])
