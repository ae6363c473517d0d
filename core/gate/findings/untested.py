"""`untested`: undoing this hunk of code alone fails none of the change's tests."""

import time
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.proving import is_chosen
from gitbeat.core.gate.crosswise.rewrite import bare, definitions, stub
from gitbeat.core.gate.crosswise.suite import Suite
from gitbeat.core.gate.findings.evidence import Evidence
from gitbeat.core.languages import is_code, read, rules_for
from gitbeat.core.languages.runners.results import Selection
from gitbeat.core.languages.source import Source, span_of
from gitbeat.core.text import listed


class Hunk(NamedTuple):
    path: str
    line: int
    span: slice  # of the new file
    undone: str | bytes  # what stands there without it


def untested(suite: Suite, selection: Selection | None, seconds: float) -> tuple[list[Evidence], int]:
    """With the number of hunks that there was no time for."""
    diff, deadline = suite.diff, time.monotonic() + seconds
    hunks, missed, left = list(_hunks(diff)), defaultdict(list), 0
    if len(hunks) == len(diff.code) == 1 and hunks[0].path in diff.before:
        return [], 0  # undoing it gives the old code, on which the proving tests fail
    wanted = {each.key for each in suite.head.passed if is_chosen(each, selection)}
    for hunk in hunks:
        if time.monotonic() > deadline:
            left += 1
            continue
        new = diff.after[hunk.path]
        undone = read(hunk.path, new.edited([(hunk.span, hunk.undone)]))
        if undone.problem or _behaviour(undone) == _behaviour(new):
            continue
        tree = diff.store.with_files(diff.tree, {hunk.path: undone.content})
        for attempt in (1, 2):
            run = suite.crossed(tree, selection, attempt, at_most=max(deadline - time.monotonic(), 0.1))
            if run.cut_short or not (
                (run.ok or not suite.head.ok) and wanted <= {each.key for each in run.passed}
            ):
                left += run.cut_short and time.monotonic() > deadline
                break
        else:
            missed[hunk.path].append(hunk.line)
    return [Evidence("untested", path, _cause(lines), lines[0]) for path, lines in missed.items()], left


def _cause(lines: list[int]) -> str:
    more = (
        f", nor does undoing {'those' if lines[2:] else 'the one'} at line {listed(map(str, lines[1:]), 10)}"
    )
    return f"undoing this hunk fails none of the change's tests{more if lines[1:] else ''}"


def _behaviour(source: Source) -> list[bytes]:
    """Without what no test can miss: comments, types, imports and layout."""
    rest = read(source.path, source.edited((span_of(node), "") for node in source.import_statements))
    return [line.replace(b"'", b'"') for line in bare(rest, types=False)]


def _hunks(diff: Diff) -> Iterator[Hunk]:
    origins = {new: old for old, new in diff.moved.items()}
    for path in diff.sources:
        new, old = diff.after.get(path), diff.before.get(origins.get(path, path))
        if not new or new.problem or not is_code(path):
            continue
        if old:
            yield from _changed(old, new)
        elif template := rules_for(path).raises:
            for each in (each for each in definitions(new) if each.body):
                yield Hunk(path, new.line(each.node.start_byte), *stub(new, each, template))


def _changed(old: Source, new: Source) -> Iterator[Hunk]:
    was, now = (each.content.splitlines(keepends=True) for each in (old, new))
    starts, there = [0], {line.strip() for line in now}
    for line in now:
        starts.append(starts[-1] + len(line))
    for tag, a, b, c, d in SequenceMatcher(None, was, now, autojunk=len(now) > 5000).get_opcodes():
        has_moved = tag == "delete" and b - a > 2 and there.issuperset(line.strip() for line in was[a:b])
        if tag != "equal" and not has_moved:
            blank = next((at for at, line in enumerate(now[c:d]) if line.strip()), 0)
            yield Hunk(
                new.path, min(c + blank + 1, len(now)), slice(starts[c], starts[d]), b"".join(was[a:b])
            )
