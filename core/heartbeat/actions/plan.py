"""Has the planner write or revise the plan."""

from dataclasses import replace
from functools import partial

from gitbeat.core.agents.planner import Answer, Backport, NoChange, Planner, Question
from gitbeat.core.agents.providers.connect import check_model
from gitbeat.core.agents.view import request_text
from gitbeat.core.heartbeat.actions.accept import accept_plan
from gitbeat.core.heartbeat.actions.baseline import Baseline
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.actions.dry_run_criteria import against_plan
from gitbeat.core.heartbeat.planning.approval import any_plan_waits
from gitbeat.core.log.events import BackportRequested, Concluded, Outlined, PlanKept, Questioned
from gitbeat.core.log.open_items import open_items
from gitbeat.core.packet.pack.relevance import words_of
from gitbeat.core.plan.model import Plan
from gitbeat.core.plan.outline import Outline

MAX_OTHER_WORK = 20


def perform(context: Context) -> Outcome:
    state = context.state
    check_model(context.runner.planner)
    if not state.planning.hold:
        check_model(context.runner.executor)  # before a plan is paid for that could not be carried out
    with Baseline(context) as baseline:
        planner = context.planner(context.tip, may_run=True)
        planner = replace(planner, agent=replace(planner.agent, news=baseline.news))
        outcome = _plan(context, planner, baseline)
        needs_no_base = any(
            isinstance(each, Concluded | BackportRequested | Questioned) for each in outcome.events
        )
        if needs_no_base:
            context.cancel.set()
    # The plan is paid for, and is kept for when the cause is mended.
    if baseline.stop and not needs_no_base:
        context.keep(Outcome(outcome.events))
        raise baseline.stop
    return outcome


def _plan(context: Context, planner: Planner, baseline: Baseline) -> Outcome:
    state = context.state
    may_keep, shown = state.conversation.may_keep_plan and not state.planning.draft, state.planning.proposal
    result = planner.plan(
        partial(against_plan, context, planner.files),
        may_keep=may_keep,
        may_end=not state.branch.head,
        other_work=_other_work(context),
    )
    if isinstance(result, Answer) or (may_keep and isinstance(result, Plan) and result.hash() == shown):
        text = result.answer if isinstance(result, Answer) else ""
        return Outcome([PlanKept(actor=context.the_planner, plan_hash=shown, seen=state.seq, text=text)])
    if isinstance(result, NoChange):
        return Outcome(
            [Concluded(actor=context.the_planner, kind=result.kind, text=result.reply, ran=planner.ran)]
        )
    if isinstance(result, Backport):
        return Outcome([backport_request(context, result)])
    if isinstance(result, Question):
        return Outcome([Questioned(actor=context.the_planner, question=result.question, seen=state.seq)])
    if isinstance(result, Outline):
        return Outcome([Outlined(actor=context.the_planner, outline=result, seen=state.seq)], checkpoint=True)
    baseline.wait()  # it has the gate's worktree
    return accept_plan(context, result)


def _other_work(context: Context) -> dict[int, str]:
    """Return the titles of other issues' plans that share a word with the request, so that a duplicate can be told."""
    state = context.state
    if not state.thread or state.planning.planned:
        return {}
    others = (each for each in open_items(context.store) if not each.planning.approval_reason)
    plans = {each.thread: each.planning.plan for each in others if each.thread != state.thread}
    headlines = {number: plan.headline for number, plan in plans.items() if number and plan}
    asked = words_of(request_text(context.events))
    alike = [
        (number, headline) for number, headline in sorted(headlines.items()) if asked & words_of(headline)
    ]
    return dict(alike[-MAX_OTHER_WORK:])


def backport_request(context: Context, chosen: Backport) -> BackportRequested:
    state = context.state
    held = "you asked to see the plan first" if state.planning.hold else None
    return BackportRequested(
        actor=context.the_planner,
        pull=chosen.pull,
        base=chosen.branch,
        needs_approval=any_plan_waits(state, context.config, by_the_planner=True) or held,
    )
