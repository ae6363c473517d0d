"""The bodies of the bot's comments."""

import re
from collections.abc import Sequence

from gitbeat.core.gate.report import headline, markdown
from gitbeat.core.heartbeat.checks.anyone import awaiting_a_waiver, passes
from gitbeat.core.heartbeat.commands.verbs import THREAD
from gitbeat.core.heartbeat.forge import StatusState
from gitbeat.core.heartbeat.now import Now, last_known
from gitbeat.core.heartbeat.report.layout import layout
from gitbeat.core.heartbeat.report.markers import marker
from gitbeat.core.log.events import Event, PullGated
from gitbeat.core.log.facts import fact
from gitbeat.core.log.shapes import ReviewNote
from gitbeat.core.log.state import State
from gitbeat.core.log.task import Task
from gitbeat.core.markdown import fit
from gitbeat.core.templates import render
from gitbeat.core.verdict import Finding, Point

MAX_FACTS = 100
MAX_GRAPH_NODES = 40
_ICONS = {
    "done": "✅",
    "closed": "⏹️",
    "planning": "⏳",
    "working": "⏳",
    "escalated": "🛑",
    "contested": "🛑",
}
_CI_ICONS = {"failed": "❌", "running": "⏳", "waiting": "✋"}


def status_comment(state: State, events: Sequence[Event], now: Now | None = None) -> str:
    facts = list(filter(None, map(fact, events)))
    return _body(
        state,
        "status",
        "status",
        icon=_icon(state),
        now=now or last_known(state),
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


def terminal_comment(state: State, given: Event, key: str) -> str:
    return _body(state, key, "from_terminal", event=given)


def gate_comment(state: State, gated: PullGated) -> str:
    waivers = [fact(each) for each in state.conversation.waivers if each.head == gated.head]
    body = markdown(gated.head, gated.verdict, gated.problem, waivers)
    if gated.verdict and gate_state(gated) == "pending":
        body += "\n\n" + render(
            "heartbeat/report/layouts/gate_pending.md", checks=awaiting_a_waiver(gated.verdict)
        )
    return fit(f"{marker(state.item, 'gate')}\n{body}")


def line_comment(state: State, point: Finding | Point, key: str) -> str:
    return _body(state, key, "on_a_line", point=point)


def gate_state(gated: PullGated) -> StatusState:
    """It succeeds only where `--strict` would pass. What a writer can waive keeps it pending."""
    if not (gated.verdict and gated.verdict.passed):
        return "failure"
    return "success" if passes(gated.verdict, strict=True) else "pending"


def gate_description(gated: PullGated) -> str:
    return headline(gated.verdict) if gated.verdict else gated.problem


def note_reply(state: State, task: Task, note: ReviewNote, key: str) -> str:
    changed = task.commit and task.debrief and note.path in task.debrief.change_surface
    checks = task.verdict.checks if task.commit and task.verdict else []
    judged = next((each for each in checks if each.criterion == note.criterion), None)
    return _body(state, key, "reply", task=task, note=note, changed=changed, judged=judged)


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
