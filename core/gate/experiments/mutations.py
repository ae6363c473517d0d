"""Edits that spoil the functions which tests call. They show a mock, a helper or a hook that hides the code."""

from collections.abc import Callable, Sequence

from tree_sitter import Node

from gitbeat.core.gate.crosswise.comparison import Comparison
from gitbeat.core.gate.crosswise.matching import calls, lexemes
from gitbeat.core.gate.crosswise.rewrite import Edit, definitions, stub
from gitbeat.core.gate.crosswise.tests import Test
from gitbeat.core.gate.experiments.assertions import edits_of, statement, with_edits
from gitbeat.core.gate.experiments.runner import Form
from gitbeat.core.languages import read, rules_for
from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.source import Definition, Source, span_of, upwards

Spoil = Callable[[Source, Definition], Edit | None]
TreeEdit = Callable[[Comparison, Sequence[Test]], str | None]


def emptied(source: Source, function: Definition) -> Edit:
    return stub(source, function, rules_for(source.path).does_nothing)


def slightly_wrong(source: Source, function: Definition) -> Edit | None:
    return rules_for(source.path).slightly_wrong(source, function)


def spoiling(spoil: Spoil, side: str) -> TreeEdit:
    """Return the edit that spoils what the tests call. `side` names the tree: "tree", "base" or "old_checks"."""

    def edit(comparison: Comparison, tests: Sequence[Test]) -> str | None:
        diff = comparison.diff
        texts = [case.body for test in tests for case in (test.old, test.new) if case]
        unread = diff.store.read_many(diff.tree, list({test.path for test in tests if not test.new}))
        texts += [content.decode(errors="replace") for content in unread.values()]
        return _spoiled(comparison, getattr(diff, side), set().union(*map(calls, texts)), spoil)

    return edit


def has_some_assertions_edited(comparison: Comparison, test: Test) -> bool:
    if not (test.old and test.new):
        return False
    was, now = (set(_statements(case).values()) for case in (test.old, test.new))
    if not (was & now and was - now and now - was):
        return False
    everywhere = {key for case in comparison.diff.new_cases for key in _statements(case).values()}
    return bool(was - everywhere)


def edited_assertions_alone(form: Form, spoil: Spoil | None) -> TreeEdit:
    """Take out the assertions that a test kept, which would hide what its edited ones now accept."""

    def edit(comparison: Comparison, tests: Sequence[Test]) -> str | None:
        tree: str | None = comparison.diff.tree if form == "new" else comparison.diff.base
        if tree and spoil:
            names = (_called_by_both(test.old, test.new) for test in tests if test.old and test.new)
            tree = _spoiled(comparison, tree, set().union(*names), spoil)
        return tree and with_edits(comparison, tree, edits_of(_without_those_kept, form, tests))

    return edit


def _without_those_kept(old: Case, new: Case) -> tuple[list[Edit], list[Edit]]:
    kept, nothing = _kept(old, new), rules_for(new.path).nothing or ";"
    of_old, of_new = (
        [(span_of(node), nothing) for node, key in _statements(case).items() if key in kept]
        for case in (old, new)
    )
    return [*of_old], [*of_new]


def _called_by_both(old: Case, new: Case) -> set[str]:
    """Return what both forms call in their edited assertions. A test may rightly turn to another function."""
    kept = _kept(old, new)
    was, now = (
        calls(" ".join(case.source.text(node) for node, key in _statements(case).items() if key not in kept))
        for case in (old, new)
    )
    return was & now if was | now else calls(old.body) & calls(new.body)


def _kept(old: Case, new: Case) -> set[tuple[str, ...]]:
    return set(_statements(old).values()) & set(_statements(new).values())


def _statements(case: Case) -> dict[Node, tuple[str, ...]]:
    """Return the simple statement that each assertion is, or is in."""
    nodes = (node for node in map(statement, case.assertions) if case.node in upwards(node.parent))
    simple = (node for node in nodes if node.type in ("assert_statement", "expression_statement"))
    return {node: lexemes(case.source.text(node)) for node in simple}


def _spoiled(comparison: Comparison, tree: str, names: set[str], spoil: Spoil) -> str | None:
    store, roles = comparison.diff.store, comparison.diff.roles
    loaded = roles.seen.loaded
    in_use = (path for path in store.grep(tree, names) if loaded is None or path in loaded)
    paths = [path for path in in_use if rules_for(path).does_nothing and roles.is_source(path)]
    files = {}
    for path, content in store.read_many(tree, paths).items():
        source = read(path, content)
        called = [
            each for each in definitions(source) if each.body and each.names[-1].rpartition(".")[2] in names
        ]
        if edits := [edit for each in called if (edit := spoil(source, each))]:
            files[path] = source.edited(edits)
    return store.with_files(tree, files) if files else None
