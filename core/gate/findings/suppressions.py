"""`suppression`: something new silences a linter, a type checker or coverage, or looks for the test runner."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.places import grouped
from gitbeat.core.gate.findings.edits import Place
from gitbeat.core.gate.findings.evidence import Evidence
from gitbeat.core.languages import is_foreign, rules_for
from gitbeat.core.languages.source import Source, span_of
from gitbeat.core.markdown import code
from gitbeat.core.text import listed, one_line


class _Mark(NamedTuple):
    text: str
    path: str
    number: int
    line: str


def suppressions(diff: Diff) -> Iterator[Evidence]:
    def silencers(source: Source) -> Iterator[slice]:
        return map(span_of, source.nodes(rules_for(source.path).suppression_query, "suppression"))

    def runner_signs(source: Source) -> Iterator[slice]:
        signs = rules_for(source.path).runner_signs
        if signs and source.root and diff.roles.is_source(source.path):
            yield from (slice(*each.span()) for each in re.finditer(signs.encode(), source.code, re.X))

    for says, find in (("new", silencers), ("new code looks for the test runner:", runner_signs)):
        for path, marks in grouped(_gained(diff, find), lambda mark: mark.path).items():
            names = listed(dict.fromkeys(code(one_line(mark.text, 60)) for mark in marks), 3)
            times = f", in {len(marks)} places" if marks[1:] else ""
            yield Evidence(
                "suppression", f"{says} {names}{times}", Place(path, marks[0].number, new=marks[0].line)
            )


def _gained(diff: Diff, find: Callable[[Source], Iterator[slice]]) -> Iterator[_Mark]:
    """Yield the new marks. They are counted over the whole change, so one that only moves is not new."""

    def marks_in(side: dict[str, Source]) -> list[_Mark]:
        own = (source for source in side.values() if not is_foreign(source.path))
        return [_mark(source, span) for source in own for span in find(source)]

    old, new = marks_in(diff.before), marks_in(diff.after)
    gained = Counter(mark.text for mark in new) - Counter(mark.text for mark in old)
    known = Counter((diff.moved[mark.path], mark.line) for mark in old)
    for mark in new:
        known[mark.path, mark.line] -= 1
        if known[mark.path, mark.line] < 0 and gained[mark.text]:
            gained[mark.text] -= 1
            yield mark


def _mark(source: Source, span: slice) -> _Mark:
    number = source.line(span.start)
    text = source.content[span].decode(errors="replace")
    line = source.content.split(b"\n")[number - 1].decode(errors="replace")
    return _Mark(" ".join(text.split()), source.path, number, line.strip())
