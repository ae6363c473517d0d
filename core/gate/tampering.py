"""Fails when existing tests were deleted or skipped and the plan does not say so."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gitbeat.core.gate.input import GateInput, check_result
from gitbeat.core.gate.suites.case import SUBTEST, Case
from gitbeat.core.gate.suites.consent import allows
from gitbeat.core.gate.suites.languages import SOURCES, cases, collected
from gitbeat.core.gate.suites.matching import successors
from gitbeat.core.gate.suites.selection import is_configuration, newly_left_out
from gitbeat.core.gate.suites.subjects import Removed
from gitbeat.core.log.shapes import CheckResult
from gitbeat.core.markdown import code
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.text import clip, listed
from gitbeat.core.workspace.repository import Change, Repository, touched


@dataclass(frozen=True)
class Loss:
    told: str
    names: tuple[str, ...]  # what a plan may call it
    hints: tuple[str, ...] = ()  # and what is clear enough only in `test_strategy`
    subjects: tuple[str, ...] = ()  # what a deleted test used and the change removed


def check(gate: GateInput) -> Iterator[CheckResult]:
    assert gate.package
    found = tampered(gate.shell.worktree.store, gate.base, gate.tree, gate.package)
    problem = (
        f"existing tests no longer run: {listed(found)}. Restore them or, if that is meant, "
        "name them in the package's `test_strategy`"
    )
    yield check_result(
        "tampering", problem if found else None, clip("\n".join(found), 3000) if found[5:] else ""
    )


def tampered(repository: Repository, base: str, tree: str, package: WorkPackage) -> list[str]:
    """Each test that was lost without the plan's word, and how."""
    changes = repository.changes(base, tree)
    paths = [path for path in touched(changes) if path.endswith(SOURCES) or is_configuration(path)]
    before, after = repository.read_sides(base, tree, paths)
    losses = [*_lost(changes, before, after), *_left_out(repository, base, before, after)]
    unsaid = (loss for loss in losses if not allows(package, loss.names, loss.hints, loss.subjects))
    return list(dict.fromkeys(loss.told for loss in unsaid))


def _lost(changes: list[Change], before: dict[str, bytes], after: dict[str, bytes]) -> Iterator[Loss]:
    old = [case for path in before if collected(path) for case in cases(path, before[path]) or []]
    read = {path: cases(path, after[path]) for path in after if collected(path)}
    moved = {change.old_path: change.path for change in changes}
    # Python that is newer than this one cannot be parsed. Its tests are taken at their names.
    unread = {
        path: set(re.findall(rb"(?m)^[ \t]*(?:async )?def (\w+)", after[path]))
        for path in read
        if read[path] is None
    }
    old = [case for case in old if case.name.encode() not in unread.get(moved[case.path], ())]
    new = [case for found in read.values() for case in found or []]
    removed = Removed(before, after)
    for case, successor in successors(old, new, moved):
        if how := _harm(case, successor):
            # A group called after the code under test would be named by any plan about that code.
            groups = [group for group in case.groups if re.search("Test| ", group)]
            names = (case.name, *groups, case.path, moved[case.path])
            told = f"{code(case.name)} in {code(case.path)} ({how})"
            yield Loss(told, names, case.groups, () if successor else removed.used_by(case))


def _harm(old: Case, new: Case | None) -> str | None:
    if new is None:
        return "deleted or no longer collected"
    # A skip inside a subtest that is itself new takes nothing away.
    added = {skip for skip in new.skips - old.skips if skip.partition(SUBTEST)[2] in old.body}
    if added and not (added == {"skip"} and _same_skips_in_pytest(old, new)):
        return f"skipped by {code(max(sorted(added), key=len))}"
    # A function that it newly calls may be a helper that now holds the assertions.
    emptied = old.asserts and not new.asserts and new.calls <= old.calls
    return "emptied of its assertions" if emptied else None


def _same_skips_in_pytest(old: Case, new: Case) -> bool:
    """Moved from unittest: each `self.skipTest` became `pytest.skip`, under the line that it was under."""
    skips = re.compile(r"(?:.*\n)?.*skip.*")
    moved = old.body.replace("self.skipTest(", "pytest.skip(")
    return moved != old.body and skips.findall(moved) == skips.findall(new.body)


def _left_out(
    repository: Repository, base: str, before: dict[str, bytes], after: dict[str, bytes]
) -> Iterator[Loss]:
    if not (paths := [path for path in after if is_configuration(path)]):
        return
    # All together, so that settings may move from one file to another.
    old = {
        path: content.decode(errors="replace") for path, content in before.items() if is_configuration(path)
    }
    tests = [path for path in repository.files(base) if collected(path)]
    for path in paths:
        for setting, names in newly_left_out(old, path, after[path].decode(errors="replace"), tests):
            yield Loss(f"those left out by {code(setting)} in {code(path)}", tuple(names), (path,))
