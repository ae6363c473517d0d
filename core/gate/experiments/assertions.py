"""Edits that make a test's assertions fail, to see whether the test notices."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from tree_sitter import Node

from gitbeat.core.gate.crosswise.comparison import Comparison
from gitbeat.core.gate.crosswise.matching import lexemes
from gitbeat.core.gate.crosswise.places import grouped
from gitbeat.core.gate.crosswise.rewrite import Edit
from gitbeat.core.gate.crosswise.tests import Test
from gitbeat.core.gate.experiments.runner import Form
from gitbeat.core.languages import rules_for
from gitbeat.core.languages.assertions import is_guard
from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.source import span_of, upwards

# Given a test's old and new form, it returns the edits of each.
Sabotage = Callable[[Case, Case], tuple[list[Edit], list[Edit]]]


def displaced(old: Case, new: Case) -> tuple[list[Edit], list[Edit]]:
    """Fail an assertion that stands inside something new, such as a `try`, where others have left their place."""
    places = {_place(old, node) for node in old.assertions}
    moved = [node for node in new.assertions if _place(new, node) not in places]
    if len(new.assertions) - len(moved) >= len(old.assertions):
        return [], []
    # An assertion that never ran in the old form has lost nothing, so the same one is failed there.
    texts = {lexemes(new.source.text(node)) for node in moved[:1]}
    twins = [node for node in old.assertions if lexemes(old.source.text(node)) in texts]
    return _failing(old, twins or old.assertions), _failing(new, moved[:1])


def last(old: Case, new: Case) -> tuple[list[Edit], list[Edit]]:
    """Fail the last assertion, which an early exit passes over. That needs an edit outside the assertions."""
    if lexemes(_around(old)) == lexemes(_around(new)):
        return [], []
    return _failing(old, old.assertions[-1:]), _failing(new, new.assertions[-1:])


def deferred(old: Case, new: Case) -> tuple[list[Edit], list[Edit]]:
    """Give a bad verdict to a callback. Throwing in the assertion's place would not show that it is dropped."""
    was, language = " ".join(lexemes(old.body)), rules_for(new.path)
    edited = [
        node for node in new.assertions if " ".join(lexemes(new.source.text(statement(node)))) not in was
    ]
    of_old = (language.fails_later(old.source, node) for node in old.assertions)
    of_new: list[Edit] = [edit for node in edited if (edit := language.fails_later(new.source, node))]
    return [edit for edit in of_old if edit], of_new[:1]


def condition(value: str) -> Sabotage:
    """Put a value in the place of each old condition that now stands inside a larger one, as in `old or x`."""

    def sabotage(old: Case, new: Case) -> tuple[list[Edit], list[Edit]]:
        pairs = list(_wrapped(old, new))
        return [(span_of(was), value) for was, _ in pairs], [(span_of(now), value) for _, now in pairs]

    return sabotage


def applying(sabotage: Sabotage, form: Form) -> Callable[[Comparison, Sequence[Test]], str | None]:
    """Return the edit of a tree that sabotages this form of each test, on its own side."""

    def edit(comparison: Comparison, tests: Sequence[Test]) -> str | None:
        tree = comparison.diff.tree if form == "new" else comparison.diff.base
        return with_edits(comparison, tree, edits_of(sabotage, form, tests))

    return edit


def edits_of(sabotage: Sabotage, form: Form, tests: Sequence[Test]) -> Iterator[tuple[Case, list[Edit]]]:
    for old, new in ((test.old, test.new) for test in tests if test.old and test.new):
        of_old, of_new = sabotage(old, new)
        yield (new, of_new) if form == "new" else (old, of_old)


def with_edits(comparison: Comparison, tree: str, edits: Iterable[tuple[Case, list[Edit]]]) -> str | None:
    by_file = grouped((each for each in edits if each[1]), lambda each: each[0].source)
    files = {
        source.path: source.edited(edit for _, found in cases for edit in found)
        for source, cases in by_file.items()
    }
    return comparison.diff.store.with_files(tree, files) if files else None


def every_assertion_failing(comparison: Comparison, tests: Sequence[Test]) -> str | None:
    edits = ((test.new, _failing(test.new, test.new.assertions)) for test in tests if test.new)
    return with_edits(comparison, comparison.diff.tree, edits)


def should_reach_its_assertions(_: Comparison, test: Test) -> bool:
    case = test.new
    can_be_failed = case and _failing(case, case.assertions)
    return bool(case and can_be_failed and not any(is_guard(case.source, node) for node in case.assertions))


def statement(node: Node) -> Node:
    return next((each for each in upwards(node) if each.type.endswith("_statement")), node)


def _failing(case: Case, assertions: Iterable[Node]) -> list[Edit]:
    fails = rules_for(case.path).fails
    return [
        (span_of(node), f"({fails})" if node.type == "arguments" else fails) for node in assertions if fails
    ]


def _around(case: Case) -> str:
    text = case.form
    for node in case.assertions:
        text = text.replace(case.source.text(node), "")
    return text


def _place(case: Case, node: Node) -> tuple[str, ...]:
    around = list(upwards(node.parent))
    return tuple(
        each.type for each in around[: around.index(case.node)] if each.type != "expression_statement"
    )


def _wrapped(old: Case, new: Case) -> Iterator[tuple[Node, Node]]:
    """Yield each old condition with its place inside a new one."""
    was, now = _conditions(old), _conditions(new)
    lost = {key: node for key, node in was.items() if key not in now}
    waiting = [part for key, node in now.items() if lost and key not in was for part in node.named_children]
    while waiting:
        part = waiting.pop()
        if original := lost.get(lexemes(new.source.text(part))):
            yield original, part
        else:
            waiting += part.named_children


def _conditions(case: Case) -> dict[tuple[str, ...], Node]:
    found = {}
    for assertion in (*case.assertions, *case.vacuous):
        holder = assertion.child_by_field_name("arguments") or assertion
        node = next(iter(holder.named_children), None)
        while node and node.type == "parenthesized_expression":
            node = next(iter(node.named_children), None)
        if node:
            found[lexemes(case.source.text(node))] = node
    return found
