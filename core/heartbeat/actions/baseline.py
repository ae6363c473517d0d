"""Runs the suite on the base once, before any executor is paid, so that a red one is no surprise."""

from gitbeat.core.errors import GitbeatError
from gitbeat.core.gate.commands import Commands
from gitbeat.core.gate.run import BASE, run_gate
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.log.events import BaseChecked, Event
from gitbeat.core.log.shapes import CheckResult


def check_base(context: Context) -> list[Event]:
    if context.state.branch.baseline:
        return []
    commit = context.tip
    gate = context.gate_input(commit, context.store.tree_of(commit))
    gate.waived = ()
    # A kept result of the suite says nothing of whether its services start today.
    if context.config.commands.services:
        afresh = Commands(gate.shell, commit, memory=None)
        _require_start(afresh.run(gate.tree, ":", with_services=True).result("test"))
    [result] = run_gate(gate, BASE).checks
    _require_start(result)
    found: list[Event] = [BaseChecked(commit=commit, result=result)]
    context.keep(Outcome(found))
    return found


def _require_start(result: CheckResult) -> None:
    if result.check in ("setup", "services"):
        raise GitbeatError(
            f"`commands.{result.check}` fails before any change: {result.summary}.\n{result.output}"
        )
