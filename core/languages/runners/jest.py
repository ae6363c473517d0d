"""Jest, and Vitest, which prints nearly the same."""

import re
from collections.abc import Iterator

from gitbeat.core.languages.output import between, total, without
from gitbeat.core.languages.runners.base import TestRunner
from gitbeat.core.languages.runners.injection import Injection


class Jest(TestRunner):
    command = "jest|vitest"

    def inject(self, into: Injection) -> None:
        into.node(
            "for_jest.cjs", "jest_loads.cjs", "for_vitest.cjs", "vitest_loader.cjs", "vitest_worker.cjs"
        )

    def failures(self, lines: list[str]) -> Iterator[list[str]]:
        start = r"  ● (?!Console$)| FAIL .*(?: > | \[ )"
        end = r"\s?(?:PASS|FAIL) |Test Suites: |Summary of all|⎯|  ● Console|\s*Test Files |-{5,}\|"
        for block in between(lines, start, end):
            pointed = any(re.match(r"\s*> *\d+ \|", line) for line in block)
            yield without(block, r"\s*\d* \|" if pointed else r"\s*\| *\^$")

    def counts(self, lines: list[str]) -> Iterator[int]:
        for line in lines:
            if re.match(r"\s*(?:Tests:? +(?:\d+ [a-z]+|no tests)|No test(?:s| files) found)", line):
                yield total(r"\b(\d+) (?:passed|failed)", line)
