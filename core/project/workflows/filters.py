"""GitHub's patterns for branches, which are neither globs nor regular expressions."""

import re
from collections.abc import Sequence

# One thing to match, and the `?` or `+` that may follow it.
_PART = re.compile(r"(\*+|\[(?:[^\W_]-[^\W_]|[\w.-])+\]|\\.|.)([?+]?)")


def is_selected(name: str, patterns: Sequence[str]) -> bool:
    """Return whether the patterns take this name. The last that fits decides, and one with `!` excludes."""
    for pattern in reversed(patterns):
        if _fits(name, pattern.removeprefix("!")):
            return not pattern.startswith("!")
    return False


def escaped(name: str) -> str:
    """Return the pattern that takes only this name."""
    return re.sub(r"[*?+!\[\]\\]", r"\\\g<0>", name)


def _fits(name: str, pattern: str) -> bool:
    # Only the places that a match can have reached are kept, so no pattern takes long.
    reached = {0}
    for part, repeat in _PART.findall(pattern):
        try:
            expression = re.compile(_expression(part, repeat))
        except re.error:  # GitHub refuses a range such as `[z-a]` too.
            return False
        ends = range(len(name) + 1)
        reached = {end for start in reached for end in ends[start:] if expression.fullmatch(name, start, end)}
    return len(name) in reached


def _expression(part: str, repeat: str) -> str:
    if part == "*":
        return "[^/]*"
    if part.startswith("**"):
        return ".*"
    is_class = len(part) > 2
    return (part if is_class else re.escape(part[-1])) + repeat
