"""The tests that a file's source shows, in any language that has the queries for them."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gitbeat.core.languages.base import Language
from gitbeat.core.languages.source import Source, upwards

if TYPE_CHECKING:
    from tree_sitter import Node

_VACUOUS = re.compile(r"(?i)(?:\w+\.)?(?:assert(?:True|\.ok|!)?|expect)[ (](?:true|1)(?:$|[,)])")
_SETS_UP = re.compile("(?i)set_?up|before")


@dataclass(frozen=True, eq=False)
class Case:
    source: Source
    node: Node
    name: str
    groups: tuple[str, ...]  # the classes, `describe`s or modules around it
    body: str  # without comments, and with any table of parameters
    assertions: tuple[Node, ...]  # those that can run and can fail
    skips: dict[str, str]  # how each is spelt, by its condition

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def id(self) -> str:
        return "::".join((self.path, *self.groups, self.name))

    @property
    def text(self) -> str:
        """As it is written, with its decorators."""
        return self.source.content[self.source.span(self.node)].decode(errors="replace")

    @property
    def start(self) -> int:
        """Its first line, which may be that of a decorator."""
        return self.source.line(self.source.span(self.node).start)


def cases(source: Source, language: Language) -> list[Case]:
    dead = set(source.nodes(language.dead_query, "dead"))

    def is_live(node: Node) -> bool:
        return not dead or dead.isdisjoint(upwards(node))

    scopes = {
        node: match
        for match in source.find(language.test_query)
        if is_live(node := match.get("test") or match["group"]) and language.collects(source, node)
    }
    names = {node: _name(source, node, match["name"]) for node, match in scopes.items()}
    skips = _skips(source, language, set(scopes))
    assertions = [
        node
        for node in source.nodes(language.assertion_query, "assertion")
        if is_live(node) and not _VACUOUS.match(source.text(node))
    ]
    starts = [node.start_byte for node in assertions]
    found = []
    for node in sorted((node for node in scopes if "test" in scopes[node]), key=lambda node: node.start_byte):
        match, around = scopes[node], [outer for outer in upwards(node) if outer in scopes]
        parts = [*source.attachments(node), *filter(None, (match.get("table"), match.get("body")))]
        found.append(
            Case(
                source,
                node,
                names[node],
                tuple(names[outer] for outer in reversed(around[1:])),
                "\n".join(map(source.text, parts)),
                tuple(assertions[bisect_left(starts, node.start_byte) : bisect_left(starts, node.end_byte)]),
                {key: how for scope in (None, *around) for key, how in skips[scope].items()},
            )
        )
    return found


def _name(source: Source, node: Node, name: Node) -> str:
    """What only a run can tell, as in `"adds " + n`, is written `${n}`."""
    text = source.text(name)
    if name.type == "binary_expression":
        return "".join(_name(source, node, part) for part in name.named_children)
    if text[:1] in "'\"`":
        return text[1:-1]
    return text if name == node.child_by_field_name("name") or name.type == "constant" else f"${{{text}}}"


def _skips(source: Source, language: Language, scopes: set[Node]) -> dict[Node | None, dict[str, str]]:
    """By the test or group that each skips, where None is the whole file."""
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
