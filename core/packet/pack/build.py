"""Builds a package's context pack from one commit."""

from dataclasses import dataclass

from gitbeat.core.languages import is_foreign
from gitbeat.core.packet.pack.budget import shares
from gitbeat.core.packet.pack.excerpt import excerpt, named_size
from gitbeat.core.packet.pack.relevance import package_words
from gitbeat.core.packet.pack.selection import Pick, Role, select
from gitbeat.core.packet.pack.snapshot import CommitFiles, Hide
from gitbeat.core.plan.model import WorkPackage
from gitbeat.core.templates import render
from gitbeat.core.text import tokens
from gitbeat.core.workspace.repository import Repository

MAX_TOKENS = 3000
BYTES_PER_TOKEN = 4


@dataclass(frozen=True)
class PackedFile:
    path: str
    reason: str
    shown: str = ""


@dataclass(frozen=True)
class ContextPack:
    files: tuple[PackedFile, ...]
    text: str


def build_pack(repository: Repository, commit: str, package: WorkPackage, hide: Hide) -> ContextPack:
    """`hide` returns those of the given paths that must not be shown."""
    snapshot, words = CommitFiles(repository, commit, hide), package_words(package)
    picks = select(snapshot, package, words)
    allowance = MAX_TOKENS
    while picks:
        headings = _text([PackedFile(pick.path, pick.reason, "…") for pick in picks])
        room = (allowance - tokens(headings)) * BYTES_PER_TOKEN
        if room < 0:
            picks, allowance = picks[:-1], MAX_TOKENS
            continue
        limits = shares([_want(snapshot, pick) for pick in picks], room)
        files = [_packed(snapshot, pick, words, limit) for pick, limit in zip(picks, limits, strict=True)]
        text = _text(files)
        if tokens(text) <= MAX_TOKENS:
            return ContextPack(tuple(files), text)
        # A fence grows with the backticks inside it, which only rendering shows.
        allowance -= max(tokens(text) - MAX_TOKENS, 50)
    return ContextPack((), "")


def _content(snapshot: CommitFiles, pick: Pick) -> str:
    return "" if is_foreign(pick.path) else snapshot.texts.get(pick.path, "")


def _want(snapshot: CommitFiles, pick: Pick) -> tuple[Role, int, int]:
    named = named_size(snapshot.sources[pick.path], pick) if pick.named else 0
    return pick.role, len(_content(snapshot, pick).encode()), named


def _packed(snapshot: CommitFiles, pick: Pick, words: set[str], limit: int) -> PackedFile:
    content = _content(snapshot, pick)
    if not content.strip():
        why = "generated or vendored" if is_foreign(pick.path) else "empty"
        return PackedFile(pick.path, f"{pick.reason} ({snapshot.unreadable.get(pick.path, why)})")
    if len(content.encode()) > limit:
        content = excerpt(snapshot.sources[pick.path], pick, words, limit)
    return PackedFile(pick.path, pick.reason, content)


def _text(files: list[PackedFile]) -> str:
    return render("packet/pack/pack.md", files=files)
