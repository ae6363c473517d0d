"""Commit messages and pull request titles that pass commitlint, and switch no CI off."""

import re

from gitbeat.core.config import Config
from gitbeat.core.markdown import inert

# commitlint allows 100, and a squash adds the pull request's number.
MAX_SUBJECT = 72
_TYPES = ("build", "chore", "ci", "docs", "feat", "fix", "perf", "refactor", "revert", "style", "test")
# A title's first word, as a conventional commit's type.
_KINDS = {
    **dict.fromkeys(("fix", "address", "correct", "handle", "prevent", "resolve"), "fix"),
    **dict.fromkeys(("refactor", "rename", "move", "simplify"), "refactor"),
    **{"document": "docs", "test": "test", "merge": "chore", "bump": "chore"},
}
_PREFIX = re.compile(r"([A-Za-z][\w-]{0,19})(\([^()]{1,30}\))?(!?): (.+)")
# `[skip ci]`, `[ci skip]`, `[no ci]`, `[skip actions]`, and the like of other services.
_SKIP = re.compile(r"(?i)\[((?:skip|no)[\s_-]+[\w\s-]{1,20}|[\w\s-]{1,20}[\s_-]skip)\]|\*\*\*(NO_CI)\*\*\*")


def subject(title: str, config: Config) -> str:
    """Return a title in the repository's style, for a commit or a pull request."""
    line = _skipping_nothing(inert(" ".join(title.split()))).rstrip(". ") or "Update"
    if config.commit_style == "conventional":
        line = _conventional(line)
    if len(line) <= MAX_SUBJECT:
        return line
    cut = line[:MAX_SUBJECT].rpartition(" ")[0]
    return (cut if len(cut) > MAX_SUBJECT // 2 else line[: MAX_SUBJECT - 1]) + "…"


def commit_message(text: str, config: Config, author: str) -> str:
    """Return a message in the repository's style. `text` begins with a title, and may end with trailers."""
    title, _, rest = text.strip().partition("\n")
    message = subject(title, config) + (f"\n{_skipping_nothing(rest)}" if rest else "")
    if config.sign_off:
        message += ("\n" if rest else "\n\n") + f"Signed-off-by: {author}"
    return message + "\n"


def _skipping_nothing(text: str) -> str:
    return _SKIP.sub(lambda found: f"({found[1] or found[2]})", text)


def _conventional(line: str) -> str:
    scope = breaking = ""
    if prefixed := _PREFIX.fullmatch(line):
        word, scope, breaking, line = prefixed[1].lower(), prefixed[2] or "", prefixed[3], prefixed[4]
        if word in _TYPES:
            return f"{word}{scope}{breaking}: {_uncapitalised(line)}"
        scope = scope or f"({word})"  # as in "parser: keep tabs"
    first, _, rest = line.partition(" ")
    kind = _KINDS.get(first.lower(), "feat")
    return f"{kind}{scope}{breaking}: {_uncapitalised(rest if rest and kind == first.lower() else line)}"


def _uncapitalised(line: str) -> str:
    """commitlint refuses a capital here, so a name such as `API` is quoted."""
    first, space, rest = line.partition(" ")
    if first[:1].isupper() and first[1:] != first[1:].lower():
        return f"`{first}`{space}{rest}"
    return line[:1].lower() + line[1:]
