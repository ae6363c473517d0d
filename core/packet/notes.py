"""The repository's own notes on its commands and traps."""

from gitbeat.core.text import clip
from gitbeat.core.workspace.repository import Repository

OPS_PATH = ".gitbeat/OPS.md"
MAX_LINES = 60


def repository_notes(repository: Repository, commit: str) -> str:
    found = repository.read_many(commit, [OPS_PATH, "AGENTS.md", "CLAUDE.md"])
    # AGENTS.md is often a link to CLAUDE.md, and a link's content is its target's name.
    content = next(
        (content for content in found.values() if content.strip().decode("latin-1") not in found), b""
    )
    return clip("\n".join(content.decode("utf-8-sig", errors="replace").splitlines()[:MAX_LINES]), 6000)
