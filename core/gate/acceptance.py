"""Fails when a criterion's `verify` does. For a test id, running no test is a failure."""

from collections.abc import Iterator

from gitbeat.core.gate.commands import run_on
from gitbeat.core.gate.input import GateInput, check_result
from gitbeat.core.log.shapes import CheckResult
from gitbeat.core.markdown import code


def check(gate: GateInput) -> Iterator[CheckResult]:
    assert gate.package
    passed = []
    for criterion in gate.package.criteria:
        is_test = criterion.kind == "test"
        if line := criterion.command(gate.config.commands):
            result = run_on(gate.shell, gate.base, gate.tree, "acceptance", line, needs_a_test=is_test)
        elif is_test:
            result = check_result(
                "acceptance",
                f"{code(criterion.verify or '')} is a test id, and `commands.test_one` is not set",
            )
        else:
            continue
        result = result.model_copy(update={"criterion": criterion.id})
        if result.outcome == "failed":
            yield result
        else:
            passed.append((result, is_test))
    # Last, so that the worktree goes back to the base once, and only for a change that has passed.
    base_tree = gate.store.tree_of(gate.base)
    for result, is_test in passed:
        before = run_on(
            gate.shell, gate.base, base_tree, "acceptance", result.command or "", needs_a_test=is_test
        )
        remark = ", as it did before the change, so it proves nothing new" * (before.outcome == "passed")
        yield result.model_copy(
            update={"summary": result.summary + remark, "caveat": "nothing_new" if remark else None}
        )
