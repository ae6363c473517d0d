"""Mocha."""

import re
from collections.abc import Iterator

from gitbeat.core.languages.runners.base import TestRunner


class Mocha(TestRunner):
    command = "mocha"

    def counts(self, lines: list[str]) -> Iterator[int]:
        return (int(found[1]) for line in lines if (found := re.match(r"\s*(\d+) passing \(", line)))
