"""Fails when a plan is invalid, or a derived file does not match its source."""

from collections.abc import Iterator

from gitbeat.core.config import DerivedRule
from gitbeat.core.errors import GitbeatError
from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.runs import as_run
from gitbeat.core.heartbeat.checks.prepare import age_outputs
from gitbeat.core.plan.guard import guard
from gitbeat.core.verdict import CheckResult, check_result
from gitbeat.core.workspace.repository import touched
from gitbeat.core.workspace.version import InGit, Version


def check(gate: GateInput) -> Iterator[CheckResult]:
    def rerun(rule: DerivedRule) -> Version:
        gate.announce("derived")
        if not (failure := gate.commands.set_up(gate.tree)):
            age_outputs(gate, gate.tree)
            if (ran := gate.commands.shell.run(rule.run)).ok:
                return InGit(gate.store, gate.commands.shell.worktree.snapshot())
            failure = as_run(rule.run, ran)
        raise GitbeatError(failure.result("derived").summary)

    changed = touched(gate.store.changes(gate.base, gate.tree))
    problems = guard(InGit(gate.store, gate.tree), changed, gate.config.derived, rerun)
    yield check_result("derived", str(problems[0]) if problems else None, "\n".join(map(str, problems[1:20])))
