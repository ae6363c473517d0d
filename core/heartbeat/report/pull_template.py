"""Fills in the repository's pull request template. A box is ticked only by a fact."""

import re
from collections.abc import Mapping

from markdown_it import MarkdownIt

from gitbeat.core.heartbeat.forge import Forge
from gitbeat.core.log.state import State
from gitbeat.core.markdown import fit, quote
from gitbeat.core.templates import render
from gitbeat.core.text import clip, count
from gitbeat.core.workspace.repository import Repository

MAX_BYTES = 16_000
MAX_QUESTIONS, MAX_ANSWER_CHARS = 8, 600
# The headings under which our own sections belong.
_PLACES = {
    "summary": r"(?!.*(type|kind|break|log\b|check|test|user.facing))"
    r".*(summary|descri|what|change|overview|motivation)",
    "evidence": r".*(test|verif|evidence|valid|\bqa\b)",
}
_BOX = re.compile(r"(\s*[-*+] +)\[[ xX]\]( +.*)")
_ISSUE = re.compile(
    r"(?i)^(\W*(?:fixes|closes|resolves)\W*?:? *)#(?: *\([^)]*\)|<[^!>]*>|\[[^]]*]|[a-z_{}]*) *$"
)
# A box's whole text must be one of these, since a clause more may claim what no check shows.
_WHO = r"(?:(?:i|we)(?: have|'ve)? )?"
_CLAIMS = {
    "proof": rf"{_WHO}(?:added|written|wrote|included|add) (?:or updated )?(?:new |unit )*tests?"
    r"(?: that (?:prove|demonstrate|cover)s? (?:my|the) (?:fix is effective or that my feature works|changes?|fix)"
    r"| (?:for|to cover) (?:my|the|this|these) (?:changes?|fix))?"
    r"|(?:new |unit )*tests? (?:have been |were |are )?(?:added|included)(?:(?:/| or )updated)?",
    "test": r"(?:all |the )*(?:(?:new|existing)(?: and (?:new|existing))? )?(?:unit )?tests? (?:suite )?(?:still )?"
    r"(?:pass|passes|passed|are passing)(?: locally)?(?: with (?:my|these) changes)?",
    "lint": r"(?:the )?(?:lint|linter|linters|linting|lint checks?) pass(?:es|ed)?(?: locally)?",
}


def read_template(repository: Repository, commit: str, forge: Forge) -> str:
    """Return the repository's template. If it is too long, its HTML comments go first and then its end."""
    named = list(filter(forge.is_pull_template, repository.files(commit)))
    content = next(iter(repository.read_many(commit, named).values()), b"")
    text = re.sub(r"\r\n?", "\n", content[: 100 * MAX_BYTES].decode("utf-8-sig", errors="replace"))
    if len(text.encode()) <= MAX_BYTES:
        return text
    bare = re.sub(r"\n{3,}", "\n\n", re.sub(r"(?s)<!--.*?(-->|\Z)", "", text))
    return render(
        "heartbeat/report/layouts/long_template.md", text=fit(bare, MAX_BYTES), had_comments="<!--" in text
    )


def questions(template: str) -> list[str]:
    """Return the headings that our own sections do not answer, and that ask for words."""
    lines, headings = template.split("\n"), _headings(template)
    taken, ends = _places(headings).values(), [*list(headings)[1:], len(lines)]
    return [
        title
        for (at, title), end in zip(headings.items(), ends, strict=False)
        if at not in taken and not any(_BOX.match(line) or _ISSUE.match(line) for line in lines[at:end])
    ][:MAX_QUESTIONS]


def fill(template: str, sections: Mapping[str, str], state: State) -> str:
    headings, review = _headings(template), state.branch.review
    places, blocks = _places(headings), MarkdownIt("commonmark").parse(template)
    prose = {n for block in blocks if block.type == "inline" and block.map for n in range(*block.map)}
    facts = _facts(state)
    lines = [
        _filled(line, facts, None if state.backport else state.thread) if n in prose else line
        for n, line in enumerate(template.split("\n"))
    ]
    asked = questions(template)
    for at, title in headings.items():
        if review and title in asked and (answer := review.answers.get(title)):
            lines[at] += f"\n\n{quote('The planner: ' + clip(answer, MAX_ANSWER_CHARS))}\n"
    # With no place of its own, the evidence follows the summary, and never a checklist.
    if "summary" in places:
        places.setdefault("evidence", places["summary"])
    for name, at in places.items():
        lines[at] += f"\n\n{sections[name]}\n"
    first = [text for name, text in sections.items() if name not in places]
    return "\n\n".join([*first, "\n".join(lines).strip()]).strip()


def _headings(template: str) -> dict[int, str]:
    """Return each heading's text, by its last line."""
    blocks = MarkdownIt("commonmark").parse(template)
    return {
        block.map[1] - 1: blocks[n + 1].content
        for n, block in enumerate(blocks)
        if block.type == "heading_open" and block.map and not block.level
    }


def _places(headings: Mapping[int, str]) -> dict[str, int]:
    found = {
        name: next((at for at, title in headings.items() if re.match(pattern, title, re.IGNORECASE)), None)
        for name, pattern in _PLACES.items()
    }
    return {name: at for name, at in found.items() if at is not None}


def _facts(state: State) -> dict[str, str]:
    """Return what the release gate showed, by the claim that it bears out."""
    released = state.branch.released
    clean = (
        [each for each in released.checks if each.outcome == "passed" and not each.caveat] if released else []
    )
    facts = {each.check: f"`{each.check}` passed" for each in clean if each.check in ("test", "lint")}
    for result in (each for each in clean if each.proof == "proved" and each.tests):
        facts["proof"] = f"proved by {count(len(result.tests), 'test')}"
    return facts


def _filled(line: str, facts: Mapping[str, str], issue: int | None) -> str:
    if not (box := _BOX.match(line)):
        return _ISSUE.sub(rf"\1#{issue}", line) if issue else line
    claim = re.sub(r"<!--.*?-->|[*_`]|[.!]\s*$", "", box[2]).strip().lower()
    fact = next((facts[name] for name in facts if re.fullmatch(_CLAIMS[name], claim)), None)
    return f"{box[1]}[x]{box[2]} (gitbeat: {fact})" if fact else f"{box[1]}[ ]{box[2]}"
