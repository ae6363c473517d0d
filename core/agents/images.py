"""The images that a request shows, for the models that take them."""

import html
import re
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from gitbeat.core.agents.conversation import Image
from gitbeat.core.errors import GitbeatError
from gitbeat.core.log import events as ev
from gitbeat.core.log.shapes import Background
from gitbeat.core.markdown import code
from gitbeat.core.text import count, listed, one_line

MAX_IMAGES = 5
MAX_IMAGE_BYTES = 3_750_000  # Anthropic's API takes 5 MB, counted in base64
MAX_SIDE = 8000

_TYPES = {
    "image/png": rb"\x89PNG\r\n\x1a\n....IHDR.{8}",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
}
_IMG = re.compile(r"""<img\b[^<>]*?\ssrc\s*=\s*["']?([^\s"'<>]+)""", re.IGNORECASE)


class Attachments(Protocol):
    """Unlike the forge, any thread may use it."""

    def holds(self, url: str) -> bool:
        """Tell whether this is the address of a file that someone attached. This makes no request."""

    def fetch(self, url: str, limit: int) -> bytes:
        """Fetch a file, or raise GitbeatError with the reason, also for more than `limit` bytes."""


@dataclass(frozen=True)
class Shown:
    """What one run is shown. `tell` puts a line into the log."""

    images: Mapping[str, Image] = field(default_factory=dict)  # by address
    left_out: Sequence[str] = ()
    tell: Callable[[str], None] = lambda line: None

    def without_images(self, why: str) -> "Shown":
        if not self.images:
            return self
        self.tell(f"{count(len(self.images), 'image')} left out: {why}")
        return replace(self, images={}, left_out=[*self.left_out, f"{', '.join(self.images)} ({why})"])


def gather(events: Sequence[ev.Event], attachments: Attachments, tell: Callable[[str], None]) -> Shown:
    urls = list(dict.fromkeys(url for text in _texts(events) for url in image_links(text)))
    attached = list(filter(attachments.holds, urls))
    images: dict[str, Image] = {}
    reasons = dict.fromkeys([url for url in urls if url not in attached], "not attached on GitHub")
    reasons |= dict.fromkeys(attached[MAX_IMAGES:], f"only {MAX_IMAGES} are fetched")
    for url in attached[:MAX_IMAGES]:
        try:
            images[url] = as_image(attachments.fetch(url, MAX_IMAGE_BYTES))
        except GitbeatError as error:
            reasons[url] = str(error)
    left_out = [
        f"{listed((code(one_line(url, 100)) for url in reasons if reasons[url] == why), 2)} ({why})"
        for why in dict.fromkeys(reasons.values())
    ]
    for line in left_out:
        tell(f"left out of the images: {line}")
    return Shown(images, left_out, tell)


def as_image(content: bytes) -> Image:
    """Recognise an image by its bytes, whatever its name or its server says."""
    kind = next((kind for kind, start in _TYPES.items() if re.match(start, content, re.DOTALL)), None)
    if not kind:
        raise GitbeatError("not a PNG, JPEG, GIF or WebP image")
    # A screenshot of a whole page is often so, and would cost the other images their place.
    if kind == "image/png" and max(struct.unpack(">II", content[16:24])) > MAX_SIDE:
        raise GitbeatError(f"over {MAX_SIDE:,} pixels on a side")
    return Image(kind, content)


def image_links(text: str) -> Iterator[str]:
    """Yield the images that GitHub would show, which leaves out those in code and in HTML comments."""
    if "![" not in text and "<img" not in text.lower():
        return
    from markdown_it import MarkdownIt

    for block in MarkdownIt("commonmark").parse(text):
        for token in block.children or [block]:
            if token.type == "image":
                yield str(token.attrs["src"])
            elif token.type in ("html_block", "html_inline"):
                yield from map(html.unescape, _IMG.findall(re.sub(r"(?s)<!--.*?(-->|$)", "", token.content)))


def _texts(events: Sequence[ev.Event]) -> Iterator[str]:
    """Yield the requests' texts, the latest first. In each, the issue and the writers come before any passer-by."""
    for event in reversed(events):
        if isinstance(event, ev.Retried):
            yield event.hint
        if isinstance(event, ev.Requested | ev.Replied | ev.Asked | ev.FixRequested):
            yield event.text if event.actor.role == "operator" else ""
        if isinstance(event, Background):
            yield from (each.text for each in event.quotes[:1] if each.key.startswith("issue:"))
            yield from (each.text for each in sorted(event.voices, key=lambda each: each.trusted)[::-1])
