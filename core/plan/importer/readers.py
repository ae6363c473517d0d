"""Reads a mission's two kinds of file: a Markdown package with its front matter, and Spec Kitty's `wps.yaml`."""

import re
from bisect import bisect_right
from collections.abc import Iterator

import yaml

from gitbeat.core import yamlfile
from gitbeat.core.plan.importer.draft import Imported, ImportReport, as_text
from gitbeat.core.problems import Invalid

_OPENING = re.compile(r"\s*---[ \t]*\n(?=(?:#.*\n|\s*\n)*[\w-]+:)")
_CLOSING = re.compile(r"(?m)^(?:---|\.\.\.)[ \t]*$")


def read_package(text: str, file: str, report: ImportReport) -> Imported:
    draft = Imported(file)
    matter, draft.body = _split(text)
    if not _read_into(draft, matter):
        report.warn(file, "its front matter is not valid YAML, so it was read key by key. Check the result.")
        for entry in re.split(r"\n(?=[^\s-])", matter):
            if entry.strip() and not _read_into(draft, entry):
                _salvage(draft, entry)
    return draft


def _salvage(draft: Imported, entry: str) -> None:
    """Take as the value the rest of the key's line or, if that is empty, the lines below it."""
    pair = re.match(r"([\w-]+): *(.+|(?s:.*))", entry)
    if pair:
        draft.add(pair[1], pair[2].strip())
    if rest := entry[pair.end() if pair else 0 :].strip():
        draft.keep("front matter", rest)


def _split(text: str) -> tuple[str, str]:
    opening = _OPENING.match(text)
    if not opening:
        return "", text
    rest = text[opening.end() :]
    # Where the closing line is forgotten, the next `---` is a rule far down in the body.
    prose = re.search(r"\n\n(?=#+ .*\n+(?![\w-]+:)\S)", rest)
    closing = _CLOSING.search(rest, 0, prose.end() if prose else len(rest)) or prose
    closing = closing or re.search(r"\n\n|\Z", rest)
    assert closing
    return rest[: closing.start()], rest[closing.end() :]


def _read_into(draft: Imported, matter: str) -> bool:
    try:
        document = yamlfile.read(matter.encode(), draft.file)
    except Invalid:
        return False
    if document.problems or not isinstance(document.data, dict):
        return not matter
    for name, value in document.data.items():
        draft.add(name, value)
    for _, comment in _comments(matter):
        draft.keep("comment", comment)
    return True


def read_manifest(text: str, file: str) -> tuple[list[Imported], dict[str, object]]:
    """Return the manifest's packages, and its other keys."""
    document = yamlfile.read(text.encode(), file)
    if document.problems:
        raise Invalid(document.problems)
    rest = dict(document.data) if isinstance(document.data, dict) else {}
    key = next((name for name in ("work_packages", "wps") if name in rest), None)
    entries = rest.pop(key) if key else document.data
    if (rest and not key) or not isinstance(entries, list | dict | None):
        raise Invalid([document.problem((), "it lists no packages. Put them under `work_packages:`.")])
    drafts, starts = [], []
    for place, entry in entries.items() if isinstance(entries, dict) else enumerate(entries or []):
        draft = Imported(file)
        if isinstance(place, str):
            draft.add("id", place)
        for name, value in entry.items() if isinstance(entry, dict) else [("title", entry)]:
            draft.add(name, value)
        draft.name = as_text(draft.take("id"))
        drafts.append(draft)
        starts.append(document.problem((key, place) if key else (place,), "").line)
    for line, comment in _comments(text) if drafts else ():
        drafts[max(bisect_right(starts, line) - 1, 0)].keep("comment", comment)
    return drafts, rest


def _comments(text: str) -> Iterator[tuple[int, str]]:
    """Yield each comment with its line. Whatever lies between two of YAML's tokens is space or a comment."""
    end, line = 0, 1
    for token in yaml.scan(text, yaml.CSafeLoader):
        gap = text[end : token.start_mark.index]
        for offset, row in enumerate(gap.split("\n")):
            if found := re.search(r"#+\s*(.*\w.*)", row):
                yield line + offset, found[1]
        if token.end_mark.index >= end:
            end, line = token.end_mark.index, token.end_mark.line + 1
