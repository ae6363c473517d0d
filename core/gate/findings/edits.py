"""Finds the edit that a finding is about."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from textwrap import dedent
from typing import NamedTuple

from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.tests import Test
from gitbeat.core.languages import rules_for
from gitbeat.core.languages.cases import Case, examples
from gitbeat.core.languages.source import MAX_BYTES, Source

_MORE_THAN_COMMENTS = re.compile(r"(?m)^\s*(?!#|//|/?\*)\S")


class Place(NamedTuple):
    """An edit's place, with the lines that stood there and those that do now."""

    path: str
    line: int | None = None
    old: str = ""
    new: str = ""


def place_of(diff: Diff, test: Test, failure: str = "") -> Place:
    """Return the edit of the test itself or else, of those around it, the one that is likeliest to matter."""
    old, new = test.old, test.new
    if not (old and new):
        case = new or old
        if case:
            return Place(case.path, case.start, old.form if old else "", new.form if new else "")
    elif own := list(_edits(new.path, _lines(old), _lines(new), new.start)):
        asserted = [old.source.text(node).partition("\n")[0] for node in old.assertions]
        if diff.renamed(old.form) != new.form:
            return max(
                own, key=lambda each: (_is_quoted(each, failure), any(text in each.old for text in asserted))
            )
    files = [
        path for path in dict.fromkeys([test.path, *diff.support, *diff.test_files]) if path in diff.paths
    ]
    files = [path for path in files if path == test.path or path in diff.support or not test.path]
    around = [
        each for path in files or diff.run_settings for each in _edits_around_tests(diff, path, bool(new))
    ]
    words = set(re.findall(r"\w+", f"{new.form if new else ''} {test.name}"))
    return max(
        around,
        key=lambda each: (_is_quoted(each, failure), bool(words & _names_at(diff, each)), bool(each.old)),
        default=Place(test.path, new.start if new else None),
    )


def edits_in(diff: Diff, path: str) -> list[Place]:
    """Return a changed file's edits, of which there is always one."""
    old, new = diff.old_version(path), diff.after.get(path)
    # A file that only moved, or changed only in its spaces, has no edit to point at.
    return _file_edits(path, old.content if old else b"", new.content if new else b"") or [Place(path)]


@lru_cache(maxsize=64)
def _file_edits(path: str, old: bytes, new: bytes) -> list[Place]:
    if max(len(old), len(new)) > MAX_BYTES or b"\0" in old + new:
        return [Place(path)]
    was, now = (content.decode("utf-8-sig", errors="replace").split("\n") for content in (old, new))
    return list(_edits(path, was, now, 1))


def _edits(path: str, was: list[str], now: list[str], first_line: int) -> Iterator[Place]:
    before, after = ([line.strip() for line in lines] for lines in (was, now))
    for tag, a, b, c, d in SequenceMatcher(None, before, after, autojunk=len(now) > 2000).get_opcodes():
        old, new = (dedent("\n".join(line.rstrip() for line in lines)) for lines in (was[a:b], now[c:d]))
        if tag != "equal" and (old + new).strip():
            blank = len(new) - len(new.lstrip("\n"))
            yield Place(path, first_line + min(c + blank, len(now) - 1), old.strip("\n"), new.strip("\n"))


def _edits_around_tests(diff: Diff, path: str, leave_out_tests: bool) -> list[Place]:
    cases = [case for case in diff.new_cases if case.path == path and leave_out_tests]
    taken = {line for case in cases for line in range(case.start, case.start + case.text.count("\n") + 1)}
    edits = [each for each in edits_in(diff, path) if each.line not in taken]
    edits = [each for each in edits if _MORE_THAN_COMMENTS.search(f"{each.old}\n{each.new}")] or edits
    if diff.roles.of(path) != "code" or path in diff.aids or not (source := diff.after.get(path)):
        return edits
    # In a file of code, only what is there for the tests can be the cause.
    language = rules_for(path)
    spans = [
        *map(source.span, language.inline_tests(source)),
        *(each.span for each in examples(source, language)),
    ]
    lines = {line for span in spans for line in range(source.line(span.start), source.line(span.stop) + 1)}
    return [each for each in edits if each.line in lines] if spans else edits


def _lines(case: Case) -> list[str]:
    content = case.source.content
    start = content.rfind(b"\n", 0, case.span.start) + 1
    return content[start : case.span.stop].decode(errors="replace").split("\n")


def _is_quoted(place: Place, failure: str) -> bool:
    lines = (line.strip() for line in place.old.split("\n"))
    return any(len(line) > 4 and line in failure for line in lines)


def _names_at(diff: Diff, place: Place) -> set[str]:
    """Return the names of the definitions around an edit, and the words that it brings."""
    source: Source | None = diff.after.get(place.path)
    names = set(re.findall(r"\w{4,}", place.new)) if not place.old else set()
    for each in source.definitions if source and place.line else ():
        if each.node.start_point.row < (place.line or 0) <= each.node.end_point.row + 1:
            names.add(each.names[-1])
    return names
