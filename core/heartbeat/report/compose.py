"""The bodies of the bot's comments."""

import re
from collections.abc import Sequence

from gitbeat.core.heartbeat.commands.verbs import THREAD
from gitbeat.core.heartbeat.report.markers import marker
from gitbeat.core.heartbeat.report.wording import Voice, headline, next_step
from gitbeat.core.log.events import Event
from gitbeat.core.log.facts import check_line, cost, dollars, fact
from gitbeat.core.log.shapes import ReviewNote
from gitbeat.core.log.state import State
from gitbeat.core.log.task import Task
from gitbeat.core.markdown import fit
from gitbeat.core.templates import render

MAX_FACTS = 100
MAX_GRAPH_NODES = 40


def status_comment(state: State, events: Sequence[Event]) -> str:
    facts = list(filter(None, map(fact, events)))
    return _body(
        state,
        "status",
        "status",
        facts=facts[-MAX_FACTS:],
        earlier=max(len(facts) - MAX_FACTS, 0),
        graph=_graph(state),
    )


def notice_comment(state: State, notice: Event, key: str) -> str:
    return _body(state, key, notice.type, event=notice, verbs=THREAD.values())


def note_reply(state: State, task: Task, note: ReviewNote, key: str) -> str:
    return _body(state, key, "reply", task=task, note=note)


def layout(state: State, name: str, **values: object) -> str:
    wording = {"headline": headline(state), "next_step": next_step(state, Voice()), "cost": cost(state)}
    functions = {"fact": fact, "dollars": dollars, "check_line": check_line}
    return render(f"heartbeat/report/layouts/{name}.md", state=state, **wording, **functions, **values)


def _body(state: State, key: str, name: str, **values: object) -> str:
    return fit(f"{marker(state.item, key)}\n{layout(state, name, **values)}")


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
