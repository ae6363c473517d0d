"""Sorts a package's Markdown into the fields of a prompt. What fits none of them is context."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

from gitbeat.core.plan.importer.draft import LEADING_ID, Imported, as_entries, as_text, usable_id
from gitbeat.core.plan.importer.sections import MarkdownBlock, Section, is_plain, joined, read_sections, role
from gitbeat.core.plan.model import Step

TEXTS = ("scope_note", "test_strategy", "review_guidance")
LISTS = ("non_goals", "risks", "references")

_TITLE_PREFIX = re.compile(
    rf"(?i)^\W*(work package( prompt)?\W*)?({LEADING_ID.pattern[4:]})?[\s:\u2013\u2014-]*"
)
_SUBTASK = re.compile(
    r"(?s)[^\w*]*(?P<bold>\*\*)?(?i:(?:sub-?)?task:? )?(?P<id>T\d+(?:\.\d+)?[a-z]?)\b"
    r"(?P<range>\s?[-\u2013/+,&]\s?T\d+)?(?P<closed>:?\*\*)?[\s:.\]\u2013\u2014-]*(?P<rest>.*)"
)


class Body:
    def __init__(self, markdown: str) -> None:
        self.title = ""
        self.objective = ""
        self.steps: list[Step] = []
        self.parts: defaultdict[str, list[str]] = defaultdict(list)  # by the prompt's field
        self.runtime: list[str] = []
        root = read_sections(markdown)
        self._keep(root, root.blocks)
        for section in root.children:
            if not self.title and _is_title(section):
                self.title = _TITLE_PREFIX.sub("", section.heading)
                section.heading = ""
            self._sort(section)

    def _sort(self, section: Section, within: str | None = None) -> None:
        if step := step_from(section.heading, section.body, self.steps):
            self.steps.append(step)
            return
        own = role(section.heading)
        kind = own or within
        if own and own not in ("activity", "feedback", *TEXTS) and not is_plain(section.heading):
            self.parts["context"].append(section.headed(""))
        if kind in ("activity", "feedback"):
            self.runtime.append(section.heading)
            if kind == "feedback":
                return
        elif kind in TEXTS:
            text = section.body if is_plain(section.heading) else section.headed(section.body)
            self.parts[kind].append(text)
            return
        elif kind in LISTS:
            self.parts[kind] += _entries(section.blocks)
            self.parts[kind] += [f"{child.heading}\n\n{child.body}".strip() for child in section.children]
            return
        elif kind in ("objective", "goals"):
            self._goals(section, kind == "goals")
        elif kind == "acceptance":
            self._criteria(section, "" if own else f"{section.heading.rstrip(':')}: ")
        elif kind == "steps":
            self._keep(section, [block for block in section.blocks if not self._took_as_step(block)])
        elif kind == "context" and not self.parts["context"]:
            self.parts["context"].append(joined(section.blocks))
        else:
            self.parts["context"].append(section.headed(joined(section.blocks)))
        for child in section.children:
            self._sort(child, kind if kind == "acceptance" else None)

    def _goals(self, section: Section, has_criteria: bool) -> None:
        blocks = section.blocks
        if not self.objective and blocks:
            first = blocks[0]
            if first.kind == "list_item" and has_criteria:
                self.objective = first.content
            elif first.kind in ("paragraph", "blockquote", "list_item"):
                end = 1
                if first.kind == "list_item" or _leads_in(first):
                    while end < len(blocks) and blocks[end].kind in ("list_item", "fence"):
                        end += 1
                self.objective = joined(blocks[:end])
                blocks = blocks[1 if has_criteria else end :]
        if has_criteria:
            self.parts["acceptance"] += [block.content for block in blocks if _is_criterion(block)]
            blocks = [block for block in blocks if not _is_criterion(block)]
        self._keep(section, blocks)

    def _criteria(self, section: Section, prefix: str) -> None:
        listed = any(block.kind == "list_item" for block in section.blocks)
        if listed:
            found = [block.content for block in section.blocks if block.kind == "list_item"]
            self._keep(section, [block for block in section.blocks if block.kind != "list_item"])
        else:
            found = _entries(section.blocks)
        self.parts["acceptance"] += [prefix + text for text in found if text]
        if prefix and not any(found):
            self.parts["context"].append(section.headed(""))

    def _took_as_step(self, block: MarkdownBlock) -> bool:
        step = step_from(block.content, "", self.steps) if block.kind == "list_item" else None
        if step:
            self.steps.append(step)
        return bool(step)

    def _keep(self, section: Section, blocks: list[MarkdownBlock]) -> None:
        if blocks:
            self.parts["context"].append(section.headed(joined(blocks)))


def _is_title(section: Section) -> bool:
    names_the_package = re.match(r"(?i)\W*(work package|WP[-_ ]?\d)", section.heading)
    is_subtask = step_from(section.heading, "", [])
    return bool(names_the_package or (section.level == 1 and not role(section.heading) and not is_subtask))


def _is_criterion(block: MarkdownBlock) -> bool:
    """Return whether it is a list item that a judge could check, unlike a row of requirement ids."""
    only_ids = re.fullmatch(r"(?:[A-Z]+-\d+(?: \(\w+\))?[.,; ]*)+", block.content)
    return block.kind == "list_item" and not only_ids


def _leads_in(block: MarkdownBlock) -> bool:
    return block.text.rstrip("*_").endswith(":")


def _entries(blocks: list[MarkdownBlock]) -> list[str]:
    """Return an entry for each item or paragraph. Code and tables stay with the text that introduces them."""
    entries: list[str] = []
    for block in blocks:
        if entries and block.kind not in ("list_item", "paragraph"):
            entries[-1] += f"\n\n{block.text}"
        else:
            entries.append(block.content)
    return entries


def step_from(text: str, guidance: str, before: Sequence[Step]) -> Step | None:
    """Return the step that a heading or a list item states, if it starts with a subtask's id."""
    found = _SUBTASK.fullmatch(text)
    if not found:
        return None
    is_still_bold = found["bold"] and not found["closed"]
    description = found["rest"].replace("**", "", 1) if is_still_bold else found["rest"]
    return Step(
        id=usable_id(found["id"], [step.id for step in before]),
        description=text if found["range"] or not description.strip() else description,
        guidance=guidance or None,
    )


def add_listed(draft: Imported, steps: list[Step]) -> None:
    """Add the steps of the `subtasks` field, which holds bare ids, sentences or mappings."""
    bare = []
    for entry in as_entries(draft.take("subtasks")):
        if isinstance(entry, dict) and "id" in entry:
            details = {key: value for key, value in entry.items() if key not in ("id", "status", "lane")}
            title = details.pop("title", None) or details.pop("description", None)
            entry = f"{as_text(entry['id'])} {as_text([title, details])}"
        text, taken = as_text(entry), [step.id for step in steps]
        if re.fullmatch(r"T\d+\w?", text):
            if text not in taken:
                bare.append(text)
        elif step := step_from(text, "", steps):
            if not any(step.description == other.description for other in steps):
                steps.append(step)
        else:
            free = next(name for number in count(1) if (name := f"T{number:03}") not in taken)
            steps.append(Step(id=free, description=text))
    if bare:
        draft.keep("subtasks", ", ".join(bare))
