"""The part of a failed command's output that says what to fix."""

import re
from collections.abc import Sequence
from textwrap import dedent

from gitbeat.core.languages.failures.blocks import alarms, failures
from gitbeat.core.languages.output import plain_lines, shortened

# Less than this cannot hold an assertion with its values and its place.
_USEFUL = 500
_PLACE = re.compile(r'\.\w{1,5}(?::|", line )\d')
_VERDICT = re.compile(
    r"E {1,7}\S|\s*(?:[\w.]*(?:Error|Exception)\b|(?i:left|right|expected|actual|received):)"
)


def failure_excerpt(output: str, limit: int = 3000) -> str:
    lines = plain_lines(output)
    blocks = failures(lines)
    if not blocks:
        whole = "\n".join(lines).strip("\n")
        if len(whole) <= limit:
            return whole
        blocks = _unknown(lines)
    return _shared(blocks, limit)[: max(limit, 0)]


def failure_of(output: str, name: str, limit: int = 1000, *, groups: Sequence[str] = ()) -> str:
    """Return what a run printed about the failure of one test, or its excerpt if no failure names that test."""

    def names(block: list[str], word: str) -> bool:
        return bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", block[0]))

    blocks = [block for block in failures(plain_lines(output)) if names(block, name)]
    # Two classes may each have a test of that name.
    blocks.sort(key=lambda block: -sum(names(block, group) for group in groups))
    return _shared(blocks[:1], limit)[:limit] if blocks else failure_excerpt(output, limit)


def _unknown(lines: list[str]) -> list[list[str]]:
    said = [line for line in lines if line.strip()]
    blocks = alarms(said, before=2, after=5)
    if not blocks:
        return [said]
    # A tool's last words are often its verdict.
    shown = {line for block in blocks for line in block}
    last = [line for line in said[-5:] if line not in shown]
    return [*blocks, last] if last else blocks


def _shared(blocks: list[list[str]], limit: int) -> str:
    """Return the first failures in detail, and the others by name."""
    texts = [dedent("\n".join(block)) for block in blocks]
    if len(whole := "\n".join(texts)) <= limit:
        return whole
    names = min(limit // 3, sum(len(block[0]) + 1 for block in blocks[1:]) + 20) if blocks[1:] else 0
    share = max((limit - names) // len(blocks), _USEFUL)
    parts: list[str] = []
    room = limit
    for text in texts:
        if parts and room - names < min(len(text), _USEFUL):
            break
        parts.append(_fitted(text.split("\n"), min(share, room - names) - 1))
        room -= len(parts[-1]) + 1
    for block in blocks[len(parts) :]:
        name = shortened(block[0].strip(), 160)
        if room < len(name) + 20:
            parts.append(f"… and {len(blocks) - len(parts)} more")
            break
        parts.append(name)
        room -= len(name) + 1
    return "\n".join(parts)


def _fitted(lines: list[str], limit: int) -> str:
    """Cut one failure to its name, its verdict, its outermost and innermost place, and then both of its ends."""
    if len(whole := "\n".join(lines)) <= limit:
        return whole
    lines = [shortened(line, max(limit // 3, 40)) for line in lines]
    places = [at for at, line in enumerate(lines) if _PLACE.search(line)]
    verdicts = [at for at, line in enumerate(lines) if _VERDICT.match(line)]
    ends = sorted(range(len(lines)), key=lambda at: min(at, len(lines) - at))
    kept: set[int] = set()
    for at in dict.fromkeys([0, *verdicts[:1], *places[:1], *places[-1:], *verdicts[1:4], *ends]):
        cost = len(lines[at]) + 3  # with a mark for the gap that may follow
        if cost > limit and kept:
            break
        kept.add(at)
        limit -= cost
    return "\n".join(
        lines[at] + ("" if at + 1 in kept or at + 1 == len(lines) else "\n…") for at in sorted(kept)
    )
