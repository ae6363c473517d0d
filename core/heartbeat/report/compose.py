"""The bodies of the bot's comments, and the pull request's description."""

import re
from collections.abc import Sequence

from markdown_it import MarkdownIt

from gitbeat.core.gate.anyone import headline, markdown
from gitbeat.core.heartbeat.commands.verbs import THREAD
from gitbeat.core.heartbeat.report.markers import marker
from gitbeat.core.heartbeat.report.wording import layout
from gitbeat.core.log.events import Event, PullGated
from gitbeat.core.log.facts import fact
from gitbeat.core.log.shapes import ReviewNote
from gitbeat.core.log.state import State
from gitbeat.core.log.task import Task
from gitbeat.core.markdown import fit
from gitbeat.core.templates import render
from gitbeat.core.text import clip

MAX_FACTS = 100
MAX_GRAPH_NODES = 40
_ICONS = {"done": "✅", "closed": "⏹️", "planning": "⏳", "working": "⏳", "escalated": "🛑"}
_CI_ICONS = {"failed": "❌", "running": "⏳", "waiting": "✋"}
# Each section, the headings that it belongs under, and its share of GitHub's limit.
_SECTIONS = {
    "summary": (r"summary|descri|what|change|overview|motivation", 8_000),
    "evidence": (r"test|verif|evidence|valid|\bqa\b", 44_000),
}


def status_comment(state: State, events: Sequence[Event]) -> str:
    facts = list(filter(None, map(fact, events)))
    return _body(
        state,
        "status",
        "status",
        icon=_icon(state),
        stop=state.escalation if state.phase != "closed" else None,
        low=state.accounting.running_low if state.phase in ("planning", "working") else None,
        facts=facts[-MAX_FACTS:],
        earlier=max(len(facts) - MAX_FACTS, 0),
        graph=_graph(state),
    )


def _icon(state: State) -> str:
    if state.ci and not state.all_clear and (state.phase == "done" or state.ci.state == "failed"):
        return _CI_ICONS.get(state.ci.state, "❔")
    return _ICONS.get(state.phase, "✋")


def notice_comment(state: State, notice: Event, key: str) -> str:
    return _body(state, key, notice.type, event=notice, verbs=THREAD.values())


def transfer_comment(state: State, key: str) -> str:
    return _body(state, key, "transferred", event=state.ended)


def gate_comment(state: State, gated: PullGated) -> str:
    waivers = [fact(each) for each in state.conversation.waivers if each.head == gated.head]
    return fit(f"{marker(state.item, 'gate')}\n{markdown(gated.head, gated.verdict, gated.problem, waivers)}")


def gate_description(gated: PullGated) -> str:
    return headline(gated.verdict) if gated.verdict else gated.problem


def note_reply(state: State, task: Task, note: ReviewNote, key: str) -> str:
    changed = task.commit and task.debrief and note.path in task.debrief.change_surface
    checks = task.verdict.checks if task.commit and task.verdict else []
    judged = next((each for each in checks if each.criterion == note.criterion), None)
    return _body(state, key, "reply", task=task, note=note, changed=changed, judged=judged)


def _body(state: State, key: str, name: str, **values: object) -> str:
    return fit(f"{marker(state.item, key)}\n{layout(state, name, terminal=False, **values)}")


def _graph(state: State) -> str:
    tasks = {name: task for name, task in state.tasks.items() if not task.fix}
    if not 1 < len(tasks) <= MAX_GRAPH_NODES:
        return ""
    # Mermaid gives meaning to most punctuation, and to ids such as `end`.
    node = {name: f"n{number}" for number, name in enumerate(tasks)}
    label = {
        name: re.sub(r"[^\w .,'/()-]", " ", f"{name} {task.package.title}")[:48]
        for name, task in tasks.items()
    }
    return render("heartbeat/report/layouts/graph.md", tasks=tasks.values(), node=node, label=label)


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
    release, review = state.branch.release, state.branch.review
    assert release
    values = {
        "ticks": {(tick.task, tick.criterion): tick for tick in release.ticks},
        "review": review,
        "points": review.points if review else [],
    }
    text = fit(layout(state, f"pull_{name}", terminal=False, **values), _SECTIONS[name][1])
    return f"<!-- gitbeat:{name} -->\n{text}\n\n<!-- /gitbeat:{name} -->"
