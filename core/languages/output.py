"""Reads what tools print as plain lines, bounded in length so that no pattern is slow, and cuts it into blocks."""

import re
from collections.abc import Callable, Iterator

LONGEST = 400

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]{0,40}[ -/]?[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\([A-Z])?")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def without_colour(output: str) -> str:
    return _ESCAPE.sub("", output)


def plain_lines(output: str) -> list[str]:
    # A progress bar redraws its line after each carriage return.
    lines = (line.rstrip().rpartition("\r")[2] for line in without_colour(output).split("\n"))
    return [shortened(_CONTROL.sub("", line), LONGEST) for line in lines]


def shortened(line: str, limit: int) -> str:
    if len(line) <= limit:
        return line
    tail = limit // 3
    return f"{line[: limit - tail - 1]}…{line[len(line) - tail :]}"[:limit]


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def between(lines: list[str], start: str, end: str) -> Iterator[list[str]]:
    """Yield the blocks from each line that matches `start` up to the next that matches either pattern."""
    ends = re.compile(end).match
    return _blocks(lines, start, lambda _, line: ends(line))


def indented(lines: list[str], start: str) -> Iterator[list[str]]:
    """Yield each line that matches `start`, with what is indented below it."""
    return _blocks(lines, start, lambda heading, line: line and indent(line) <= indent(heading))


def _blocks(lines: list[str], start: str, ends: Callable[[str, str], object]) -> Iterator[list[str]]:
    starts = re.compile(start).match
    block: list[str] = []
    for line in lines:
        opens = starts(line)
        if block and (opens or ends(block[0], line)):
            yield block
            block = []
        if block or opens:
            block.append(line)
    if block:
        yield block


def without(lines: list[str], pattern: str) -> list[str]:
    matches = re.compile(pattern).match
    return [line for line in lines if not matches(line)]


def total(pattern: str, line: str) -> int:
    return sum(map(int, re.findall(pattern, line)))
