"""A file as a model sees it, and the way back from a changed view to bytes.

The view has plain line feeds, no byte order mark, and `\\xe9` for a byte that is not UTF-8.
"""

import difflib
import re
from collections import Counter

_MARK = "\ufeff"
_FOREIGN = re.compile("[\udc80-\udcff]")
_ESCAPE = re.compile(r"\\x([89a-f][0-9a-f])")


class TextFile:
    def __init__(self, content: bytes) -> None:
        text = content.decode(errors="surrogateescape")
        self._mark = _MARK if text.startswith(_MARK) else ""
        self._end = "\r?\n" if "\n" in text else "\r"
        parts = re.split(f"({self._end})", text.removeprefix(_MARK))
        self._lines, self._ends = parts[::2], [*parts[1::2], ""]
        self._usual = Counter(parts[1::2] or ["\n"]).most_common(1)[0][0]
        self.is_utf8 = not _FOREIGN.search(text)
        self.view = _FOREIGN.sub(lambda byte: f"\\x{ord(byte[0]) & 0xFF:x}", "\n".join(self._lines))

    def as_viewed(self, text: str) -> str:
        """Return the text as the view shows it, for a model that spells out the line ends which the view hides."""
        hides_ends = any("\r" in end for end in self._ends)
        return re.sub(self._end, "\n", text) if hides_ends else text

    def changed_to(self, view: str) -> bytes:
        """Return the file's new bytes, in which kept lines are as they were.

        Raise ValueError if others cannot be written.
        """
        old, new = self.view.split("\n"), view.split("\n")
        lines: list[str] = []
        ends: list[str] = []
        for is_same, was, now in _stretches(old, new):
            lines += self._lines[was] if is_same else self._stored(new[now], self._lines[was])
            count = len(new[now])
            ends += [*self._ends[was], *[""] * count][:count]
        ends = [*(end or self._usual for end in ends[:-1]), ""]
        text = self._mark + "".join(line + end for line, end in zip(lines, ends, strict=True))
        return text.encode(errors="surrogateescape")

    def _stored(self, lines: list[str], replaced: list[str]) -> list[str]:
        if self.is_utf8:
            return lines
        if any(map(_ESCAPE.search, replaced)) and any(map(_ESCAPE.search, lines)):
            raise ValueError(
                "The file is not UTF-8, and these lines hold escapes like \\xe9 as text, which could not be "
                "told from its bytes. Change them with `run`."
            )
        if added := sorted(
            char for char in set("".join(lines)) - set("".join(replaced)) if not char.isascii()
        ):
            raise ValueError(
                f"The file is not UTF-8, so `{added[0]}` would be garbled in it. Write each byte of it as `read` "
                "shows them, like \\xe9, or convert the file with `run`."
            )
        return [_ESCAPE.sub(lambda byte: chr(0xDC00 + int(byte[1], 16)), line) for line in lines]


def _stretches(old: list[str], new: list[str]) -> list[tuple[bool, slice, slice]]:
    """Cut both texts into stretches. Return whether each is the same in both, and where it is in each."""
    head = _alike(old, new)
    tail = _alike(old[head:][::-1], new[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    between = difflib.SequenceMatcher(None, old[head:old_end], new[head:new_end]).get_opcodes()
    return [
        (True, slice(head), slice(head)),
        *(
            (tag == "equal", slice(head + a, head + b), slice(head + c, head + d))
            for tag, a, b, c, d in between
        ),
        (True, slice(old_end, None), slice(new_end, None)),
    ]


def _alike(old: list[str], new: list[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))
