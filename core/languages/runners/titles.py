"""Tests' names as their source has them. JavaScript's runners report a title with its row's values filled in."""

import dataclasses
import functools
import re
from pathlib import Path

from gitbeat.core.languages import language_of, read
from gitbeat.core.languages.cases import cases
from gitbeat.core.languages.javascript import JavaScript
from gitbeat.core.languages.runners.records import source
from gitbeat.core.languages.runners.results import Names, Recording, TestResult

_BLANK = re.compile(r"%[psdifjoO#$]|\$\{[^}]*\}|\$[\w#]+(?:\.\w+)*")
_ESCAPE = re.compile(r"\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)|%(%)")
_Pattern = list[list[str]]  # for each name, the text around its blanks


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


class _Titles:
    def __init__(self, root: Path, path: str) -> None:
        self.plain: dict[Names, Names] = {}
        self.patterns: list[tuple[Names, _Pattern]] = []
        if not isinstance(language_of(path), JavaScript):
            return
        if not re.search(
            r"\.(?:each|for)\b|\$\{|\\", text := source(root, path)
        ):  # spares most files a parse
            return
        for names in names_in(path, text):
            pattern = [[_ESCAPE.sub(_character, part) for part in _BLANK.split(name)] for name in names]
            self.plain[names] = names
            if any(len(parts) > 1 for parts in pattern):
                self.patterns.append((names, pattern))
            else:
                self.plain.setdefault(tuple(parts[0] for parts in pattern), names)
        # "adds %i and %i" has the better claim to a title that "adds %s" fits too.
        self.patterns.sort(key=lambda each: -sum(len(part) for parts in each[1] for part in parts))

    def restore(self, result: TestResult) -> TestResult:
        if result.names in self.plain:
            return result._replace(names=self.plain[result.names])
        for names, pattern in self.patterns:
            if len(names) == len(result.names) and all(map(_fits, pattern, result.names)):
                filled = (name for name, written in zip(result.names, names, strict=True) if name != written)
                return result._replace(names=names, row=f"[{' > '.join(filled)}]")
        return result


def _character(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2]
    return chr(int(code[1:], 16)) if code[1:] else {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)


def _fits(parts: list[str], title: str) -> bool:
    """Without a regular expression, which many blanks would make slow."""
    if len(parts) == 1:
        return title == parts[0]
    at = len(parts[0])
    for part in parts[1:-1]:
        if (at := title.find(part, at)) < 0:
            return False
        at += len(part)
    return title.startswith(parts[0]) and title.endswith(parts[-1], at)
