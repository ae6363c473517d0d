"""The tests that a file's source shows, in any language that has the queries for them."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from textwrap import dedent
from typing import TYPE_CHECKING

from gitbeat.core.languages.assertions import is_vacuous
from gitbeat.core.languages.base import Language
from gitbeat.core.languages.source import Source, upwards

if TYPE_CHECKING:
    from tree_sitter import Node

_SETS_UP = re.compile("(?i)set_?up|before")


@dataclass(frozen=True, eq=False)
class Case:
    source: Source
    node: Node
    span: slice  # with its decorators
    name: str
    groups: tuple[str, ...]  # the classes, `describe`s or modules around it
    body: str  # without comments, and with any table of parameters
    assertions: tuple[Node, ...] = ()  # those that can run and can fail
    vacuous: tuple[Node, ...] = ()  # those that hold whatever the code does
    skips: dict[str, str] = field(default_factory=dict)  # how each is spelt, by its condition
    hidden: str = ""  # why a runner with its default settings never reaches it
    is_example: bool = False  # It stands in documentation, as a doctest does.

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def id(self) -> str:
        return "::".join((self.path, *self.groups, self.name))

    @property
    def text(self) -> str:
        """Return the test as it is written, with its decorators."""
        return self.source.content[self.span].decode(errors="replace")

    @cached_property
    def form(self) -> str:
        """Return its text without comments, blank lines and the indentation that all of its lines share."""
        code = self.source.content if self.is_example else self.source.code
        margin = self.span.start - code.rfind(b"\n", 0, self.span.start) - 1
        lines = (" " * margin + code[self.span].decode(errors="replace")).splitlines()
        return dedent("\n".join(line.rstrip() for line in lines if line.strip()))

    @property
    def is_always_skipped(self) -> bool:
        return not {"", "True", "true"}.isdisjoint(self.skips)

    @property
    def start(self) -> int:
        """Return its first line, which may be that of a decorator."""
        return self.source.line(self.span.start)


def cases(source: Source, language: Language, reported: Collection[str] = ()) -> list[Case]:
    """Return its tests, the hidden ones too. `reported` are names that a runner has given tests in this file."""
    dead = set(source.nodes(language.dead_query, "dead"))

    def is_live(node: Node) -> bool:
        return not dead or dead.isdisjoint(upwards(node))

    scopes = {
        node: match
        for match in source.find(language.test_query)
        if is_live(node := match.get("test") or match["group"]) and language.collects(source, node)
    }
    names = {node: _name(source, node, match["name"]) for node, match in scopes.items()}
    unexplained = set(reported).difference(names.values())
    for match in source.find(language.candidate_query) if unexplained else ():
        node = match["test"]
        name = _name(source, node, match["name"])
        if name in unexplained and language.collects(source, node):
            scopes[node], names[node] = match, name
    skips = _skips(source, language, set(scopes))
    assertions = [node for node in source.nodes(language.assertion_query, "assertion") if is_live(node)]
    starts = [node.start_byte for node in assertions]
    vacuous = {node for node in assertions if is_vacuous(source, node)}
    found = []
    for node in sorted((node for node in scopes if "test" in scopes[node]), key=lambda node: node.start_byte):
        match, around = scopes[node], [outer for outer in upwards(node) if outer in scopes]
        parts = [*source.attachments(node), *filter(None, (match.get("table"), match.get("body")))]
        inside = assertions[bisect_left(starts, node.start_byte) : bisect_left(starts, node.end_byte)]
        case = Case(
            source,
            node,
            source.span(node),
            names[node],
            groups=tuple(names[outer] for outer in reversed(around[1:])),
            body="\n".join(map(source.text, parts)),
            assertions=tuple(each for each in inside if each not in vacuous),
            vacuous=tuple(each for each in inside if each in vacuous),
            skips={key: how for scope in (None, *around) for key, how in skips[scope].items()},
            hidden=language.hidden(source, node),
        )
        found.append(case)
    return found


def examples(source: Source, language: Language) -> list[Case]:
    """Return the documentation that holds examples to run. Each is named after its definition."""
    if not (source.root and language.example_mark and language.example_mark.encode() in source.content):
        return []
    found = []
    for names, span in language.documentation(source).items():
        text = source.content[span].decode(errors="replace")
        if language.example_mark in text:
            node = source.named[names].node if names else source.root
            body = text[text.index(language.example_mark) :]
            found.append(Case(source, node, span, ".".join(names), (), body, is_example=True))
    return found


def _name(source: Source, node: Node, name: Node) -> str:
    """Return a test's name. What only a run can tell, as in `"adds " + n`, is written `${n}`."""
    text = source.text(name)
    if name.type == "binary_expression":
        return "".join(_name(source, node, part) for part in name.named_children)
    if text[:1] in "'\"`":
        return text[1:-1]
    return text if name == node.child_by_field_name("name") or name.type == "constant" else f"${{{text}}}"


def _skips(source: Source, language: Language, scopes: set[Node]) -> dict[Node | None, dict[str, str]]:
    """Return the skips by the test or group that each skips, where None is the whole file."""
    found: dict[Node | None, dict[str, str]] = defaultdict(dict)
    helpers = {each.node for each in source.definitions if each.body and not _SETS_UP.match(each.names[-1])}
    owners = {mark: node for node in scopes for mark in source.attachments(node)}
    for match in language.skips(source):
        mark = match.get("skip") or match["focus"]
        conditions, scope = [match.get("condition")], None
        for node in upwards(match.get("skip")):
            if node in scopes or node in helpers or node.type in language.attached:
                scope = owners.get(node, node)
                break
            conditions.append(node.child_by_field_name("condition"))
        # A skip is known by its condition, so that spelling it another way changes nothing.
        key = " ".join(re.findall(r"[^\s'\"()]+", " ".join(map(source.text, filter(None, conditions)))))
        found[scope].setdefault(key, (mark.text or b"").decode(errors="replace"))
    return found
