"""What GitHub makes of a comment: its own parser, then mentions and closing keywords in the text outside code."""

import re
from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options

_CLOSING = (
    r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:(?:\S+/\S+)?#|GH-|https?://\S+/issues/)(\d+)"
)


class Rendered(HTMLParser):
    def __init__(self, body):
        super().__init__()
        self.html = cmarkgfm.github_flavored_markdown_to_html(body, options=Options.CMARK_OPT_UNSAFE)
        self.tags, self.mentions, self.text, self._open = [], [], "", []
        self.feed(self.html)
        self.closes = [int(number) for number in re.findall(_CLOSING, self.text)]

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self._open.append(tag)

    def handle_endtag(self, tag):
        while tag in self._open and self._open.pop() != tag:
            pass

    def handle_data(self, data):
        self.text += "…" if "code" in self._open else data
        if not {"code", "a"} & set(self._open):
            self.mentions += re.findall(r"(?<![\w`])@([A-Za-z0-9][\w-]*)", data)
