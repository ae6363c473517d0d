"""Runs the gate on the executor's tree."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitbeat.core.agents.judge import judge
from gitbeat.core.agents.view import request_text
from gitbeat.core.heartbeat.actions.attempts import ELSEWHERE, candidate, with_review_tests
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.actions.rulings import policy
from gitbeat.core.heartbeat.checks.attempt import Attempt
from gitbeat.core.heartbeat.checks.package import judge_package
from gitbeat.core.heartbeat.merging import Merge, cherry_pick, merge_of
from gitbeat.core.log.events import Blocked, Declined, Discarded, Gated
from gitbeat.core.log.ops import abandon
from gitbeat.core.log.task import Task
from gitbeat.core.packet.risk import high_risk
from gitbeat.core.plan.model import Criterion
from gitbeat.core.verdict import CheckResult
from gitbeat.core.workspace.repository import touched


def perform(context: Context) -> Outcome:
    task, base, store = context.state.task, context.state.branch.tip, context.store
    assert task and task.packet and task.result and base
    if task.result.report.status == "blocked" and not task.resubmitted:
        return Outcome([Blocked(task=task.id, attempt=task.packet.attempt)])
    if not (tree := candidate(context, task.packet, task.result)):
        return Outcome([Discarded(task=task.id, reason=ELSEWHERE)])
    tree = with_review_tests(context, task, tree)
    is_as_given = tree == with_review_tests(context, task, store.tree_of(task.packet.base))
    if is_as_given and task.review_tests:
        return Outcome([Blocked(task=task.id, attempt=task.packet.attempt)])
    if is_as_given and task.fix and (task.fix.notes or task.fix.cause == "planner_review"):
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
    package = task.bound
    changed = context.config.held_to_scope(touched(store.changes(base, tree)))
    is_risky = task.risk == "L2" or bool(task.fix) or bool(high_risk(changed, context.config))
    has_a_runnable_criterion = any(each.kind in ("test", "command") for each in package.criteria)
    gate = replace(
        context.gate_input(base, tree),
        start=context.state.branch.start,
        parents=[context.tip, task.fix.merge] if task.fix and task.fix.merge else [],
        only_changed_tests=has_a_runnable_criterion and not is_risky,
        finds_untested=False,
    )

    def ask_the_judge(criteria: Sequence[Criterion], judged: str) -> Iterator[CheckResult]:
        diff = store.patch(base, judged).decode(errors="replace")
        return judge(
            context.reader("judge", base, task.id, judged),
            package,
            criteria,
            diff,
            request_text(context.events),
        )

    attempt = Attempt(
        gate,
        package,
        policy(context, base, task),
        ask_the_judge if _is_judged(task) else None,
        is_repair=bool(task.fix),
        review_tests=task.review_tests,
        merge=_merge(context, task),
        by_plain_code=task.by_plain_code,
    )
    verdict = judge_package(attempt, context.waived(task)).model_copy(
        update={"base": context.state.branch.tip}
    )
    if not verdict.passed:  # its setup ran code that will not land
        context.worktrees.installs.forget(context.state.item)
    return Outcome([Gated(task=task.id, attempt=task.packet.attempt, verdict=verdict)])


def _is_judged(task: Task) -> bool:
    """The release gate, the review and the check `merge` each look at their own repairs, and a person at theirs."""
    if not task.fix:
        return True
    is_as_given = task.by_plain_code and not task.package.update
    return not is_as_given and task.fix.cause not in ("release", "planner_review", "conflict", "backport")


def _merge(context: Context, task: Task) -> Merge | None:
    if task.fix and task.fix.pick:
        return cherry_pick(context.store, task.fix.pick, context.tip)
    return merge_of(context.store, context.tip, task.fix.merge) if task.fix and task.fix.merge else None
