"""The rows that a test goes through, whether they stand in it or in a list with a name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node

from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.matching import lexemes
from gitbeat.core.languages import rules_for
from gitbeat.core.languages.cases import Case
from gitbeat.core.languages.source import Source, upwards


def rows_of(diff: Diff, case: Case) -> set[tuple[str, ...]]:
    span, rows = case.span, case.source.nodes(rules_for(case.path).row_query, "row")
    own = [row for row in rows if span.start <= row.start_byte < span.stop]
    texts = (diff.renamed(case.source.text(row)) for row in (*own, *_named(case)) if not row.is_extra)
    # Two rows may differ only by a space inside a string.
    return {
        (*lexemes(text), *(each[1:-1] for each in re.findall(r"""'[^'\n]*'|"[^"\n]*\"""", text)))
        for text in texts
    }


def _named(case: Case) -> Iterator[Node]:
    """Yield the rows of the named lists that the test, or a loop around it, goes through."""
    uses, tables = _tables(case.source)
    span, around = case.source.span(case.node), set(upwards(case.node))
    used = {name for name, start, loop in uses if span.start <= start < span.stop or loop in around}
    for name in used:
        for scope in around:
            yield from tables.get((name, scope), ())


@lru_cache(maxsize=4)
def _tables(source: Source) -> tuple[list[tuple[str, int, Node]], dict[tuple[str, Node | None], list[Node]]]:
    """Return each use of a list, with its place and statement, and the rows by their list's name and scope."""
    query, tables = rules_for(source.path).named_table_query, defaultdict(list)
    for row in source.nodes(query, "row"):
        declared = next(
            each for each in upwards(row.parent) if each.type in ("assignment", "variable_declarator")
        )
        tables[source.text(declared.children[0]), _statement(declared).parent].append(row)
    return [(source.text(use), use.start_byte, _statement(use)) for use in source.nodes(query, "use")], tables


def _statement(node: Node) -> Node:
    return next((each for each in upwards(node) if each.type.endswith(("_statement", "_declaration"))), node)
