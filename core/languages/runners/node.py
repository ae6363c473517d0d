"""Node's own runner."""

import re
from collections.abc import Iterator

from gitbeat.core.languages.output import between, indented, without
from gitbeat.core.languages.runners.base import TestRunner
from gitbeat.core.languages.runners.injection import Injection

_BOOKKEEPING = (
    r"\s*(?:---$|\.\.\.$|\}$|(?:duration_ms|type|failureType|generatedMessage|operator|signal|diff): "
    r"|code: 'ERR_(?:ASSERTION|TEST_FAILURE)'|name: 'AssertionError'|stack: \|-)"
)
_WHOLE_FILE = r"\s*(?:not ok \d+ -|✖) \S+\.[cm]?[jt]sx?(?: \(|$)"


class NodeTest(TestRunner):
    command = r"--test\b"
    frames = r"[( ]node:[a-z_]|node_modules/|\((?:<anonymous>|index \d+)\)"

    def inject(self, into: Injection) -> None:
        into.node("for_node.cjs", "for_coverage.cjs")

    def failures(self, lines: list[str]) -> Iterator[list[str]]:
        yield from _tap(lines)
        yield from _spec(lines)

    def counts(self, lines: list[str]) -> Iterator[int]:
        totals = [int(match[1]) for line in lines if (match := re.fullmatch(r"[#\u2139] pass +(\d+)", line))]
        # A file in which no test matched is itself counted as a test that passed.
        files = sum(
            bool(re.match(r"(?:ok \d+ -|✔) \S+\.[cm]?[jt]sx?(?: \([\d.]+ms\))?$", line)) for line in lines
        )
        if totals:
            yield max(sum(totals) - files, 0)


def _tap(lines: list[str]) -> Iterator[list[str]]:
    blocks = list(indented(lines, r"\s*not ok\b(?!.*# (?i:todo|skip))"))
    for block in blocks:
        if not any("failureType: 'subtestsFailed'" in line for line in block):
            yield without(block, _BOOKKEEPING)
    if any(re.match(_WHOLE_FILE, block[0]) for block in blocks):
        yield from _crashes([line.removeprefix("# ") for line in lines])


def _spec(lines: list[str]) -> Iterator[list[str]]:
    # Failures are printed as they happen, and again with their places at the end.
    if "✖ failing tests:" in lines:
        recap = lines[lines.index("✖ failing tests:") + 1 :]
        places = iter([line for line in recap if line.startswith("test at ")])
        blocks = [[*block, next(places, "")] for block in indented(recap, "✖ ")]
    else:
        blocks = list(indented(lines, r"\s*✖ .* \([\d.]+ms\)$"))
    for block in blocks:
        yield without(block, _BOOKKEEPING)
    if any(re.match(_WHOLE_FILE, block[0]) for block in blocks):
        yield from _crashes(lines)


def _crashes(lines: list[str]) -> Iterator[list[str]]:
    """Yield what a file printed as it failed to load, since the runner gives no reason."""
    for block in between(lines, r"(?:file://|/|node:)\S+:\d+$", r"Node\.js v|Subtest: |✖ |not ok "):
        yield block[3:] if block[0].startswith("node:") else block
