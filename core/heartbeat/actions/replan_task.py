"""A stuck package's one replan: another approach, a split, or the planner's model takes over."""

from dataclasses import replace
from functools import partial

from gitbeat.core.agents.conversation import ModelError
from gitbeat.core.agents.planner import TakeOver
from gitbeat.core.heartbeat.actions.attempts import last_diff
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.actions.revising import advice, against_revision, revise
from gitbeat.core.log.events import Noted, Replanned


def perform(context: Context) -> Outcome:
    task = context.state.task
    assert task
    planner = context.planner(context.tip, task.id, may_run=True)
    against = None if task.fix else partial(against_revision, context, task, planner.files)
    try:
        result = planner.replan(task.id, last_diff(context, task), against)
    except ModelError as error:
        noted = Noted(text=f"{task.id} could not be replanned. {error.summary}")
        return Outcome([noted, Replanned(task=task.id, how="none")])
    if isinstance(result, TakeOver):
        replanned = Replanned(task=task.id, how="takeover" if result.take_over else "approach")
        return Outcome([*advice(context, task, result), replanned])
    outcome, changed = revise(context, task, result)
    return replace(outcome, events=[*outcome.events, Replanned(task=task.id, how="split", into=changed)])
