"""The repository's own notes for whoever works in it: OPS.md, and each folder's AGENTS.md or CLAUDE.md."""

import posixpath
import re

from gitbeat.core.languages import is_foreign
from gitbeat.core.paths import Scope, with_folders
from gitbeat.core.text import clip
from gitbeat.core.workspace.listing import LINK
from gitbeat.core.workspace.repository import Repository

OPS_PATH = ".gitbeat/OPS.md"
GUIDES = ("AGENTS.md", "CLAUDE.md")  # the first that a folder has
MAX_FILES, MAX_CHARS_EACH, MAX_CHARS = 40, 64_000, 100_000
TOO_LONG = "(Left out for its length. Read it before you work in that folder.)"


def repository_notes(
    repository: Repository, commit: str, scope: Scope | None = None
) -> tuple[dict[str, str], list[str]]:
    """Return each text by its path, and the paths of those that are cut. With no `scope`, every folder counts."""
    listing = repository.listing(commit)
    guides = [path for path in listing.named(*GUIDES) if not is_foreign(path)]
    if scope:
        above = with_folders(re.split(r"[*?]", entry)[0] for entry in scope.entries)
        guides = [
            path for path in guides if "/" not in path or posixpath.dirname(path) in above or path in scope
        ]
    paths = [OPS_PATH, *sorted(guides, key=lambda path: (path.count("/"), path))[:MAX_FILES]]
    found = repository.read_many(commit, [path for path in paths if path in listing.entries])
    notes: dict[str, str] = {}
    cut = []
    for path, content in found.items():
        folder, text = posixpath.dirname(path), content.decode("utf-8-sig", errors="replace")
        if listing.mode(path) == LINK:  # one is often a link to the other
            target = posixpath.normpath(posixpath.join(folder, text))
            linked = repository.read(commit, target) if listing.is_regular(target) else None
            text = (linked or b"").decode("utf-8-sig", errors="replace")
        text = re.sub(r"(?m)^<!--.*-->\s*", "", text) if path == OPS_PATH else text  # for its editors
        text = "\n".join(text.splitlines()).strip()
        shown = clip(text, MAX_CHARS_EACH)
        if text and shown not in notes.values() and posixpath.join(folder, GUIDES[0]) not in notes:
            notes[path] = shown if sum(map(len, notes.values())) + len(shown) <= MAX_CHARS else TOO_LONG
            if notes[path] != text:
                cut.append(path)
    return notes, cut
