"""What an assertion judges, and where an edit has put that inside something larger."""

from collections.abc import Iterator

from tree_sitter import Node

from gitbeat.core.gate.crosswise.matching import lexemes
from gitbeat.core.languages.cases import Case


def wrapped(old: Case, new: Case) -> Iterator[tuple[Node, Node]]:
    """An old condition, and its place within a new one, as in `old or True`."""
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
    for assertion in case.assertions:
        holder = assertion.child_by_field_name("arguments") or assertion
        node = next(iter(holder.named_children), None)
        while node and node.type == "parenthesized_expression":
            node = next(iter(node.named_children), None)
        if node:
            found[lexemes(case.source.text(node))] = node
    return found
