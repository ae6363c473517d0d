"""Markdown as a tree of sections that keep their text as typed, and what each heading stands for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from textwrap import dedent

from markdown_it import MarkdownIt

# Each is matched against the start of the heading's words, and the first match wins.
_ROLES = {
    # These two match only whole headings, since what these match is left out.
    "activity": r"(activity|status|progress) (log|history)$|activity$|updating (lane status|metadata when .*)$",
    "feedback": r"(important )?review(er)? (feedback|report)( status| (cycle |round )?\d+)?$",
    "goals": r"(objectives?|goals?) (and )?(success|acceptance)",
    "objective": r"(objectives?|goals?|purpose)$",
    "acceptance": r"definition of done|done (when|criteria)|dod\b|acceptance$"
    r"|(acceptance|success|exit|completion) (criteria|checks?|checklist)",
    "steps": r"((included|detailed) )?sub ?tasks\b|tasks$|steps$|(detailed|implementation) (guidance|steps)"
    r"|guidance per subtask",
    "non_goals": r"non ?goals?\b|out of scope|not in scope",
    "scope_note": r"(in )?scope$",
    "risks": r"(known )?risks?($| (and )?(mitigations?|review|edge|notes|gotchas))",
    "test_strategy": r"test(ing)? (strategy|plan|approach|requirements)|(tests|testing|validation)$|atdd\b",
    "review_guidance": r"review(ers?)? (guidance|checklist|focus)|guidance for reviewers?",
    "references": r"references?$|related (documents|docs)$",
    "context": r"context( (and )?constraints)?$",
}


@dataclass(frozen=True)
class MarkdownBlock:
    kind: str  # markdown-it's name for it, such as paragraph, fence or list_item
    text: str

    @property
    def content(self) -> str:
        """Return the text, without a list item's bullet and checkbox."""
        if self.kind != "list_item":
            return self.text
        first, _, rest = self.text.partition("\n")
        first = re.sub(r"^\s*(?:[-*+]|\d+[.)])\s*(?:\[[ xX]\](?:\s+|$))?", "", first)
        return f"{first}\n{dedent(rest)}".strip()


@dataclass
class Section:
    level: int = 0
    heading: str = ""
    blocks: list[MarkdownBlock] = field(default_factory=list)
    children: list["Section"] = field(default_factory=list)

    @property
    def body(self) -> str:
        parts = [joined(self.blocks), *(child.headed(child.body) for child in self.children)]
        return "\n\n".join(filter(None, parts))

    def headed(self, text: str) -> str:
        # The level is 3 at least, since the rendered package puts this under a level 2 heading.
        return f"{'#' * max(self.level, 3)} {self.heading}\n\n{text}".strip() if self.heading else text


def joined(blocks: Iterable[MarkdownBlock]) -> str:
    text, last = "", ""
    for block in blocks:
        text += ("\n" if block.kind == last == "list_item" else "\n\n") + block.text
        last = block.kind
    return text.lstrip("\n")


def read_sections(text: str) -> Section:
    lines = text.split("\n")
    # Without `reference`, a link's definition is a paragraph, where it would otherwise leave no token.
    tokens = MarkdownIt("commonmark").enable("table").disable(["reference", "inline"]).parse(text)
    open_sections = [Section()]
    for token, following in pairwise([*tokens, None]):
        if not token or not token.map:
            continue
        kind = token.type.removesuffix("_open")
        outermost = 1 if kind == "list_item" else 0
        if token.level != outermost or kind in ("hr", "bullet_list", "ordered_list"):
            continue
        if kind == "heading" and following:
            section = Section(int(token.tag[1]), " ".join(following.content.split()))
            while open_sections[-1].level >= section.level:
                open_sections.pop()
            open_sections[-1].children.append(section)
            open_sections.append(section)
        else:
            open_sections[-1].blocks.append(MarkdownBlock(kind, "\n".join(lines[slice(*token.map)]).rstrip()))
    return open_sections[0]


def role(heading: str) -> str | None:
    text = words(re.sub(r"^\W*\d+[.)]\s|\s\([^()]*\)\W*$", "", heading))
    return next((name for name, pattern in _ROLES.items() if re.match(pattern, text)), None)


def is_plain(heading: str) -> bool:
    """Return whether the heading says no more than the name of the field that takes its text."""
    return not re.search(r"[(`]|\S\s*[:\u2013\u2014]\s*\w| -+ ", heading)


def words(text: str) -> str:
    """Return the text without emoji, emphasis and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", text.lower()))
