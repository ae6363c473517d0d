"""The definitions that a package's own words name, such as one method of a large file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from gitbeat.core.languages.source import Definition, Source
from gitbeat.core.plan.model import WorkPackage

MAX_NAMED = 4
MAX_PREAMBLE = 12
# More lines than this of a class, or of what a plain word may name, would crowd out those that matter.
MAX_LOOSE = 60

_NAME = r"(?:[^\W\d]|\$)[\w$]*"
_CHAIN = re.compile(rf"(`?)({_NAME}(?:(?:\.#?|::|#|->){_NAME})*)([`(]?)")
_UNLIKE_PROSE = re.compile("_|[a-z][A-Z]")


@dataclass(frozen=True)
class Mentions:
    words: set[str]
    code: set[str]  # those that are written as code is, so that `format()` differs from "the format"
    members: set[tuple[str, str]]  # ("Path", "convert") for `Path.convert`


def mentions(package: WorkPackage) -> Mentions:
    found = Mentions(set(), set(), set())
    for before, chain, after in _CHAIN.findall(f"{package.title}\n{package.prompt.objective}"):
        names = re.findall(_NAME, chain)
        found.words.update(names)
        found.members.update(pairwise(names))
        if before or after or names[1:] or _UNLIKE_PROSE.search(chain):
            found.code.update(names)
    # The rest of the prompt names helpers and fixtures too, but among much prose.
    for before, chain, after in _CHAIN.findall(f"{package.prompt.context}\n{package.prompt.test_strategy}"):
        if before or after or _UNLIKE_PROSE.search(chain):
            found.words.update(names := re.findall(_NAME, chain))
            found.code.update(names)
    return found


def named_lines(sources: Sequence[Source], said: Mentions) -> dict[str, list[range]]:
    """Return the lines of the few definitions that are named most surely, by path."""
    every = [(source, each) for source in sources for each in source.definitions]
    ranked = [(_sureness(source, each, said), source, each) for source, each in every]
    ranked = sorted((each for each in ranked if each[0]), key=lambda each: -each[0])
    # A class that is named only to place its method is not wanted whole.
    owners = {name for sureness, _, each in ranked if sureness > 1 for name in each.names[:-1]}
    best: dict[str, int] = {}
    found: dict[str, list[range]] = {}
    for sureness, source, each in ranked:
        name = _own(each)
        is_outdone = sureness == 1 and ranked[0][0] > 1
        if sureness < best.setdefault(name, sureness) or is_outdone:
            continue
        lines = _lines(source, each)
        if (each.body and sureness > 1) or (name not in owners and len(lines) <= MAX_LOOSE):
            found.setdefault(source.path, []).append(lines)
        if sum(map(len, found.values())) == MAX_NAMED:
            break
    return found


def _own(definition: Definition) -> str:
    """Return its own name. JavaScript's `res.send = ...` has its owner in its name too."""
    return "".join(re.findall(_NAME, definition.names[-1])[-1:])


def _sureness(source: Source, definition: Definition, said: Mentions) -> int:
    """Return 0 if it is not named, 1 for a plain word, 2 for code, 3 with its owner near, 4 for `Owner.name`."""
    name = _own(definition)
    if name not in said.words:
        return 0
    around = " ".join([*definition.names, source.field(definition.node, "receiver")])
    owners = set(re.findall(_NAME, around)) - {name}
    if any((owner, name) in said.members for owner in owners):
        return 4
    is_placed = any(owner in said.code or not owner.islower() for owner in owners & said.words)
    if is_placed:
        return 3
    return 2 if name in said.code else 1


def _lines(source: Source, definition: Definition) -> range:
    """Return its lines, with its decorators and the comment above them."""
    first = start = source.line(source.span(definition.node).start) - 1
    lines, code = source.content.split(b"\n"), source.code.split(b"\n")
    while first > max(start - MAX_PREAMBLE, 0) and lines[first - 1].strip() and not code[first - 1].strip():
        first -= 1
    return range(first, definition.node.end_point[0] + 1)
