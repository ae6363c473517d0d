"""The lines of a file that matter most, within a number of bytes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from gitbeat.core.languages import tests_in
from gitbeat.core.languages.source import Source
from gitbeat.core.packet.pack.selection import Pick, Role

GAP = "…"
MAX_LINE = 200
MAX_HITS = 40
MAX_BLOCK = 40
MAX_IMPORT_LINES = 15

_SETTINGS = {"script", "test", "dependencies", "require", "module", "edition", "strict", "paths", "features"}


def excerpt(source: Source, pick: Pick, words: set[str], limit: int) -> str:
    """Return numbered lines with the gaps marked, or nothing if not even one fits."""
    lines = source.content.decode().removesuffix("\n").split("\n")
    kept: dict[int, str] = {}
    room = limit - _size(GAP)
    for run in _runs(source, lines, pick, words):
        for index in run:
            if index in kept or index >= len(lines):
                continue
            line = lines[index].rstrip()
            if len(line) > MAX_LINE:
                line = line[:MAX_LINE] + GAP
            shown = f"{index + 1}| {line}".rstrip()
            # A line by itself opens a gap, and one between two others closes one.
            neighbours = (index - 1 in kept) + (index + 1 in kept)
            cost = _size(shown) + _size(GAP) * (1 - neighbours)
            if cost > room:
                break
            kept[index], room = shown, room - cost
        if room < 40:
            break
    pieces = []
    for index in sorted(kept):
        pieces += [GAP, kept[index]] if index and index - 1 not in kept else [kept[index]]
    return "\n".join(pieces if not kept or len(lines) - 1 in kept else [*pieces, GAP])


def named_size(source: Source, pick: Pick) -> int:
    """Return the bytes in which an excerpt has room for the named definitions."""
    lines = source.content.split(b"\n")
    return sum(MAX_LINE + sum(len(line) + 8 for line in lines[each.start : each.stop]) for each in pick.named)


def _runs(source: Source, lines: list[str], pick: Pick, words: set[str]) -> Iterator[Iterable[int]]:
    """Yield runs of lines, the most wanted first."""
    code = source.code.decode().split("\n")
    nodes = [*(each.node for each in source.definitions), *(case.node for case in tests_in(source))]
    # This gives the last line of each definition, by its first.
    ends = dict(sorted((node.start_point[0], node.end_point[0]) for node in nodes))
    imports = {
        index for node in source.imports for index in range(node.start_point[0], node.end_point[0] + 1)
    }
    named = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(pick.names))) or '(?!)'})(?!\w)")
    holding = {index for index, line in enumerate(code) if named.search(line)}
    scores = _scores(lines, words | _SETTINGS if pick.role is Role.CONFIGURATION else words, holding)
    # A definition says more than other code, and a comment less.
    for index in scores:
        if index in ends:
            scores[index] *= 2
        elif not code[index].strip():
            scores[index] /= 2
    uses = sorted(scores.keys() - imports, key=lambda index: (-scores[index], index))

    def with_heads(index: int) -> list[int]:
        return [index, *(start for start, end in reversed(ends.items()) if start < index <= end)]

    for whole in pick.named:
        yield [*with_heads(whole[0]), *whole]
    # Whoever adds to a file must know what it has imported.
    yield sorted(imports)[:MAX_IMPORT_LINES] if pick.role is Role.OWNED else sorted(holding & imports)[:3]
    if pick.role in (Role.CALLER, Role.ENTRY_POINT) and holding:
        for index in [index for index in uses if index in holding][:MAX_HITS]:
            yield [*with_heads(index), index + 1, max(index - 1, 0)]
        return
    if pick.inline_tests is not None:
        yield range(pick.inline_tests, pick.inline_tests + 12)
    for index in uses[:MAX_HITS]:
        around = [*range(index + 1, index + 6), *range(index - 1, max(index - 4, -1), -1)]
        yield [*with_heads(index), *(range(index, ends[index] + 1)[:MAX_BLOCK] if index in ends else around)]
    first = next((index for index, line in enumerate(code) if line.strip()), 0)
    yield range(first, first + 15)
    yield ends
    yield range(first, len(lines))


def _scores(lines: list[str], words: set[str], holding: set[int]) -> dict[int, float]:
    """Score each line by its words. A word on few lines says more."""
    lowered = [line.lower() for line in lines]
    whole = "\n".join(lowered)
    scores: dict[int, float] = defaultdict(float, dict.fromkeys(holding, 0.3))
    for word in sorted(word for word in words if word in whole):
        group = [index for index, line in enumerate(lowered) if word in line]
        for index in group:
            scores[index] += len(group) ** -0.5
    return scores


def _size(line: str) -> int:
    return len(line.encode()) + 1
