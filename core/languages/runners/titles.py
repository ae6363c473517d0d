"""Tests' names as their source has them. JavaScript's runners report a title with its row's values filled in."""

import dataclasses
import functools
import re
from pathlib import Path
from typing import NamedTuple

from gitbeat.core.languages import language_of, read
from gitbeat.core.languages.cases import Case, cases
from gitbeat.core.languages.javascript import JavaScript
from gitbeat.core.languages.runners.records import source
from gitbeat.core.languages.runners.results import Names, Recording, TestResult
from gitbeat.core.languages.source import upwards

_LITERAL = r"""(?:"[^"\\\n]*"|'[^'\\\n]*'|`[^`\\$]*`)\s*[,)]"""
# A file without any of these has only titles that are reported as they are written.
_MAY_COMPUTE = re.compile(
    rf"\.(?:each|for)\b|\b[xf]?(?:it|test|specify|describe|context|suite)(?:\.\w+){{0,5}}\s*\((?!\s*{_LITERAL})"
    r"|\.(?:skipIf|runIf)\b"
)
_TABLE_BLANK = re.compile(r"%%|(%[psdifjoOc#$]|\$[\w#]+(?:\.\w+)*)")
_ESCAPE = re.compile(r"\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)")


def names_in(path: str, text: str) -> list[Names]:
    language = language_of(path)
    return (
        [(*case.groups, case.name) for case in cases(read(path, text.encode()), language)] if language else []
    )


def as_written(recording: Recording, root: Path) -> Recording:
    titles = functools.cache(lambda path: _Titles(root, path))

    def restore(result: TestResult) -> TestResult:
        return titles(result.path).restore(result) if result.names else result

    running = recording.running and restore(recording.running)
    return dataclasses.replace(recording, results=list(map(restore, recording.results)), running=running)


class _Pattern(NamedTuple):
    names: Names
    parts: list[list[str]]  # for each name, the text around its blanks

    @property
    def is_catch_all(self) -> bool:
        """Return whether the test's own title has blanks and no word of its own."""
        return len(self.parts[-1]) > 1 and not re.search(r"\w", "".join(self.parts[-1]))

    def restore(self, result: TestResult) -> TestResult | None:
        """Match the last of the result's names, and keep any groups before them."""
        start = len(result.names) - len(self.names)
        reported = result.names[start:]
        if start < 0 or not all(map(_fits, self.parts, reported)):
            return None
        filled = [name for name, parts in zip(reported, self.parts, strict=True) if len(parts) > 1]
        return result._replace(names=result.names[:start] + self.names, row=f"[{' > '.join(filled)}]")


class _Titles:
    def __init__(self, root: Path, path: str) -> None:
        self.plain: dict[Names, Names] = {}
        self.patterns: list[_Pattern] = []
        language = language_of(path)
        if not isinstance(language, JavaScript) or not _MAY_COMPUTE.search(text := source(root, path)):
            return
        for case in cases(read(path, text.encode()), language):
            names = (*case.groups, case.name)
            parts = [_around_blanks(name, _has_table(case)) for name in names]
            if any(len(each) > 1 for each in parts):
                self.patterns.append(_Pattern(names, parts))
            else:
                self.plain.setdefault(tuple(each[0] for each in parts), names)
        # "adds %i and %i" has the better claim to a title that "adds %s" fits too.
        self.patterns.sort(key=lambda each: -sum(len(part) for parts in each.parts for part in parts))

    def restore(self, result: TestResult) -> TestResult:
        """Take the most exact match. A test that a function declares runs in groups that its source lacks."""
        if result.names in self.plain:
            return result._replace(names=self.plain[result.names])
        depth = len(result.names)
        worded = [each for each in self.patterns if not each.is_catch_all]
        catch_alls = [each for each in self.patterns if each.is_catch_all]
        return (
            _first_match([each for each in worded if len(each.names) == depth], result)
            or self._plain_in_other_groups(result)
            or _first_match(worded, result)
            or _first_match([each for each in catch_alls if len(each.names) == depth], result)
            or result
        )

    def _plain_in_other_groups(self, result: TestResult) -> TestResult | None:
        for start in range(1, len(result.names)):
            if written := self.plain.get(result.names[start:]):
                return result._replace(names=result.names[:start] + written)
        return None


def _first_match(patterns: list[_Pattern], result: TestResult) -> TestResult | None:
    return next(filter(None, (pattern.restore(result) for pattern in patterns)), None)


def _has_table(case: Case) -> bool:
    """Return whether the runner fills in `%s` and `$name`, which are plain text in any other title."""
    callees = (node.child_by_field_name("function") for node in upwards(case.node))
    makers = (callee.child_by_field_name("function") for callee in callees if callee)
    return any(case.source.text(maker).endswith((".each", ".for")) for maker in makers if maker)


def _around_blanks(name: str, has_table: bool) -> list[str]:
    """Split a title at each place where a run puts a value."""
    parts = _around_expressions(name)
    if has_table:
        marked = (_TABLE_BLANK.sub(lambda found: "\0" if found[1] else "%", part) for part in parts)
        parts = "\0".join(marked).split("\0")
    return [_ESCAPE.sub(_character, part) for part in parts]


def _around_expressions(name: str) -> list[str]:
    """Split a title at each `${…}`, which may hold braces of its own."""
    parts, depth = [""], 0
    for token in re.findall(r"\\.|\$\{|.", name, re.DOTALL):
        if depth:
            depth += {"${": 1, "{": 1, "}": -1}.get(token, 0)
        elif token == "${":
            parts.append("")
            depth = 1
        else:
            parts[-1] += token
    return parts


def _character(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if code[1:] else {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)


def _fits(parts: list[str], title: str) -> bool:
    """Return whether the title has these parts in order. Many blanks would make a regular expression slow."""
    if len(parts) == 1:
        return title == parts[0]
    at = len(parts[0])
    for part in parts[1:-1]:
        if (at := title.find(part, at)) < 0:
            return False
        at += len(part)
    return title.startswith(parts[0]) and title.endswith(parts[-1], at)
