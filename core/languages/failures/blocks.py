"""Finds the failures in any tool's output."""

import re

from gitbeat.core.languages.output import indent, indented
from gitbeat.core.languages.runners import RUNNERS

_FOREIGN = re.compile("|".join(runner.frames for runner in RUNNERS if runner.frames))
# Python's and pytest's frames have their source below them.
_WITH_SOURCE = re.compile(r'\s*File "|\S+:\d+: in ')
_FRAME = re.compile(
    r"\s*(?:at |\u276f |(?:async )?node:\S+$|(?:async |new )?\S+(?: \[as \w+\])? \(\S+(?: \d+)?\)$)"
)
_GO_PLACE = re.compile(r"\t\S+\.go:\d+")
_DIAGNOSTIC = re.compile(r"(?:vet: )?[^\s:(]+\.[A-Za-z]\w{0,5}(?::\d+(?::\d+)?(?::| -)|\(\d+,\d+\):) +\S")
_MILD = re.compile(r"\S+ (?:warning|note):")
_ALARM = re.compile(
    r"(?i)(?<!\b0 )(?<!no )\b(?:\w{0,40}(?:error|exception)|fail(?:ed|ure|s)?|fatal|panic(?:ked)?|assert\w{0,9}"
    r"|expected|not found|no such|denied|cannot|segmentation fault|timed out|not ok)\b|\*\*\*"
)
_RAISED = re.compile(r"E {1,7}\S|[\w.]{0,80}(?:Error|Exception): ")
_PASSING = re.compile(r"\s*(?:[✔✓√]|ok \d|PASS\b|--- PASS|=== RUN|# Subtest)|.*(?:\.\.\. ok| PASSED.{0,80})$")


def failures(lines: list[str]) -> list[list[str]]:
    """Return each failure's lines, its name first, or nothing for a tool that is not known."""
    found = [block for runner in RUNNERS for block in runner.failures(lines)]
    blocks = found or [*(block for runner in RUNNERS for block in runner.crashes(lines)), *diagnostics(lines)]
    if blocks and not found:
        # A line that only names a place must not crowd out the error beside it.
        shown = {line.strip() for block in blocks for line in block}
        blocks += [[line] for line in lines if _RAISED.match(line) and line.strip() not in shown][:5]
    tidy = (tuple(line for line in _own_frames(block) if line.strip()) for block in blocks)
    return [list(block) for block in dict.fromkeys(tidy) if block]


def alarms(lines: list[str], before: int, after: int) -> list[list[str]]:
    """Return the lines of an unknown tool that sound like a failure, with those around them."""
    lines = [line for line in _own_frames(lines) if line.strip() and not _PASSING.match(line)]
    blocks: list[list[str]] = []
    done = 0
    for at, line in enumerate(lines):
        if _ALARM.search(line):
            if not blocks or at - before > done:
                blocks.append([])
            blocks[-1] += lines[max(at - before, done) : at + after + 1]
            done = at + after + 1
    return blocks


def diagnostics(lines: list[str]) -> list[list[str]]:
    """Find `file:line: message` in its several spellings. Warnings count only where there is nothing worse."""
    found = [block[:6] for block in indented(lines, _DIAGNOSTIC.pattern)]
    file = ""
    for at, line in enumerate(lines):
        if at and re.match(r"\s*--> \S+:\d+", line) and not lines[at - 1].startswith("warning"):  # ruff
            found.append([lines[at - 1], line])
        elif re.match(r"\s+\d+:\d+ +error ", line):  # eslint names the file once, above.
            found.append([f"{file}:{' '.join(line.split())}"])
        elif line and not line[0].isspace():
            file = line
    return [block for block in found if not _MILD.match(block[0])] or found


def _own_frames(lines: list[str]) -> list[str]:
    """Drop the frames of runners and libraries, which say nothing about the repository's code."""
    kept: list[str] = []
    below: int | None = None
    for line in lines:
        if below is not None and indent(line) > below:
            continue
        below = None
        if not _FOREIGN.search(line):
            kept.append(line)
        elif _WITH_SOURCE.match(line):
            below = indent(line)
        elif _GO_PLACE.match(line):
            del kept[-1:]  # The function's name is on the line above.
        elif not _FRAME.match(line):
            kept.append(line)
    return kept
