"""`cargo test`."""

import re
from collections.abc import Iterator

from gitbeat.core.languages.output import between, total, without
from gitbeat.core.languages.runners.base import TestRunner

_PANIC = r"thread '.*panicked at "


class Cargo(TestRunner):
    command = "cargo test"
    frames = r"/rustc/|/\.cargo/registry/"

    def failures(self, lines: list[str]) -> Iterator[list[str]]:
        yield from _compiler_errors(lines)
        hints = r"note: (?:run with|Some details)|stack backtrace:|\s+\d+: +(?:0x\w+ - )?(?:<|\S+::|\S+$)"
        blocks = list(between(lines, r"---- .* stdout ----$", r"failures:$|successes:$|test result: "))
        for heading, *body in blocks:
            # What the test printed comes before its panic.
            start = next(
                (at for at, line in enumerate(body) if re.match(_PANIC, line)), max(len(body) - 15, 0)
            )
            yield [f"test {heading[5:-12]} ... FAILED", *without(body[start:], hints)]
        if not blocks:  # with --nocapture
            yield from (without(block, hints) for block in between(lines, _PANIC, r"$|note: |test "))
            yield from ([line] for line in lines if re.match(r"test .* \.\.\. FAILED$", line))

    def counts(self, lines: list[str]) -> Iterator[int]:
        for line in lines:
            if line.startswith("test result: "):
                yield total(r"\b(\d+) (?:passed|failed|measured)", line)


def _compiler_errors(lines: list[str]) -> Iterator[list[str]]:
    for block in between(lines, r"error(?:\[E\d+\])?: ", r"$|warning"):
        if any(re.match(r"\s*--> ", line) for line in block[1:3]):
            yield without(block, r"\s*\|$")
