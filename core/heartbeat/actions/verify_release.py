"""Runs the release gate on the whole branch, and gives each criterion its tick or none."""

from gitbeat.core.gate.run import FINDINGS, LINT_AND_TEST, run_gate
from gitbeat.core.gate.ticks import ticks
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.actions.rulings import policy
from gitbeat.core.log.events import ReleaseGated


def perform(context: Context) -> Outcome:
    state, head, start = context.state, context.state.branch.head, context.state.branch.start
    assert head and start
    gate = context.gate_input(start, context.store.tree_of(head))
    gate.policy = policy(context, start, None)
    verdict, earned = run_gate(gate, LINT_AND_TEST), []
    if verdict.passed:
        earned = list(
            ticks(gate, [task.bound for task in state.tasks.values() if task.commit and not task.fix])
        )
        verdict = verdict.model_copy(update={"checks": [*verdict.checks, *run_gate(gate, FINDINGS).checks]})
    return Outcome([ReleaseGated(head=head, verdict=verdict, ticks=earned)])
