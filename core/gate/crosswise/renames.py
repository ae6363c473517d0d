"""Finds what a change merely calls by another name, so that a test may follow without a finding."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from gitbeat.core.gate.crosswise.rewrite import bare
from gitbeat.core.languages.source import Source

# Comparing costs their square.
_MAX_LINES, _MAX_WORDS = 10_000, 2000
_NAMES_IN_STRINGS = re.compile(
    r"""(?i)import|require|from\b|patch|spy|mock|stub|attr\b|["'][\w$]+(?:\.[\w$]+)+["']"""
)


def renames(
    old: Sequence[Source], new: Sequence[Source], pairs: Sequence[tuple[Source, Source]]
) -> dict[str, str]:
    """Map each name that the code no longer mentions to the new one that it declares in its place."""
    before, after = ({word for source in side for word in source.words} for side in (old, new))
    found: dict[str, str] = {}
    for was, now in pairs:
        declared = now.declared.union(_assigned(now))
        found |= {a: b for a, b in _replaced(was, now, before - after) if b in declared - before}
    return found


def with_names(text: str, names: Mapping[str, str]) -> str:
    """Replace these names. A string keeps its words, unless its line imports or patches something."""

    def follow(line: str) -> str:
        pattern = r"[\w$]+" if _NAMES_IN_STRINGS.search(line) else r"""'[^'{]*'|"[^"{]*"|[\w$]+"""
        return re.sub(pattern, lambda word: names.get(word[0], word[0]), line)

    return "\n".join(map(follow, text.split("\n")))


def _assigned(source: Source) -> Iterator[str]:
    """Yield the names that are given a value or a type. A key is part of a result, and is not among them."""
    for found in re.finditer(rb"([\w$]+) *[:=](?!=)", source.code):
        node = source.root and source.root.named_descendant_for_byte_range(*found.span(1))
        if not (node and node.parent and node.parent.type in ("pair", "keyword_argument")):
            yield found[1].decode()


def moves(
    old: Sequence[Source], new: Sequence[Source], tests: Sequence[tuple[Source, Source]]
) -> dict[str, str]:
    """Map each definition that is gone from the code to the new one that its tests use in its place."""
    was, now = ({each.names[-1] for source in side for each in source.definitions} for side in (old, new))
    gone = was.difference(*(source.words for source in new))
    return {a: b for pair in tests for a, b in _replaced(*pair, gone) if b.rpartition(".")[2] in now - was}


def _replaced(old: Source, new: Source, gone: set[str]) -> Iterator[tuple[str, str]]:
    """Yield each word that is gone, with the name in its place on a line that is much the same."""
    if not gone & old.words:
        return
    was, now = ([line.decode(errors="replace") for line in bare(each)][:_MAX_LINES] for each in (old, new))
    for tag, a, b, c, d in SequenceMatcher(None, was, now).get_opcodes():
        before, after = (
            re.findall(r"[\w$]+|\S", "\n".join(lines))[:_MAX_WORDS] for lines in (was[a:b], now[c:d])
        )
        if tag == "replace" and gone.intersection(before):
            for kind, e, f, g, h in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
                is_dotted = set(after[g + 1 : h : 2]) <= {"."} and (h - g) % 2
                is_one_word = kind == "replace" and f - e == 1
                if is_one_word and is_dotted and before[e] in gone and before[e].isidentifier():
                    yield before[e], "".join(after[g:h])
