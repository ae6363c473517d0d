"""Puts a streamed Chat Completions message together, with the fields that only its server knows."""

import re
from collections.abc import Sequence
from typing import Any

from gitbeat.core.agents.providers.wire import Json

# Words arrive a few at a time. Any other value, such as a type or a signature, comes whole and may be repeated.
_WORDS = re.compile("text|content|reasoning|thinking|summary|refusal")


def merged(pieces: Sequence[Json]) -> Json:
    values: dict[str, list[Any]] = {}
    for piece in pieces:
        for name, value in piece.items():
            if value not in (None, [], {}):
                values.setdefault(name, []).append(value)
    return {name: _whole(name, each) for name, each in values.items()}


def words_of(content: str | list[Json]) -> str:
    """Return the text of a message's content, without its thinking."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part.get("type") == "text")


def _whole(name: str, values: list[Any]) -> object:
    if all(isinstance(value, dict) for value in values):
        return merged(values)
    if any(isinstance(value, list) for value in values):
        # Mistral changes between lists of parts and plain text within one reply.
        pieces: list[Any] = []
        for value in filter(None, values):
            pieces += value if isinstance(value, list) else [{"type": "text", "text": value}]
        return _parts(pieces)
    if isinstance(values[0], str) and _WORDS.search(name):
        return "".join(values).encode(errors="replace").decode()
    return next((value for value in reversed(values) if value != ""), "")


def _parts(pieces: list[Any]) -> list[object]:
    groups: list[list[Any]] = []
    for piece in pieces:
        if groups and _continues(groups[-1], piece):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return [merged(group) if len(group) > 1 else group[0] for group in groups]


def _continues(group: list[Any], piece: object) -> bool:
    """Whether the piece goes on with this part. A signature ends a part, and so does a change of type."""
    first, last = group[0], group[-1]
    return (
        isinstance(first, dict)
        and isinstance(piece, dict)
        and any(_WORDS.fullmatch(name) for name in first)
        and not last.get("signature")
        and all(first[name] == piece[name] for name in {"type", "index", "id"} & first.keys() & piece.keys())
    )
