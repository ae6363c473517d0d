"""Claims that name an Actions run, so that one left by a finished run need not expire first."""

from dataclasses import replace

from gitbeat.bot.github_actions.trigger import Trigger
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.log.shapes import Holder


def in_run(runner: Runner, trigger: Trigger) -> Runner:
    def is_dead(other: Holder) -> bool:
        # A re-run keeps its id, and GitHub starts one only when the attempt before it has ended.
        return (other.actions_run == trigger.run and trigger.attempt > 1) or runner.is_dead(other)

    return replace(
        runner, holder=runner.holder.model_copy(update={"actions_run": trigger.run}), is_dead=is_dead
    )
