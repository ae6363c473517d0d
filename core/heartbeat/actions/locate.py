"""Finds a branch for the work that a mention turned out to ask for."""

from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.locating import adoption, new_branch


def perform(context: Context) -> Outcome:
    state, runner = context.state, context.runner
    assert runner.forge and state.thread
    if pull := runner.forge.thread(state.thread).pull:
        return Outcome(adoption(runner, context.heads, pull))
    return Outcome([new_branch(context.heads, state.item, runner.default_branch())])
