"""The issues and pull requests that a text links."""

import re
from collections.abc import Iterable

from markdown_it import MarkdownIt

_REPO = r"[\w.-]{1,100}/[\w.-]{1,100}"
_NUMBER = r"([1-9]\d{0,8})\b"


def issue_links(texts: Iterable[str], thread_url: str) -> list[int | str]:
    """Return each linked issue once, in order: a number in this repository, or `owner/name#number` in another."""
    if not (home := re.fullmatch(rf"(.+?)/({_REPO})/(?:issues|pull)/\d+", thread_url)):
        return []
    pattern = re.compile(
        rf"(?:{re.escape(home[1])}/({_REPO})/(?:issues|pull)/|(?<![\w/.&-])(?:({_REPO})?#|GH-)){_NUMBER}",
        re.IGNORECASE | re.ASCII,
    )
    found: list[int | str] = []
    for text in texts:
        for in_url, short, number in pattern.findall(_linkable(text)):
            repo = in_url or short or home[2]
            found.append(int(number) if repo.lower() == home[2].lower() else f"{repo}#{number}")
    return list(dict.fromkeys(found))


def _linkable(text: str) -> str:
    """Return the text without its code and HTML comments, in which GitHub links nothing."""
    parts, in_link = [], False
    for block in MarkdownIt("commonmark").parse(text):
        for token in block.children or ():
            if token.type in ("link_open", "link_close"):
                in_link = token.type == "link_open"
                parts.append(str(token.attrs.get("href", "")))
            elif token.type == "text" and not in_link:
                parts.append(token.content)
    return " ".join(parts)
