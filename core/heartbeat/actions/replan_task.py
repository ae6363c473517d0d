"""A stuck package's one replan: another approach, a split, or the planner's model takes over."""

from collections.abc import Iterator
from dataclasses import replace

from gitbeat.core.agents.conversation import ModelError
from gitbeat.core.agents.planner import Approach
from gitbeat.core.heartbeat.actions.accept import accept_plan
from gitbeat.core.heartbeat.actions.attempts import last_diff
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.planning.objections import objections, unchanged
from gitbeat.core.log.events import Noted, Rebound, Replanned
from gitbeat.core.plan.model import Plan
from gitbeat.core.plan.validate import Objection


def perform(context: Context) -> Outcome:
    state, task = context.state, context.state.task
    assert task
    planner = context.planner(context.tip, task.id)

    def against(plan: Plan) -> Iterator[Objection]:
        yield from objections(state, context.config, planner.files, plan)
        if task.package in plan.work_packages:
            yield ("work_packages",), f"{task.id} is as it was. Change it, split it, or give a REBIND."
        elif all(package.id in state.done for package in plan.work_packages):
            yield ("work_packages",), f"Nothing is left to do the work of {task.id}."

    try:
        result = planner.replan(task.id, last_diff(context, task), None if task.fix else against)
    except ModelError as error:
        noted = Noted(text=f"{task.id} could not be replanned. {error}")
        return Outcome([noted, Replanned(task=task.id, how="none")])
    if isinstance(result, Approach):
        advice = Rebound(actor=context.the_planner, task=task.id, guidance=result.guidance)
        return Outcome([advice, Replanned(task=task.id, how="takeover" if result.take_over else "approach")])
    same = unchanged(state, result)
    changed = [each.id for each in result.work_packages if each.id not in same]
    outcome = accept_plan(context, result, is_replan=True)
    return replace(outcome, events=[*outcome.events, Replanned(task=task.id, how="split", into=changed)])
