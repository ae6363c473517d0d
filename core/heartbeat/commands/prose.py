"""What a remark says in its author's own voice: outside code, quotes and HTML."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

NAME = "gitbeat"

_CONTAINER = re.compile(r"<(/?)(?:blockquote|code|details|kbd|pre|samp|table|tt)\b", re.IGNORECASE)
# With a slash after it, it is a team or a package.
_MENTION = re.compile(r"(?<![\w`/@])@([A-Za-z0-9][\w-]*+)(?:\[bot\])?(?!/)")
_ASSENT = re.compile(
    r"(?:(?:[ls]gtm|(?:looks|sounds) (?:good|great|fine|right)(?: to me)?|approved?|ship it|go(?: ahead| for it)?"
    r"|do it|proceed|please|yes|yep|ok(?:ay)?|sure|fine|good|great|nice|perfect|thanks|thank you|thx)\b"
    r"|\+1|:(?:\+1|thumbsup|shipit|rocket|tada):|[👍🚀✅🎉🙏\U0001f3fb-\U0001f3ff\ufe0f\s.,!])+"
)
_INTRODUCTION = re.compile(
    r"\b(?:just|only|but|otherwise|one|two|a|few|couple|of|some|small|minor|tiny|nits?|nitpicks?|things?"
    r"|suggestions?|comments?|see|below|inline)\b"
)


def plain_pieces(body: str, *, quoted: bool = False) -> Iterator[str]:
    """Yield the text that Markdown leaves plain, with or without that of its block quotes."""
    depth = quoting = 0
    for block in MarkdownIt("commonmark").parse(body):
        quoting += block.nesting if block.tag == "blockquote" and not quoted else 0
        for token in block.children or [block]:
            if token.type in ("html_block", "html_inline"):
                for slash in _CONTAINER.findall(re.sub(r"(?s)<!--.*?-->", "", token.content)):
                    depth = max(depth + (-1 if slash else 1), 0)
            elif token.type == "text" and not depth and not quoting:
                yield token.content


def prose(body: str) -> str:
    return " ".join(plain_pieces(body)).strip()


def mentions(body: str) -> set[str]:
    return {name.lower() for name in _MENTION.findall(prose(body))} if "@" in body else set()


def starts_with_mention(body: str) -> bool:
    return bool(_MENTION.match(prose(body)))


def is_question(body: str) -> bool:
    return bool(re.search(r"\?(?![\w=&])|\uff1f", prose(body)))


def is_assent(body: str) -> bool:
    """Tell whether a comment says yes or thanks, and nothing else. Whatever is in doubt does not."""
    own = _MENTION.sub("", re.sub(r"(?m)^ {0,3}>.*", "", body)).strip().lower()
    return len(own) < 200 and bool(_ASSENT.fullmatch(own))


def only_introduces(body: str) -> bool:
    """Tell whether a review's own text does no more than point at its comments, as "One nit." does."""
    rest = _INTRODUCTION.sub("", body.lower()).strip(" .,:!")
    return not rest or is_assent(rest)
