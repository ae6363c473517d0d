"""Trees in which the new code meets the tests as they were."""

import re
from collections.abc import Collection, Sequence

from gitbeat.core.gate.crosswise.comparison import Comparison
from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.matching import is_another_test
from gitbeat.core.gate.crosswise.places import grouped, stem
from gitbeat.core.gate.crosswise.rewrite import Edit
from gitbeat.core.gate.crosswise.tests import Test
from gitbeat.core.languages import language_of, read, rules_for
from gitbeat.core.languages.runners import is_one_runner
from gitbeat.core.languages.source import Source, upwards


def old_checks(comparison: Comparison, _: Sequence[Test]) -> str | None:
    """Return the new code with the old checks, which follow its renames."""
    diff = comparison.diff
    if diff.old_checks == diff.base:
        return None
    files = {each.path: _following(diff, each, each.content) for each in _old_files(diff) if diff.followed}
    return diff.store.with_files(diff.old_checks, files)


def mended_checks(comparison: Comparison, _: Sequence[Test]) -> str:
    """Return the old checks with the new imports and no deleted test, since what those used may be gone."""
    diff = comparison.diff
    files: dict[str, bytes | None] = {}
    for source in _old_files(diff):
        if new := diff.after.get(diff.moved[source.path]):
            edits = [*_without_deleted_tests(diff, source), *_with_imports_of(diff, source, new)]
            files[source.path] = _following(diff, source, source.edited(edits))
        else:
            files[source.path] = None
    return diff.store.with_files(diff.old_checks, files)


def old_form_in_place(comparison: Comparison, tests: Sequence[Test]) -> str:
    """Return the whole change, but with the old form of these tests."""
    diff = comparison.diff
    pairs = [(test.old, test.new) for test in tests if test.old and test.new]
    files = {
        source.path: source.edited((new.span, diff.renamed(old.text)) for old, new in found)
        for source, found in grouped(pairs, lambda pair: pair[1].source).items()
    }
    return diff.store.with_files(diff.tree, files)


def old_scripts(comparison: Comparison, _: Sequence[Test]) -> str | None:
    """Put back the programs among the support that no runner was seen to load, since the command may run them."""
    diff, head = comparison.diff, comparison.head
    if is_one_runner(head.line):
        return None
    edited = (path for path in diff.support if path in diff.before and path in diff.after)
    unloaded = (path for path in edited if path not in (head.loaded or ()) and path not in diff.suites)
    scripts = [path for path in unloaded if language_of(path) and not diff.roles.importers(path)]
    return diff.store.restore(diff.tree, diff.base, scripts) if scripts else None


def is_edited_in_place(comparison: Comparison, test: Test) -> bool:
    old, new = test.old, test.new
    return bool(old and new and old.id == new.id and comparison.diff.renamed(old.form) != new.form)


def expects_other_values(comparison: Comparison, test: Test) -> bool:
    """Return whether an assertion was edited, and the test uses the same names as before."""
    if not (test.old and test.new and is_edited_in_place(comparison, test)):
        return False
    forms = (test.old, test.new)
    was, now = (set(map(case.source.text, case.assertions)) for case in forms)
    old_names, new_names = (_names(case.form) for case in forms)
    return bool(was - now) and old_names == new_names


def gave_way(comparison: Comparison, test: Test) -> bool:
    """Return whether it was renamed and rewritten, with an assertion that the tests now make less often."""
    old, new, diff = test.old, test.new, comparison.diff
    if not (old and new and old.name != new.name and is_another_test(old, new)):
        return False
    return not diff.made_less_often.isdisjoint(diff.assertions_of(old))


def _names(text: str) -> set[str]:
    return set(re.findall(r"\b[^\W\d]\w*", re.sub(r"""'[^'\n]*'|"[^"\n]*\"""", "", text)))


def _old_files(diff: Diff) -> list[Source]:
    paths = [path for path in diff.before if path in diff.test_files or path in diff.suites]
    sources = (read(*file) for file in diff.store.read_many(diff.old_checks, paths).items())
    return [source for source in sources if source.root]


def _without_deleted_tests(diff: Diff, source: Source) -> list[Edit]:
    """Take out the deleted tests. A group goes with its last, since its decorators may need what is gone."""
    language, deleted = rules_for(source.path), {old.id for old, new in diff.pairs if not new}
    cases = [case for case in diff.roles.cases_in(source) if not case.is_example]
    kept = {node for case in cases if case.id not in deleted for node in upwards(case.node)}
    groups = set(source.nodes(language.test_query, "group"))
    gone = {
        node for case in cases for node in upwards(case.node) if node == case.node or node in groups
    } - kept
    return [(source.span(node), language.nothing) for node in gone]


def _with_imports_of(diff: Diff, old: Source, new: Source) -> list[Edit]:
    """Take the new imports. An old one stays if its module did not change and the new file lacks it."""
    if old.path not in diff.test_files:
        return []
    changed = {stem(path) for path in diff.sources}
    imported = set(map(new.imported_module, new.imports))
    kept = [
        old.text(statement)
        for statement in old.import_statements
        if changed.isdisjoint(re.findall(r"[\w-]+", old.text(statement)))
        if not any(
            statement in upwards(node) and old.imported_module(node) in imported for node in old.imports
        )
    ]
    imports = "\n".join([*map(new.text, new.import_statements), *kept])
    return [(old.span(node), "" if at else imports) for at, node in enumerate(old.import_statements)]


def _following(diff: Diff, source: Source, content: bytes) -> bytes:
    """Apply the code's renames. A title keeps its words, since results are found by their titles."""
    new = diff.after.get(diff.moved[source.path])
    still_there: Collection[str] = new.words if new else ()
    names = {case.name for case in diff.old_cases if case.path == source.path and " " in case.name}
    titles = [f"{name}{quote}".encode() for name in names for quote in "'\"`"]
    lines = content.split(b"\n")
    return b"\n".join(
        line if any(title in line for title in titles) else diff.following(line, still_there)
        for line in lines
    )
