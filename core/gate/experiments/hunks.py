"""Pieces of a change's code, and edits that undo them or make them raise, to see whether any test notices."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate

from gitbeat.core.gate.crosswise.comparison import Comparison
from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.places import grouped
from gitbeat.core.gate.crosswise.rewrite import Edit, bare, definitions, stub
from gitbeat.core.gate.crosswise.tests import Test
from gitbeat.core.languages import read, rules_for
from gitbeat.core.languages.runners.results import TestResult
from gitbeat.core.languages.source import Definition, Source, span_of, upwards

_BLOCKS = ("block", "statement_block", "statement_list", "body_statement", "compound_statement")


@dataclass(frozen=True, eq=False, kw_only=True)
class Hunk(Test):
    """One edit of the code at `path`, set against the tests in `after` as if they were one."""

    line: int
    edit: Edit

    @property
    def name(self) -> str:
        return f"{self.path}:{self.line}"


def with_hunks_edited(comparison: Comparison, hunks: Sequence[Hunk]) -> str:
    diff = comparison.diff
    by_file = grouped(hunks, lambda hunk: hunk.path)
    files = {path: diff.after[path].edited(each.edit for each in found) for path, found in by_file.items()}
    return diff.store.with_files(diff.tree, files)


def undone(diff: Diff, tests: Sequence[TestResult]) -> Iterator[Hunk]:
    """Yield an undoing of each hunk. A new file has no old form, so its functions are made to raise."""
    for old, new in _changed_sources(diff):
        if old:
            yield from (
                Hunk(new.path, after=tests, line=line, edit=edit) for line, edit in _undoings(old, new)
            )
        else:
            yield from _raising_in(new, [slice(0, len(new.content))], tests)


def raising(diff: Diff, tests: Sequence[TestResult]) -> Iterator[Hunk]:
    """Yield for each changed piece of a function an edit that raises where it begins."""
    for old, new in _changed_sources(diff):
        spans = [span for _, (span, _) in _undoings(old, new)] if old else [slice(0, len(new.content))]
        yield from _raising_in(new, spans, tests)


def _changed_sources(diff: Diff) -> Iterator[tuple[Source | None, Source]]:
    for path in diff.sources:
        if (new := diff.after.get(path)) and not new.problem and diff.roles.is_source(path):
            yield diff.old_version(path), new


def _raising_in(source: Source, spans: list[slice], tests: Sequence[TestResult]) -> Iterator[Hunk]:
    edits: dict[int, Edit] = {}
    for function in definitions(source) if rules_for(source.path).raises else ():
        body = function.body
        for span in spans:
            if body and span.start < body.end_byte and span.stop >= body.start_byte:
                edit = _raise_at(source, function, max(span.start, body.start_byte))
                edits[edit[0].start] = edit
    yield from (Hunk(source.path, after=tests, line=source.line(at), edit=edit) for at, edit in edits.items())


def _raise_at(source: Source, function: Definition, offset: int) -> Edit:
    """Put a statement that raises before the first one from `offset` on, or else in the place of the whole body."""
    assert function.body
    template, rest = rules_for(source.path).raises, source.code[offset : function.body.end_byte]
    start = offset + len(rest) - len(rest.lstrip(b"{ \t\r\n"))
    for node in upwards(function.body.named_descendant_for_byte_range(start, start)):
        if node == function.body or node.start_byte < function.body.start_byte:
            break
        margin = source.content[source.content.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte]
        if node.parent and node.parent.type in _BLOCKS and not margin.strip():
            return slice(node.start_byte, node.start_byte), template.replace(
                "BODY", ""
            ).encode() + b"\n" + margin
    return stub(source, function, template)


def _undoings(old: Source, new: Source) -> Iterator[tuple[int, Edit]]:
    """Yield the line of each hunk that a test could miss, and the edit that undoes it."""
    was, now = (each.content.splitlines(keepends=True) for each in (old, new))
    starts, there = [0, *accumulate(map(len, now))], {line.strip() for line in now}
    behaviour = _behaviour(new)
    for tag, a, b, c, d in SequenceMatcher(None, was, now, autojunk=len(now) > 5000).get_opcodes():
        has_moved = tag == "delete" and b - a > 2 and there.issuperset(line.strip() for line in was[a:b])
        if tag == "equal" or has_moved:
            continue
        edit = slice(starts[c], starts[d]), b"".join(was[a:b])
        if _behaviour(read(new.path, new.edited([edit]))) != behaviour:
            blank = next((at for at, line in enumerate(now[c:d]) if line.strip()), 0)
            yield min(c + blank + 1, len(now)), edit


def _behaviour(source: Source) -> list[bytes]:
    """Return its lines without what no test can miss: comments, types, imports and layout."""
    rest = read(source.path, source.edited((span_of(node), "") for node in source.import_statements))
    return [line.replace(b"'", b'"') for line in bare(rest, types=False)]
