"""Has the planner write or revise the plan."""

from dataclasses import replace
from functools import partial

from gitbeat.core.agents.planner import Answer, Planner, Question
from gitbeat.core.agents.providers.connect import check_model
from gitbeat.core.heartbeat.actions.accept import accept_plan
from gitbeat.core.heartbeat.actions.baseline import Baseline
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.actions.trials import against_plan
from gitbeat.core.log.events import Outlined, PlanKept, Questioned
from gitbeat.core.plan.model import Plan
from gitbeat.core.plan.outline import Outline


def perform(context: Context) -> Outcome:
    state = context.state
    check_model(context.runner.planner)
    if not state.planning.hold:
        check_model(context.runner.executor)  # before a plan is paid for that could not be carried out
    with Baseline(context) as baseline:
        planner = context.planner(context.tip, may_run=True)
        planner = replace(planner, agent=replace(planner.agent, news=baseline.news))
        outcome = _plan(context, planner, baseline)
    # The plan is paid for, and is kept for when the cause is mended.
    if baseline.stop:
        context.keep(Outcome(outcome.events))
        raise baseline.stop
    return outcome


def _plan(context: Context, planner: Planner, baseline: Baseline) -> Outcome:
    state = context.state
    may_keep, shown = state.conversation.may_keep_plan and not state.planning.draft, state.planning.proposal
    result = planner.plan(partial(against_plan, context, planner.files), may_keep=may_keep)
    if isinstance(result, Answer) or (may_keep and isinstance(result, Plan) and result.hash() == shown):
        text = result.answer if isinstance(result, Answer) else ""
        return Outcome([PlanKept(actor=context.the_planner, plan_hash=shown, seen=state.seq, text=text)])
    if isinstance(result, Question):
        return Outcome([Questioned(actor=context.the_planner, question=result.question, seen=state.seq)])
    if isinstance(result, Outline):
        return Outcome([Outlined(actor=context.the_planner, outline=result, seen=state.seq)], checkpoint=True)
    baseline.wait()  # it has the gate's worktree
    return accept_plan(context, result)
