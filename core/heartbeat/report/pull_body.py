"""The pull request's description: our two sections, inside the repository's template if it has one."""

import re

from markdown_it import MarkdownIt

from gitbeat.core.heartbeat.report.compose import layout
from gitbeat.core.heartbeat.report.markers import marker
from gitbeat.core.log.state import State
from gitbeat.core.markdown import fit
from gitbeat.core.text import clip

TEMPLATES = {
    f"{folder}pull_request_template.{kind}" for folder in (".github/", "docs/", "") for kind in ("md", "txt")
}

# Each section, the headings that it belongs under, and its share of GitHub's limit.
_SECTIONS = {
    "summary": (r"summary|descri|what|change|overview|motivation", 8_000),
    "evidence": (r"test|verif|evidence|valid|\bqa\b", 44_000),
}


def new_body(state: State, template: str) -> str:
    """The template's own boxes stay unticked: they are a person's claims."""
    lines = re.split(r"\r\n?|\n", clip(template, 3000))
    blocks = MarkdownIt("commonmark").parse("\n".join(lines))
    headings = {
        block.map[1] - 1: blocks[n + 1].content
        for n, block in enumerate(blocks)
        if block.type == "heading_open" and block.map
    }
    before: list[str] = []
    after: list[str] = []
    for name, (pattern, _) in reversed(_SECTIONS.items()):
        line = next(
            (line for line, title in headings.items() if re.search(pattern, title, re.IGNORECASE)), None
        )
        if line is None:
            (before if name == "summary" else after).append(_section(state, name))
        else:
            lines[line] += f"\n\n{_section(state, name)}\n"
            del headings[line]
    return "\n\n".join(filter(None, [marker(state.item, "pull"), *before, "\n".join(lines).strip(), *after]))


def refreshed_body(state: State, body: str) -> str:
    """Only our sections change, and the manual criteria that a person ticked stay ticked."""
    for name in _SECTIONS:
        if found := re.search(rf"(?s)<!-- gitbeat:{name} -->.*?<!-- /gitbeat:{name} -->", body):
            section = _section(state, name)
            for ticked in re.findall(r"(?im)^- \[x\] (.*<br>manual:.*?)\r?$", found[0]):
                section = section.replace(f"- [ ] {ticked}", f"- [x] {ticked}")
            body = body.replace(found[0], section)
    return body


def _section(state: State, name: str) -> str:
    text = fit(layout(state, f"pull_{name}"), _SECTIONS[name][1])
    return f"<!-- gitbeat:{name} -->\n{text}\n\n<!-- /gitbeat:{name} -->"
