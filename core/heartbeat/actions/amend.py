"""Puts an attempt that was blocked, or left its scope, to the planner. A forgotten file costs this one call."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitbeat.core.agents.conversation import ModelError
from gitbeat.core.agents.planner import Approach, Drop, Question
from gitbeat.core.heartbeat.actions.attempts import candidate, last_diff, last_tree, outside
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.actions.revising import advice, against_revision, resubmission, revise
from gitbeat.core.heartbeat.planning.amendments import repair_waits
from gitbeat.core.log import events as ev
from gitbeat.core.log.ops import abandon
from gitbeat.core.log.task import BLOCKED, Failure, Task
from gitbeat.core.paths import is_repo_path
from gitbeat.core.plan.model import Plan, WorkPackage
from gitbeat.core.plan.validate import Objection, readiness


def perform(context: Context) -> Outcome:
    state, task, actor = context.state, context.state.task, context.the_planner
    assert task and task.obstacle
    failure = task.obstacle
    amended = ev.Amended(task=task.id, how="none", seen=state.seq)
    is_blocked = failure.check.check == BLOCKED
    if not context.runner.planner.is_configured:
        return _unanswered(amended, failure, "No planner is configured.")
    if not (is_blocked or last_tree(context, task)):
        return Outcome([amended])  # no wider scope would let that tree land
    tree = candidate(context, failure.packet, failure.result)
    left = outside(context, failure.packet.bound or task.package, failure.packet.base, tree) if tree else []
    needs = failure.result.report.needs
    barred = [
        *(path for path in needs if not is_repo_path(path)),
        *context.config.protected_among([*needs, *left]),
    ]
    planner = context.planner(context.tip, task.id, may_run=True)

    def against(plan: Plan) -> Iterator[Objection]:
        check = _against_repair if task.fix else against_revision
        return check(context, task, planner.files, plan)

    try:
        result = planner.amend(task, last_diff(context, task), left, barred, against)
    except ModelError as error:
        context.keep(Outcome([ev.Noted(text=f"{task.id} could not be amended. {error.summary}")]))
        return _unanswered(amended, failure, str(error))
    if isinstance(result, Question):
        return Outcome([ev.Questioned(actor=actor, question=result.question, seen=state.seq, task=task.id)])
    amended = amended.model_copy(update={"actor": actor})
    if isinstance(result, Drop):
        told = ev.Answered(actor=actor, op=task.id, text=result.reason)
        others = state.tasks.keys() - {task.id}
        return Outcome([amended, told, ev.Declined(task=task.id), *abandon(state, others)])
    if isinstance(result, Approach):
        return Outcome([*advice(context, task, result), amended.model_copy(update={"how": "guidance"})])
    if task.fix:
        package = WorkPackage.model_validate(
            context.runner.redact.within(result.work_packages[0].model_dump())
        )
        waits = repair_waits(task, package, state, context.config, planner.files)
        amended = amended.model_copy(update={"how": "repair", "package": package, "needs_approval": waits})
        events = [amended, *advice(context, task, result), *resubmission(context, task, package, result)]
        return Outcome(events, checkpoint=True)
    outcome, changed = revise(context, task, result)
    return replace(
        outcome, events=[*outcome.events, amended.model_copy(update={"how": "plan", "into": changed})]
    )


def _unanswered(amended: ev.Amended, failure: Failure, why: str) -> Outcome:
    """A tree that left its scope is simply tried again. A blocked executor would be blocked again."""
    if failure.check.check != BLOCKED:
        return Outcome([amended])
    reason = f"The executor is blocked on {amended.task}, and the planner could not be asked. {why}"
    return Outcome([amended, ev.Escalated(cause="stuck", reason=reason, detail=failure.check.output)])


def _against_repair(context: Context, task: Task, files: Sequence[str], plan: Plan) -> Iterator[Objection]:
    if [package.id for package in plan.work_packages] != [task.id]:
        yield ("work_packages",), f"A repair is no part of the plan. Give a PLAN that holds only {task.id}."
    elif plan.work_packages == [task.package]:
        yield ("work_packages",), f"{task.id} is as it was. Change it, or give a REBIND."
    else:
        # It may own what the branch has deleted, or what a merge brings.
        yield from readiness(plan, [*files, *task.package.owned_files], context.config)
