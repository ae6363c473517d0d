"""Where an item stands and what a person can do about it, for the thread and the terminal alike."""

import re
from dataclasses import dataclass

from gitbeat.core.config import Config
from gitbeat.core.log.facts import cost, dollars, fact
from gitbeat.core.log.state import State
from gitbeat.core.markdown import inert
from gitbeat.core.templates import render
from gitbeat.core.text import one_line

# A title's first word, as a conventional commit's type.
_KINDS = {
    **dict.fromkeys(("fix", "address", "correct", "handle", "prevent", "resolve"), "fix"),
    **dict.fromkeys(("refactor", "rename", "move", "simplify"), "refactor"),
    **{"document": "docs", "test": "test", "merge": "chore", "bump": "chore"},
}


@dataclass(frozen=True)
class Voice:
    """Spells a command as its reader would type it: in a comment or, given `item`, in a terminal."""

    item: str | None = None

    def __call__(self, verb: str, words: str = "", text: str = "") -> str:
        if self.item is None:
            parts = ["/beat", verb, words, text]
        else:
            item = f"--item {self.item}" if verb in ("run", "plan") else self.item
            parts = ["gitbeat", verb, item, words, text and f'"{text}"']
        return f"`{' '.join(filter(None, parts))}`"


def subject(title: str, config: Config) -> str:
    """For a commit or a pull request."""
    line = inert(one_line(title, 100))
    if config.commit_style == "plain" or re.match(r"[a-z]+(\(.+\))?!?: ", line):
        return line
    first, _, rest = line.partition(" ")
    kind = _KINDS.get(first.lower(), "feat")
    if kind == first.lower() and rest:
        return f"{kind}: {rest}"
    return f"{kind}: {line if first.isupper() else line[:1].lower() + line[1:]}"


def headline(state: State) -> str:
    return render("heartbeat/report/layouts/headline.md", state=state)


def next_step(state: State, voice: Voice) -> str:
    return " ".join(render("heartbeat/report/layouts/next_step.md", state=state, type=voice).split())


def standing(state: State) -> str:
    """The terminal's form of the status comment."""
    wording = {
        "headline": headline(state),
        "next_step": next_step(state, Voice(state.item)),
        "cost": cost(state),
    }
    return render("heartbeat/report/layouts/terminal.md", state=state, fact=fact, dollars=dollars, **wording)
