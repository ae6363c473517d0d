"""Ends a repair that does not make the review's tests pass. If the executor holds one wrong, the planner rules."""

from gitbeat.core.agents.conversation import ModelError
from gitbeat.core.agents.ruling import rule
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.actions.review import with_its_repair
from gitbeat.core.heartbeat.actions.rulings import committed
from gitbeat.core.log import events as ev
from gitbeat.core.log.ops import abandon


def perform(context: Context) -> Outcome:
    state, task, review = context.state, context.state.task, context.state.branch.review
    assert task and task.fix and task.last_failure and review and state.branch.start
    dropped = [ev.Declined(task=task.id), *abandon(state, state.tasks.keys() - {task.id})]
    if task.stuck:
        return Outcome(dropped)
    diff = context.store.patch(state.branch.start, context.tip).decode(errors="replace")
    agent, objection = (
        context.reader("planner", context.tip, task.id),
        task.last_failure.result.report.summary,
    )
    try:
        ruled = rule(agent, context.events, committed(state), task.fix.findings, diff, objection)
    except ModelError as error:
        return Outcome([*dropped, ev.Noted(text=f"The dispute in {task.id} got no ruling. {error.summary}")])
    by_file = {each.test_file: each for each in ruled}
    findings = [by_file.get(each.test_file, each) for each in review.findings]
    return Outcome(
        [*dropped, *with_its_repair(state, review.model_copy(update={"findings": findings, "repair": False}))]
    )
