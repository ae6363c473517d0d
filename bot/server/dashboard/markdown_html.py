"""Shows the Markdown of the bot's comments on a page, so that the two cannot say different things."""

import re
from collections.abc import Sequence
from urllib.parse import urljoin

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

_OWN_TAGS = re.compile(r"&lt;(/?(?:details|summary|sub|br))&gt;")
_COMMENT = re.compile(r"(?s)<!--.*?-->")
_BOX = re.compile(r"(?m)^(<li>\s*(?:<p>)?)\[([x ])\] ")


def as_html(markdown: str, links_from: str) -> Markup:
    """Render Markdown. A relative link is resolved as it would be on the page `links_from`."""
    parser = MarkdownIt("commonmark").disable("image")
    parser.add_render_rule("html_block", _only_own_tags)
    parser.add_render_rule("html_inline", _only_own_tags)
    tokens = parser.parse(markdown)
    for token in tokens:
        if token.type.startswith("heading_"):
            token.tag = "h2"
        for child in token.children or ():
            if child.type == "link_open":
                child.attrs["href"] = urljoin(links_from, str(child.attrs["href"]))
    # Only GitHub draws a diagram, and the list above it says the same.
    shown = [token for token in tokens if token.info != "mermaid"]
    html = parser.renderer.render(shown, parser.options, {})
    return Markup(_BOX.sub(lambda box: f"{box[1]}{'☑' if box[2] == 'x' else '☐'} ", html))


def _only_own_tags(_renderer: object, tokens: Sequence[Token], at: int, *_: object) -> str:
    """Anyone who can push can write a log, so all HTML but the layouts' own stays text."""
    return _OWN_TAGS.sub(r"<\1>", str(escape(_COMMENT.sub("", tokens[at].content))))
