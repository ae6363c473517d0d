"""Mocha."""

import re
from collections.abc import Iterator

from gitbeat.core.languages.output import between, without
from gitbeat.core.languages.runners.base import TestRunner
from gitbeat.core.languages.runners.injection import Injection


class Mocha(TestRunner):
    command = "mocha"

    def inject(self, into: Injection) -> None:
        into.node("for_mocha.cjs")

    def failures(self, lines: list[str]) -> Iterator[list[str]]:
        # Failures are numbered as they happen too, but only the list after the totals gives reasons.
        for report in between(lines, r"  \d+ failing$", r"  \d+ passing \(|make\b|npm |> |-{5,}\|"):
            for block in between(report, r"  \d+\) ", "(?!)"):
                # The title takes a line for each group, and ends in a colon.
                end = next((at for at, line in enumerate(block) if line.endswith(":")), 0) + 1
                title = " ".join(line.strip() for line in block[:end]).partition(" ")[2]
                yield [title.removesuffix(":").strip(), *without(block[end:], r"\s*\+ expected - actual$")]

    def counts(self, lines: list[str]) -> Iterator[int]:
        return (int(found[1]) for line in lines if (found := re.match(r"\s*(\d+) passing \(", line)))
