"""Fails when a conflict is left, or its settling undoes a side's change and no ruling allows that."""

from collections.abc import Iterator

from gitbeat.core.heartbeat.checks.attempt import Attempt
from gitbeat.core.heartbeat.merging import has_markers, losses
from gitbeat.core.languages import is_a
from gitbeat.core.markdown import code
from gitbeat.core.text import listed
from gitbeat.core.verdict import CheckResult, check_result
from gitbeat.core.workspace.repository import touched


def check(attempt: Attempt) -> Iterator[CheckResult]:
    merge, gate = attempt.merge, attempt.gate
    if not merge:
        return
    # A conflict over a deleted or binary file leaves no marker, so only a model or a person can settle it.
    left = [
        path
        for path in merge.conflicts
        if attempt.by_plain_code or has_markers(gate.store, merge, gate.tree, path)
    ]
    if left:
        yield check_result("merge", f"a conflict is left in {listed(map(code, left))}")


def check_both_sides(attempt: Attempt) -> Iterator[CheckResult]:
    """This looks at the tree as its author left it, since a formatter may wrap a line anew."""
    merge, gate = attempt.merge, attempt.gate
    if not merge:
        return
    edited = sorted({*merge.conflicts, *touched(gate.store.changes(merge.tree, gate.tree))})
    written = [path for path in gate.config.held_to_scope(edited) if not is_a(path, "locks")]
    yield CheckResult(
        check="merge", outcome="passed", findings=list(losses(gate.store, merge, gate.tree, written))
    )
