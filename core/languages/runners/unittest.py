"""Python's unittest."""

import re
from collections.abc import Iterator

from gitbeat.core.languages.output import between, total, without
from gitbeat.core.languages.runners.base import TestRunner
from gitbeat.core.languages.runners.injection import Injection

_CARETS = r"\s*[~^]+$"


class Unittest(TestRunner):
    command = "unittest"

    def inject(self, into: Injection) -> None:
        # Unlike sitecustomize, this costs other programs nothing and works under `python -S`.
        into.python("unittest/__init__.py", "for_unittest.py", {})

    def failures(self, lines: list[str]) -> Iterator[list[str]]:
        heading = r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): \S+ \([\w.]+\)"
        for block in between(lines, heading, r"={20,}$|Ran \d+ tests? in |Std(?:out|err):$"):
            yield without(block, rf"-{{20,}}$|Traceback \(|{_CARETS}")

    def crashes(self, lines: list[str]) -> Iterator[list[str]]:
        for block in between(lines, r"Traceback \(most recent call last\):", "$"):
            last = next((at for at, line in enumerate(block) if at and not line.startswith(" ")), len(block))
            yield without(block[: last + 1], _CARETS)

    def counts(self, lines: list[str]) -> Iterator[int]:
        ran = None
        for line in lines:
            if match := re.match(r"Ran (\d+) tests? in ", line):
                ran = int(match[1])
            elif ran is not None and line.startswith(("OK", "NO TESTS RAN", "FAILED")):
                yield max(ran - total(r"(?:skipped|expected failures)=(\d+)", line), 0)
                ran = None
