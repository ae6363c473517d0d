"""Fails when existing tests were deleted or skipped and the plan does not say so."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gitbeat.core.gate.input import GateInput, check_result
from gitbeat.core.gate.suites.consent import allows
from gitbeat.core.gate.suites.matching import successors
from gitbeat.core.gate.suites.selection import is_configuration, newly_left_out
from gitbeat.core.gate.suites.subjects import Removed
from gitbeat.core.languages import is_collected, is_test, language_of, read, tests_in
from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.source import Source
from gitbeat.core.log.shapes import CheckResult
from gitbeat.core.markdown import code
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.text import clip, listed, one_line
from gitbeat.core.workspace.repository import Change, Repository, touched


@dataclass(frozen=True)
class Loss:
    told: str
    names: tuple[str, ...]  # what a plan may call it
    hints: tuple[str, ...] = ()  # and what is clear enough only in `test_strategy`
    subjects: tuple[str, ...] = ()  # what a deleted test used and the change removed


def check(gate: GateInput) -> Iterator[CheckResult]:
    assert gate.package
    found, unread = tampered(gate.store, gate.base, gate.tree, gate.package)
    if unread and not found:
        yield CheckResult(check="tampering", outcome="skipped", summary=f"not checked: {listed(unread)}")
        return
    problem = (
        f"existing tests no longer run: {listed(found)}. Restore them or, if that is meant, "
        "name them in the package's `test_strategy`"
    )
    yield check_result(
        "tampering", problem if found else None, clip("\n".join(found), 3000) if found[5:] else ""
    )


def tampered(
    repository: Repository, base: str, tree: str, package: WorkPackage
) -> tuple[list[str], list[str]]:
    """Each test that was lost without the plan's word, and each file of tests that could not be read."""
    changes = repository.changes(base, tree)
    paths = [
        path for path in touched(changes) if language_of(path) or is_test(path) or is_configuration(path)
    ]
    contents = repository.read_sides(base, tree, paths)
    before, after = ({path: read(path, content) for path, content in side.items()} for side in contents)
    losses = [*_lost(changes, before, after), *_left_out(repository, base, *contents)]
    unsaid = (loss for loss in losses if not allows(package, loss.names, loss.hints, loss.subjects))
    sources = [
        source
        for source in (*before.values(), *after.values())
        if is_test(source.path) or is_collected(source.path)
    ]
    unread = {source.path: f"{code(source.path)} {source.problem}" for source in sources if source.problem}
    return list(dict.fromkeys(loss.told for loss in unsaid)), list(unread.values())


def _lost(changes: list[Change], before: dict[str, Source], after: dict[str, Source]) -> Iterator[Loss]:
    moved = {change.old_path: change.path for change in changes}
    old, new = ([case for source in side.values() for case in tests_in(source)] for side in (before, after))
    # In a file that cannot be parsed, a test is lost only if its very name is gone.
    unread = {path: source.content for path, source in after.items() if source.problem}
    removed = Removed(before, after)
    for case, successor in successors(old, new, moved):
        if (how := _harm(case, successor)) and case.name.encode() not in unread.get(moved[case.path], b""):
            # A group called after the code under test would be named by any plan about that code.
            groups = [group for group in case.groups if re.search("Test| ", group)]
            names = (case.name, *groups, case.path, moved[case.path])
            told = f"{code(case.name)} in {code(case.path)} ({how})"
            yield Loss(told, names, case.groups, () if successor else removed.used_by(case))


def _harm(old: Case, new: Case | None) -> str | None:
    if new is None:
        return "deleted or no longer collected"
    if added := [how for condition, how in new.skips.items() if condition not in old.skips]:
        return f"skipped by {code(one_line(added[0], 80))}"
    # A function that it newly calls may be a helper that now holds the assertions.
    emptied = old.assertions and not new.assertions and _calls(new) <= _calls(old)
    return "emptied of its assertions" if emptied else None


def _calls(case: Case) -> set[str]:
    names = re.findall(r"\b(\w+)!?\(", case.body)
    return {name for name in names if not re.match("(?i)print|log|assert|expect|ok$|to(?:Be|Equal)", name)}


def _left_out(
    repository: Repository, base: str, before: dict[str, bytes], after: dict[str, bytes]
) -> Iterator[Loss]:
    if not (paths := [path for path in after if is_configuration(path)]):
        return
    # All together, so that settings may move from one file to another.
    old = {
        path: content.decode(errors="replace") for path, content in before.items() if is_configuration(path)
    }
    tests = [path for path in repository.files(base) if is_collected(path)]
    for path in paths:
        for setting, names in newly_left_out(old, path, after[path].decode(errors="replace"), tests):
            yield Loss(f"those left out by {code(setting)} in {code(path)}", tuple(names), (path,))
