"""Runs the release gate on the branch's head."""

from gitbeat.core.gate.run import RELEASE, run_gate
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.log.events import ReleaseGated


def perform(context: Context) -> Outcome:
    head, start = context.state.branch.head, context.state.branch.start
    assert head and start
    verdict = run_gate(context.gate_input(start, context.store.tree_of(head)), RELEASE)
    return Outcome([ReleaseGated(head=head, verdict=verdict)])
