"""Trees in which the new tests meet the code as it was."""

import re
from collections.abc import Sequence

from gitbeat.core.gate.crosswise.comparison import Comparison
from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.rewrite import hollow, with_tests_of
from gitbeat.core.gate.crosswise.tests import Test
from gitbeat.core.languages import read, rules_for


def old_code(comparison: Comparison, _: Sequence[Test]) -> str:
    return comparison.diff.old_code


def hollow_and_raising(comparison: Comparison, _: Sequence[Test]) -> str:
    """Return a tree with the new names, where changed functions have their old bodies and new ones raise."""
    return _hollow_tree(comparison.diff, raising=True)


def hollow_and_idle(comparison: Comparison, _: Sequence[Test]) -> str:
    """Return the same with new functions that return nothing, which a test that asserts nothing survives."""
    return _hollow_tree(comparison.diff, raising=False)


def names_what_is_new(comparison: Comparison, test: Test) -> bool:
    """Return whether the test or a helper uses a new name. With no file, any test or the command counts."""
    diff = comparison.diff
    files = [test.path, *(each for each in diff.test_files if not test.path or each not in diff.suites)]
    if not test.path and diff.new_names.intersection(re.findall(r"[\w$]+", comparison.head.line)):
        return True
    return any(diff.new_names & diff.after[each].words for each in files if each in diff.after)


def _hollow_tree(diff: Diff, *, raising: bool) -> str:
    moved = diff.followed.keys() - diff.renames.keys()
    files: dict[str, bytes | None] = {}
    for path in (path for path in diff.code if path in diff.after):
        new, old, language = diff.after[path], diff.old_version(path), rules_for(path)
        if new.root:
            was = read(path, diff.following(old.content, moved) if old else b"")
            stub = language.raises if raising else language.does_nothing or language.raises
            content = hollow(new, was, diff.new_names, stub)
            has_tests = path in diff.files_with_cases
            files[path] = (
                with_tests_of(read(path, content), new, diff.roles.cases_in) if has_tests else content
            )
        elif not old:
            files[path] = new.content
    return diff.store.with_files(diff.old_code, files)
