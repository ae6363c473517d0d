"""One file, parsed by tree-sitter. A grammar is loaded only when a file of its language is first read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import tree_sitter
    from tree_sitter import Node

MAX_BYTES = 1_000_000


class Syntax(Protocol):
    """The part of a language that parsing needs."""

    attached: tuple[str, ...]
    comment_query: str
    definition_query: str
    export_query: str
    import_query: str

    def grammar_for(self, path: str) -> str: ...


@dataclass(frozen=True)
class Definition:
    names: tuple[str, ...]  # its own, after those of the definitions around it
    node: Node
    body: Node | None  # only a function has one


class Source:
    """Queries find what they can in broken code. Whoever needs all of it asks for `problem` first."""

    def __init__(self, path: str, content: bytes, syntax: Syntax) -> None:
        self.path, self.content, self.syntax = path, content, syntax
        self._grammar = syntax.grammar_for(path)
        self._found: dict[str, list[dict[str, Node]]] = {}

    @cached_property
    def problem(self) -> str | None:
        """Return why the file cannot be checked, if it cannot."""
        return self._unparsed or ("does not parse" if self.root and self.root.has_error else None)

    @cached_property
    def _unparsed(self) -> str | None:
        if len(self.content) > MAX_BYTES:
            return f"is over {MAX_BYTES // 10**6} MB"
        if b"\0" in self.content[:8000]:
            return "is binary"
        return None if self._grammar else "is in no known language"

    @cached_property
    def root(self) -> Node | None:
        if self._unparsed:
            return None
        from tree_sitter import Parser

        return Parser(_language(self._grammar)).parse(self.content).root_node

    def find(self, query: str) -> list[dict[str, Node]]:
        """Return each match's nodes, by the name of their capture."""
        if query and self.root and query not in self._found:
            from tree_sitter import QueryCursor

            found = QueryCursor(_query(self._grammar, query)).matches(self.root)
            self._found[query] = [{name: nodes[0] for name, nodes in each.items()} for _, each in found]
        return self._found.get(query, [])

    def nodes(self, query: str, capture: str) -> list[Node]:
        found = {each[capture] for each in self.find(query) if capture in each}
        return sorted(found, key=lambda node: node.start_byte)

    def text(self, node: Node) -> str:
        """Return the node's text without its comments."""
        return self.code[node.start_byte : node.end_byte].decode(errors="replace")

    def field(self, node: Node, name: str) -> str:
        return "".join(map(self.text, node.children_by_field_name(name)))

    @cached_property
    def code(self) -> bytes:
        """Return the content with blanks for its comments, so that every node keeps its place."""
        code = bytearray(self.content)
        for node in self.nodes(self.syntax.comment_query, "comment"):
            span = slice(node.start_byte, node.end_byte)
            code[span] = re.sub(rb"[^\n]", b" ", code[span])
        return bytes(code)

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"[\w$]+", self.code.decode(errors="replace")))

    @cached_property
    def imports(self) -> list[Node]:
        return self.nodes(self.syntax.import_query, "import")

    def imported_module(self, node: Node) -> str:
        return self.field(node, "module_name") or self.field(node, "source") or self.text(node)

    @cached_property
    def import_statements(self) -> list[Node]:
        """Return the whole statements that import at the top level, as `const x = require("x")` does."""
        chains = (list(upwards(node))[:-1] for node in self.imports)
        outside = (chain for chain in chains if not any(re.search("block|body", node.type) for node in chain))
        return list(dict.fromkeys(chain[-1] for chain in outside))

    @cached_property
    def definitions(self) -> list[Definition]:
        """Return the definitions in order, without what is local to a function."""
        found: dict[Node, Definition] = {}
        around: list[Definition] = []
        matches = self.find(self.syntax.definition_query)
        for match in sorted(matches, key=lambda each: (each["definition"].start_byte, "body" not in each)):
            node = match["definition"]
            around = [outer for outer in around if outer.node.end_byte > node.start_byte]
            if node not in found and not any(outer.body for outer in around):
                names = (*(around[-1].names if around else ()), self.text(match["name"]))
                found[node] = Definition(names, node, match.get("body"))
                around.append(found[node])
        return list(found.values())

    @cached_property
    def named(self) -> dict[tuple[str, ...], Definition]:
        """Return the last definition of each name."""
        return {each.names: each for each in self.definitions}

    @cached_property
    def declared(self) -> set[str]:
        """Return the names of its definitions, and the words in their signatures."""
        heads = (
            self.code[each.node.start_byte : each.body.start_byte] for each in self.definitions if each.body
        )
        names = (each.names[-1] for each in self.definitions)
        text = " ".join([b" ".join(heads).decode(errors="replace"), *names])
        return set(re.findall(r"[\w$]+", text))

    @cached_property
    def exports(self) -> set[str]:
        """Return the names that other files can use."""
        if self.syntax.export_query:
            names = {self.text(node) for node in self.nodes(self.syntax.export_query, "name")}
        else:
            names = {each.names[0] for each in self.definitions}
        return {name for name in names if len(name) > 1}

    def parameters(self, definition: Definition) -> set[str]:
        holders = (definition.node, definition.body and definition.body.parent)
        lists = (node.child_by_field_name("parameters") for node in holders if node)
        texts = (self.text(each) for found in lists if found for each in found.named_children)
        return {name[0] for text in texts if (name := re.search(r"[\w$]+", text))}

    def attachments(self, node: Node) -> list[Node]:
        """Return the node's decorators or attributes."""
        found: list[Node] = []
        while (above := node.prev_named_sibling) and (above.is_extra or above.type in self.syntax.attached):
            if not above.is_extra:
                found.insert(0, above)
            node = above
        return found

    def span(self, node: Node) -> slice:
        """Return the node's place, with its attachments."""
        return slice([*self.attachments(node), node][0].start_byte, node.end_byte)

    def edited(self, edits: Iterable[tuple[slice, str | bytes]], content: bytes | None = None) -> bytes:
        """Return its content, or this one, with these spans replaced. An edit inside another is dropped."""
        pieces, done, content = [], 0, content or self.content
        # At one place, insertions come first, and then the widest edit.
        ordered = sorted(edits, key=lambda edit: (edit[0].start, edit[0].stop > edit[0].start, -edit[0].stop))
        for span, text in ordered:
            if span.start >= done:
                pieces += [content[done : span.start], text.encode() if isinstance(text, str) else text]
                done = span.stop
        return b"".join([*pieces, content[done:]])

    def line(self, offset: int) -> int:
        return self.content.count(b"\n", 0, offset) + 1


def span_of(node: Node) -> slice:
    return slice(node.start_byte, node.end_byte)


def upwards(node: Node | None) -> Iterator[Node]:
    """Yield the node, and then those around it."""
    while node:
        yield node
        node = node.parent


@cache
def _language(grammar: str) -> tree_sitter.Language:
    from tree_sitter import Language

    module, _, function = grammar.partition(".")
    return Language(getattr(import_module(module), function or "language")())


@cache
def _query(grammar: str, query: str) -> tree_sitter.Query:
    from tree_sitter import Query

    return Query(_language(grammar), query)
