"""Reads the failure of a reviewer's test: where it stopped, what it said, and whose fault that is."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename
from textwrap import dedent

from gitbeat.core.languages.failures.blocks import failures
from gitbeat.core.languages.failures.excerpt import failure_of
from gitbeat.core.languages.output import plain_lines
from gitbeat.core.review.claims import TestFile
from gitbeat.core.review.sides import WORDS, Result
from gitbeat.core.text import clip, one_line

_WHOLE = 50_000  # characters, so that no frame is cut
_FRAME = re.compile(r'(?<![^\s/"(])([^\s/"(:]+)(?::|", line )(\d+)')
# Runners spell a failed assertion in many ways, and an error in few.
_ERROR = re.compile(
    r"(?m)^(?:E +|\s*(?:name: '|error: '|Uncaught )?)"
    r"(?:(?![\w.]*Assertion)[\w.]*\w(?:Error|Exception)(?: \[\w+\])?(?::|'|$)|fixture '.*' not found|panic: )"
)
_SAYS = re.compile(
    r"E +(?P<pytest>[^\s+?-].*)"
    r"|\s*(?P<error>(?:[\w.]*(?:Error|Exception)(?: \[\w+\])?|panic): .*)"
    r"|\s*(?P<value>(?:error|(?i:expected|actual|received|left|right))(?: \w+)?: +[^\s|].*)"
    r"|\s+\S+_test\.go:\d+: (?P<go>.+)"
    r"|\s*(?P<node>[^\s>|(][^|(]* !== [^|(]+)"
)


@dataclass(frozen=True)
class FailedTest:
    test: TestFile
    result: Result

    @cached_property
    def blocks(self) -> list[str]:
        """Return what the runner printed about each failure in this file, and not of namesakes in others."""
        if self.result.state != "failed":
            return []
        log = self.result.run.log
        blocks = ["\n".join(lines) for lines in failures(plain_lines(log))]
        own = [each for each in blocks if basename(self.test.path) in _files_in(each)]
        return own or [failure_of(log, self.result.failed[0].names[-1], _WHOLE)]

    @property
    def output(self) -> str:
        return clip(dedent(self.blocks[0]), 1500) if self.blocks else ""

    @property
    def words(self) -> str:
        """Return the result on one line, with the values that the runner showed."""
        if self.result.state == "hung":
            return f"does not end: the run {self.result.run.ending}"
        matches = map(_SAYS.fullmatch, "".join(self.blocks[:1]).splitlines())
        said = dict.fromkeys(each[each.lastgroup or 0] for each in matches if each)
        return one_line("; ".join(list(said)[:3]), 300) or WORDS[self.result.state]

    @property
    def line(self) -> str:
        """Return the line at which the test stopped, which holds its input."""
        lines, name = self.test.source.split("\n"), basename(self.test.path)
        numbers = [int(number) for file, number in _FRAME.findall("".join(self.blocks[:1])) if file == name]
        return next((lines[each - 1].strip() for each in reversed(numbers) if 0 < each <= len(lines)), "")

    def is_its_own_mistake(self, sources: Collection[str]) -> bool:
        """Tell whether the test died of an error, and no assertion, that passed through none of these files."""
        return any(_ERROR.search(each) and _files_in(each).isdisjoint(sources) for each in self.blocks)


def _files_in(text: str) -> set[str]:
    return {file for file, _ in _FRAME.findall(text)}
