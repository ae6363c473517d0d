"""Runs the suite on the base once, before any executor is paid, so that a red one is no surprise."""

from gitbeat.core.errors import GitbeatError
from gitbeat.core.gate.run import BASE, run_gate
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.log.events import BaseChecked, Event


def check_base(context: Context) -> list[Event]:
    if context.state.branch.baseline:
        return []
    commit = context.tip
    gate = context.gate_input(commit, context.store.tree_of(commit))
    gate.waived = ()
    [result] = run_gate(gate, BASE).checks
    if result.check == "setup":
        raise GitbeatError(f"`commands.setup` fails before any change: {result.summary}.\n{result.output}")
    found: list[Event] = [BaseChecked(commit=commit, result=result)]
    context.keep(Outcome(found))
    return found
