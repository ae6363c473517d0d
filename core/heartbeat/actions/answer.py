"""Has the planner answer a question or review the work. For a mention, it may plan the work instead."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from gitbeat.core.agents.planner import Answer, Backport, Planner, Question
from gitbeat.core.heartbeat.actions.accept import accept_plan
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.actions.dry_run_criteria import against_plan, dry_runs
from gitbeat.core.heartbeat.actions.plan import backport_request
from gitbeat.core.heartbeat.planning.approval import planned
from gitbeat.core.log import events as ev
from gitbeat.core.log.shapes import Background, Debrief
from gitbeat.core.log.state import State
from gitbeat.core.plan.model import Plan
from gitbeat.core.plan.outline import Outline
from gitbeat.core.plan.validate import Objection, readiness


def perform(context: Context) -> Outcome:
    asked = context.state.conversation.asks[0]
    commit, diff = _subject(context, asked)
    if asked.may == "answer":
        outcome = _answered(context, asked, Answer(answer=context.planner(commit).answer(asked, diff)))
    else:
        outcome = _mention(context, asked, context.planner(commit, may_run=not asked.from_fork), diff)
    return replace(outcome, events=[*outcome.events, _finished(asked, "done")])


def unanswered(state: State, reason: str) -> Outcome:
    """Say why a question has no answer. That does not stop the work."""
    asked = state.conversation.asks[0]
    return Outcome([ev.Answered(op=asked.op, text=reason, where=asked.where), _finished(asked, "failed")])


def _subject(context: Context, asked: ev.Asked) -> tuple[str, str]:
    """Return the commit that the planner reads, and the diff that it is shown."""
    state, store, commit, diff = context.state, context.store, context.tip, b""
    if asked.pull_base and asked.pull_head:
        if not store.has(asked.pull_head) and context.runner.forge and state.thread:
            store.fetch(context.runner.forge.pull_ref(state.thread))
        diff = store.patch(
            store.merge_base(asked.pull_base, asked.pull_head) or asked.pull_base, asked.pull_head
        )
        # A fork's files are never checked out: an agent's CLI would obey the settings among them.
        commit = commit if asked.from_fork else asked.pull_head
    elif (asked.mode == "advisory" or asked.may == "repair") and state.branch.start and state.branch.head:
        diff = store.patch(state.branch.start, state.branch.head)
    return commit, diff.decode(errors="replace")


def _mention(context: Context, asked: ev.Asked, planner: Planner, diff: str) -> Outcome:
    state = context.state
    against = _against_repair if asked.may == "repair" else against_plan
    result = planner.mention(asked, diff, partial(against, context, planner.files))
    if isinstance(result, Answer | Question):
        return _answered(context, asked, result)
    cause = {"actor": asked.actor, "source": asked.source, "where": asked.where, "mention": asked.op}
    if isinstance(result, Backport):
        return Outcome([backport_request(context, result).model_copy(update=cause)])
    words = {"text": asked.text, **{name: getattr(asked, name) for name in Background.model_fields}}
    if isinstance(result, Plan) and asked.may == "repair":
        policy = planned(
            _as_repair(result), context.the_planner, context.tip, planner.files, state, context.config
        )
        repair = {"package": policy.plan.work_packages[0], "needs_approval": policy.needs_approval}
        return Outcome([ev.FixRequested.model_validate({"cause": "asked", **cause, **words, **repair})])
    request = ev.Requested.model_validate({"mode": "run", **cause, **words})
    if isinstance(result, Outline):
        return Outcome([request, ev.Outlined(actor=context.the_planner, outline=result, seen=state.seq)])
    accepted = accept_plan(context, result, commits_later=True)
    return replace(accepted, events=[request, *accepted.events])


def _answered(context: Context, asked: ev.Asked, result: Answer | Question) -> Outcome:
    text = result.answer if isinstance(result, Answer) else result.question
    answered = ev.Answered(
        actor=context.the_planner,
        op=asked.op,
        text=text,
        asks_back=isinstance(result, Question),
        where=asked.where,
    )
    return Outcome([answered])


def _as_repair(plan: Plan) -> Plan:
    """Rename its package, whose id may be that of a committed one."""
    return Plan(work_packages=[plan.work_packages[0].model_copy(update={"id": "repair"})])


def _against_repair(context: Context, files: Sequence[str], plan: Plan) -> Iterator[Objection]:
    if len(plan.work_packages) > 1:
        yield ("work_packages",), "A change to a pull request is one package. Put all of the work in it."
        return
    repair = _as_repair(plan)
    yield from list(readiness(repair, files, context.config)) or dry_runs(context, files, repair)


def _finished(asked: ev.Asked, outcome: ev.OpOutcome) -> ev.OpFinished:
    return ev.OpFinished(op=asked.op, outcome=outcome, debrief=Debrief(intent=asked.intent))
