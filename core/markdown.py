"""Puts text from people, models and programs into Markdown so that it stays text.

It pings no one, closes no issue, loads no image, hides no link, opens no HTML and cannot leave its container.
"""

import re

COMMENT_LIMIT = 65_536

_CLOSING = re.compile(
    r"(?i)(?<![a-z0-9])(close[sd]?|fix(?:e[sd])?|resolve[sd]?)([\s:*_>]+)"
    r"(?:([\w.-]+/[\w.-]+)?#|GH-|https?://\S+/(?:issues|pull)/)(\d+)"
)
_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=[_*]*[A-Za-z0-9])")
_SPAN = re.compile(r"(?<!`)(`{1,9})(?!`).+?(?<!`)\1(?!`)")
# A link runs to the next space, and would take with it the backtick that opens a span.
_LINK = re.compile(r"(?i)://|www\.")
_TABLE_RULE = re.compile(r"(?m)^(?=[ >|:-]*$)(?=.*-).*[|:]")
# Two underscores are a name's more often than they are bold type.
_MARKUP = re.compile(r"[<`[\\~]|&(?=#?\w+;)|(?<=_)_|_(?=_)")
_OPENS_A_BLOCK = re.compile(r"^(\d*)([>/|:=_]|[#*+-]+(?= |$)|(?<=\d)[.)](?= |$))")
# GitHub draws these, or offers to commit them.
_NOT_CODE = ("mermaid", "geojson", "topojson", "stl", "math", "suggestion")


def inert(text: str) -> str:
    """Make text harmless where GitHub scans but does not render it, as in commit messages and titles."""
    text = _CLOSING.sub(lambda m: f"{m[1]}{m[2]}{m[3] + ' ' if m[3] else ''}issue {m[4]}", text)
    return _MENTION.sub("@\u200b", text)


def inline(text: str) -> str:
    """Return text as one line with its code spans kept. It is no heading, list or command, even at a line's start."""
    return _OPENS_A_BLOCK.sub(r"\1\\\2", _escaped(" ".join(text.split())))


def quote(text: str) -> str:
    """Return text as a block quote. Its code blocks are written anew, so that no two parsers can differ."""
    from markdown_it import MarkdownIt

    lines, parts, done = text.strip().expandtabs(4).splitlines(), [], 0
    for block in MarkdownIt("commonmark", {"html": False}).parse("\n".join(lines)):
        if block.type == "fence" and block.map:
            language = re.sub(r"(?s)[^a-z].*", "", block.info.strip().lower())
            parts += [_escaped("\n".join(lines[done : block.map[0]]))] if done < block.map[0] else []
            parts.append(fence(block.content, "" if language in _NOT_CODE else language))
            done = block.map[1]
    parts.append(_escaped("\n".join(lines[done:])))
    return "\n".join(f"> {line}".rstrip() for line in "\n".join(parts).splitlines())


def code(text: str) -> str:
    line = " ".join(text.split())
    ticks = "`" * (_longest_ticks(line) + 1)
    pad = " " if "`" in line else ""
    return f"{ticks}{pad}{line}{pad}{ticks}" if line else ""


def fence(text: str, language: str = "") -> str:
    ticks = "`" * max(3, _longest_ticks(text) + 1)
    return f"{ticks}{language}\n{text.strip(chr(10))}\n{ticks}"


def fit(body: str, limit: int = COMMENT_LIMIT) -> str:
    """Cut a comment's end to GitHub's limit, closing whatever the cut left open."""
    if len(body.encode()) <= limit:  # bytes are never fewer than characters, however GitHub counts those
        return body
    from markdown_it import MarkdownIt

    lines = body.encode()[: limit - 1000].decode(errors="ignore").split("\n")
    kept = "\n".join(lines[:-1])  # half a line could hold half a code span
    blocks = MarkdownIt("commonmark").parse(kept + "\n\nend")
    if blocks[-1].type == "fence":
        kept += "\n" + blocks[-1].markup
    html = "".join(block.content for block in blocks if block.type == "html_block")
    kept += "\n\n</details>" * (html.count("<details") - html.count("</details>"))
    return kept + "\n\n*Cut to fit GitHub's limit. `gitbeat log` has the rest.*"


def _escaped(text: str) -> str:
    written, done, has_table = "", 0, bool(_TABLE_RULE.search(text))
    for span in _SPAN.finditer(text):
        if not (has_table and "|" in span[0]):  # a table's cell ends at a bar, even within a span
            written += _plain(text[done : span.start()])
            last_word = re.split(r"[ \n]", written[-2000:])[-1]
            written += f" {span[0]}" if _LINK.search(last_word) else span[0]
            done = span.end()
    return written + _plain(text[done:])


def _plain(text: str) -> str:
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", inert(text))


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
