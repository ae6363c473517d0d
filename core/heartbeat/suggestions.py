"""Reads a reviewer's suggestion from a comment, and applies it as it is written."""

from collections.abc import Sequence

from markdown_it import MarkdownIt

from gitbeat.core.log.shapes import ReviewNote
from gitbeat.core.secrets import MASK
from gitbeat.core.workspace.repository import Repository


def suggestion_in(body: str) -> str | None:
    """Return the lines that a comment suggests. Of several suggestions, only a model can choose."""
    if "suggestion" not in body:
        return None
    fences = (
        each for each in MarkdownIt("commonmark").parse(body) if each.type == "fence" and not each.level
    )
    found = [each.content for each in fences if each.info.split()[:1] == ["suggestion"]]
    return found[0] if len(found) == 1 else None


def apply_suggestions(
    store: Repository, commit: str, notes: Sequence[ReviewNote]
) -> tuple[str, list[ReviewNote]]:
    """Return the tree with each suggestion whose lines are where its author saw them, and those notes."""
    files: dict[str, list[bytes]] = {}
    edited_from: dict[str, int] = {}
    applied = []
    # From the bottom up, so that no edit moves the lines of the next.
    for note in sorted(notes, key=lambda each: -(each.line or 0)):
        if note.suggestion is None or MASK in note.suggestion or not note.line:
            continue
        if not store.listing(commit).is_regular(note.path):
            continue
        lines = files.get(note.path) or (store.read(commit, note.path) or b"").split(b"\n")
        first = note.first_line or note.line
        if note.line >= edited_from.get(note.path, len(lines) + 1) or not _are_as_seen(lines, first, note):
            continue
        carriage_return = b"\r" if lines[first - 1].endswith(b"\r") else b""
        lines[first - 1 : note.line] = [
            line + carriage_return for line in note.suggestion.encode().splitlines()
        ]
        files[note.path], edited_from[note.path] = lines, first
        applied.append(note)
    contents = {path: b"\n".join(lines) for path, lines in files.items()}
    return store.with_files(store.tree_of(commit), contents), applied


def _are_as_seen(lines: list[bytes], first: int, note: ReviewNote) -> bool:
    """A comment's hunk ends at its last line, and must be what the file holds up to there."""
    assert note.line
    hunk = note.hunk.encode().split(b"\n")[1:]
    seen = [line[1:].rstrip(b"\r") for line in hunk if not line.startswith((b"-", b"\\"))]
    if not note.line - first < len(seen) <= note.line or hunk[-1].startswith(b"-"):
        return False
    return seen == [line.rstrip(b"\r") for line in lines[note.line - len(seen) : note.line]]
