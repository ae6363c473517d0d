"""Runs `commands.setup`, the `derived` rules and `commands.format`. Some of what they write joins the tree."""

import os

from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.runs import as_run
from gitbeat.core.heartbeat.checks.attempt import Attempt
from gitbeat.core.languages import is_a
from gitbeat.core.paths import Scope
from gitbeat.core.plan.guard import concerns
from gitbeat.core.verdict import CheckResult, check_result
from gitbeat.core.workspace.preparation import prepare
from gitbeat.core.workspace.repository import touched


def prepared(attempt: Attempt) -> str | CheckResult:
    """Return the tree that would be committed, or the failure that kept it from being made."""
    gate, owned = attempt.gate, attempt.package.owned
    shell, store, commands = gate.commands.shell, gate.store, gate.config.commands
    changed, outputs = touched(attempt.changes), _outputs(gate)
    rules = [rule for rule in gate.config.derived if concerns(rule, changed)]
    if not (commands.setup or rules or commands.format):
        return gate.tree
    # Outputs are exempt from the scope only as what a rule writes, so the author's own versions are dropped.
    start = store.restore(
        gate.tree, gate.base, [path for path in changed if path in outputs and path not in owned]
    )
    if failure := prepare(shell, gate.base, start, build=bool(rules)):
        return as_run(failure.line, failure).result("setup")
    if rules:
        age_outputs(gate, start)
    steps = [("derived", rule.run) for rule in rules] + (
        [("format", commands.format)] if commands.format else []
    )
    for name, line in steps:
        if not (ran := shell.run(line)).ok:
            return as_run(line, ran).result(name)
    written = shell.worktree.snapshot() if steps else start
    # A formatter may rewrite the whole tree, and the rest of that is not this change.
    own = [path for path in touched(store.changes(start, written)) if path in changed or path in outputs]
    own = sorted({*own} - {*gate.config.protected_among(own)})
    tree = store.restore(start, written, own)
    if (install := shell.worktree.install) and any(is_a(path, "manifests") for path in changed):
        locks = touched(store.changes(install.tree, install.with_locks))
        tree = store.restore(
            tree, install.with_locks, sorted({*locks} - {*gate.config.protected_among(locks)})
        )
    if changed and tree == gate.base_tree:
        return check_result(
            "change", "nothing is left of the change once it is formatted and its derived files are written"
        )
    return tree


def age_outputs(gate: GateInput, tree: str) -> None:
    """Date the generated files back, or make could take an output for newer than its source and skip it."""
    outputs = _outputs(gate)
    for path in gate.store.files(tree):
        if path in outputs:
            os.utime(gate.commands.shell.worktree.path / path, (1, 1), follow_symlinks=False)


def _outputs(gate: GateInput) -> Scope:
    return Scope(path for rule in gate.config.derived for path in rule.outputs)
