"""Merges two sides with git, and tells what a settled merge lost of either."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from gitbeat.core.log.shapes import CherryPick
from gitbeat.core.text import count
from gitbeat.core.verdict import Finding
from gitbeat.core.workspace.repository import Repository

_MARKER = re.compile(r"(?:<{7}|>{7})(?: |$)")
_WORD = re.compile(r"\w+|\S")
MAX_SHOWN = 12


@dataclass(frozen=True)
class Merge:
    base: str
    ours: str
    theirs: str
    tree: str  # This is git's own result, with conflict markers in it.
    conflicts: list[str]


def merge_of(store: Repository, ours: str, theirs: str) -> Merge:
    return Merge(store.merge_base(ours, theirs) or ours, ours, theirs, *store.merge(ours, theirs))


def cherry_pick(store: Repository, pick: CherryPick, onto: str) -> Merge:
    """Git merges only commits, so both sides are given the pick's start as their one parent."""
    base = store.commit(store.tree_of(pick.old), [], "before\n", timeless=True)
    sides = (store.commit(store.tree_of(each), [base], "side\n", timeless=True) for each in (onto, pick.new))
    return merge_of(store, *sides)


def has_markers(store: Repository, merge: Merge, tree: str, path: str) -> bool:
    """Tell whether conflict markers are left. A file may hold such lines of its own, as a guide to git does."""
    own = _lines(store, merge.ours, path) + _lines(store, merge.theirs, path)
    return any(_MARKER.match(line) for line in _lines(store, tree, path) - own)


def losses(store: Repository, merge: Merge, tree: str, paths: list[str]) -> Iterator[Finding]:
    """Yield a finding for each of these files in which `tree` undoes a side's change."""
    moves = [
        {each.old_path: each.path for each in store.changes(merge.base, side)}
        for side in (merge.ours, merge.theirs)
    ]
    origins = {new: old for moved in moves for old, new in moved.items()}
    files = {path: _lines(store, tree, path) for path in paths}
    for path in paths:
        origin = origins.get(path, path)
        base = _lines(store, merge.base, origin)
        ours = _lines(store, merge.ours, moves[0].get(origin, origin))
        theirs = _lines(store, merge.theirs, moves[1].get(origin, origin))
        # Code that one side added may have followed the other side's move to another file.
        everywhere = sum(files.values(), Counter[str]())
        lost = [*_lost(base, ours, theirs, everywhere), *_lost(base, theirs, ours, everywhere)]
        back = [
            *_brought_back(base, ours, theirs, files[path]),
            *_brought_back(base, theirs, ours, files[path]),
        ]
        if lost or back:
            yield _finding(path, list(dict.fromkeys(lost)), list(dict.fromkeys(back)))


def _finding(path: str, lost: list[str], back: list[str]) -> Finding:
    parts = []
    if lost:
        parts.append(f"lacks {count(len(lost), 'line')} that a side added")
    if back:
        parts.append(f"brings back {count(len(back), 'line')} that a side removed")
    old, new = ("\n".join(lines[:MAX_SHOWN]) for lines in (lost, back))
    return Finding(
        kind="merge_lost", path=path, summary=f"the result {', and '.join(parts)}", old=old, new=new
    )


def _lost(base: Counter[str], side: Counter[str], other: Counter[str], result: Counter[str]) -> Iterator[str]:
    changed_by_both = list((base - side) & (base - other))
    blends = list(result - side - other)
    for line in side - base:
        if result[line] >= side[line] - (base - other)[line]:
            continue
        originals = difflib.get_close_matches(line, changed_by_both, cutoff=0.4)
        if not any(_keeps_the_edit(original, line, blend) for original in originals for blend in blends):
            yield line


def _keeps_the_edit(original: str, edited: str, blend: str) -> bool:
    before, after, kept = (Counter(_WORD.findall(line)) for line in (original, edited, blend))
    has_what_was_added = all(kept[word] >= after[word] for word in after - before)
    lacks_what_was_removed = not any(
        word in kept for word in before if word not in after and word.isidentifier()
    )
    is_that_line = (kept & after).total() * 2 >= after.total()
    return has_what_was_added and lacks_what_was_removed and is_that_line


def _brought_back(
    base: Counter[str], side: Counter[str], other: Counter[str], result: Counter[str]
) -> list[str]:
    return [line for line in base if line not in side and result[line] > (other - base)[line]]


def _lines(store: Repository, tree: str, path: str) -> Counter[str]:
    """Count a file's lines that are not blank. Their indentation may change with what is around them."""
    text = (store.read(tree, path) or b"").decode(errors="replace")
    return Counter(filter(None, map(str.strip, text.splitlines())))
