"""Measuring and shortening text."""

import difflib
import re
from collections.abc import Iterable


def tokens(text: str) -> int:
    """Estimate the tokens with no tokenizer, at four bytes of UTF-8 to a token."""
    return -(-len(text.encode(errors="replace")) // 4)


def clip(text: str, limit: int) -> str:
    """Return at most `limit` characters, keeping both ends and saying how much is missing between them."""
    if len(text) <= limit:
        return text
    keep = max(limit - 40, 0) // 2
    return f"{text[:keep]}\n[… {len(text) - 2 * keep:,} characters cut …]\n{text[len(text) - keep :]}"


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def ending(text: str, limit: int) -> str:
    """Return the text's end on one line, for names that differ only there, such as a table's tests."""
    return one_line(text[::-1], limit)[::-1]


def sentence(text: str) -> str:
    """Give it a capital and a full stop. A commit's id keeps its case."""
    first = text[:1] if re.match(r"[0-9a-f]{7}\b", text) else text[:1].upper()
    return first + text[1:] + ("" if text.endswith(".") else ".")


def listed(items: Iterable[str], limit: int = 5) -> str:
    names = list(items)
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def nearest(word: str, known: Iterable[str], cutoff: float = 0.0) -> str | None:
    return next(iter(difflib.get_close_matches(word, list(known), n=1, cutoff=cutoff)), None)
