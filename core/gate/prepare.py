"""Runs `commands.setup`, the `derived` rules and `commands.format`. Some of what they write joins the tree."""

import os
from collections.abc import Iterator

from gitbeat.core.gate.input import GateInput, check_result
from gitbeat.core.gate.output.reading import as_run
from gitbeat.core.languages import is_a
from gitbeat.core.log.shapes import CheckResult
from gitbeat.core.plan.guard import concerns
from gitbeat.core.workspace.preparation import prepare
from gitbeat.core.workspace.repository import touched


def check(gate: GateInput) -> Iterator[CheckResult]:
    assert gate.package
    shell, store, commands, owned = gate.shell, gate.store, gate.config.commands, gate.package.owned
    changed = touched(gate.authored)
    rules = [rule for rule in gate.config.derived if concerns(rule, changed)]
    if not (commands.setup or rules or commands.format):
        return
    # Outputs are exempt from the scope only as what a rule writes, so the author's own versions are dropped.
    start = store.restore(
        gate.candidate, gate.base, [path for path in changed if path in gate.outputs and path not in owned]
    )
    if failure := prepare(shell, gate.base, start, build=bool(rules)):
        yield as_run(failure.line, failure).result("setup")
        return
    if rules:
        age_outputs(gate, start)
    steps = [("derived", rule.run) for rule in rules] + (
        [("format", commands.format)] if commands.format else []
    )
    for name, line in steps:
        if not (ran := shell.run(line)).ok:
            yield as_run(line, ran).result(name)
            return
    written = shell.worktree.snapshot() if steps else start
    # A formatter may rewrite the whole tree, and the rest of that is not this change.
    own = [path for path in touched(store.changes(start, written)) if path in changed or path in gate.outputs]
    own = sorted({*own} - {*gate.config.protected_among(own)})
    gate.prepared = store.restore(start, written, own)
    if (install := shell.worktree.install) and any(is_a(path, "manifests") for path in changed):
        locks = touched(store.changes(install.tree, install.with_locks))
        gate.prepared = store.restore(
            gate.prepared, install.with_locks, sorted({*locks} - {*gate.config.protected_among(locks)})
        )
    if gate.authored and not gate.changes:
        yield check_result(
            "change", "nothing is left of the change once it is formatted and its derived files are written"
        )


def age_outputs(gate: GateInput, tree: str) -> None:
    """After a checkout, make could take an output for newer than its source and skip it."""
    for path in gate.store.files(tree):
        if path in gate.outputs:
            os.utime(gate.shell.worktree.path / path, (1, 1), follow_symlinks=False)
