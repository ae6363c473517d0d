"""`go test`."""

import re
from collections.abc import Iterator

from gitbeat.core.languages.output import between, indented, without
from gitbeat.core.languages.runners.base import TestRunner

_GO_LOG = r"\s+\S+\.go:\d+: "


class GoTest(TestRunner):
    command = "go test"
    frames = r"/src/(?:testing|runtime|reflect)/|_testmain\.go"

    def failures(self, lines: list[str]) -> Iterator[list[str]]:
        # With -v a test's messages come before its verdict, under its name.
        said: dict[str, list[str]] = {}
        for heading, *body in between(lines, r"=== (?:RUN|CONT|NAME) ", r"\s*--- (?:FAIL|PASS|SKIP)|=== "):
            messages = said.setdefault(heading.split()[-1], [])
            messages += [line for block in indented(body, _GO_LOG) for line in block]
        for block in indented(lines, r"\s*--- FAIL: \S"):
            yield [block[0], *said.pop(block[0].split()[2], []), *without(block[1:], r"\s*--- (?:PASS|SKIP)")]
        if any(re.match(r"goroutine \d+ .*:$", line) for line in lines):
            for block in between(lines, r"panic: |fatal error: ", r"FAIL|exit status|created by "):
                yield without(block, r"goroutine \d+ |\tpanic: ")
        yield from between(lines, "WARNING: DATA RACE", r"={10}|Goroutine ")
        if any(re.match(r"FAIL\s.*\[(?:build|setup) failed\]", line) for line in lines):
            yield from indented(lines, r"(?:vet: )?\S+\.go:\d+:\d+: ")

    def counts(self, lines: list[str]) -> Iterator[int]:
        # Only -v shows a skip. A test whose subtests were all skipped or unmatched passes too.
        verdicts = [match for line in lines if (match := re.match(r"\s*--- (PASS|SKIP): (\S+)", line))]
        parents = {match[2][:at] for match in verdicts for at, char in enumerate(match[2]) if char == "/"}
        passed = not verdicts or any(match[1] == "PASS" and match[2] not in parents for match in verdicts)
        for line in lines:
            if re.match(r"ok +\t\S+\t|\? +\t\S+\t\[no test files\]", line):
                yield int(passed and "[no test" not in line)
