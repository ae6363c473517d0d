"""The bodies of the bot's comments."""

import re
from collections.abc import Sequence

from gitbeat.core.gate.report import headline, markdown
from gitbeat.core.heartbeat.checks.without_a_plan import awaiting_a_waiver, passes
from gitbeat.core.heartbeat.commands.verbs import THREAD
from gitbeat.core.heartbeat.forge import StatusState
from gitbeat.core.heartbeat.now import now_doing
from gitbeat.core.heartbeat.report.layout import layout
from gitbeat.core.heartbeat.report.markers import marker, vouching
from gitbeat.core.heartbeat.report.pull import needs_a_look
from gitbeat.core.log.events import Event, PullGated
from gitbeat.core.log.facts import REPAIR_CAUSES, fact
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


def status_comment(state: State, events: Sequence[Event], vouched: Sequence[Event] = ()) -> str:
    facts = list(filter(None, map(fact, events)))
    text = layout(
        state,
        "status",
        icon=_icon(state),
        now=now_doing(state),
        stop=state.escalation if state.phase != "closed" else None,
        low=state.accounting.running_low if state.phase in ("planning", "working") else None,
        needs_a_look=bool(needs_a_look(state)),
        causes=REPAIR_CAUSES,
        facts=facts[-MAX_FACTS:],
        earlier=max(len(facts) - MAX_FACTS, 0),
        graph=_graph(state),
    )
    return fit(f"{marker(state.item, 'status')}{vouching(vouched)}\n{text}")


def _icon(state: State) -> str:
    if state.ci and not state.all_clear and (state.phase == "done" or state.ci.state == "failed"):
        return _CI_ICONS.get(state.ci.state, "❔")
    return _ICONS.get(state.phase, "✋")


def notice_comment(state: State, notice: Event, key: str) -> str:
    return _body(state, key, notice.type, event=notice, verbs=THREAD.values(), reporter=_reporter(state))


def _reporter(state: State) -> str | None:
    """Return who opened the issue, unless they gave the command themselves or are no person."""
    request = state.conversation.request
    if not request:
        return None
    author = next(
        (each.author for each in request.quotes if each.key.startswith("issue:") and not each.about), ""
    )
    return (
        author
        if re.fullmatch(r"[A-Za-z0-9][\w-]*", author) and author not in (request.actor.name, "ghost")
        else None
    )


def transfer_comment(state: State, key: str) -> str:
    return _body(state, key, "transferred", event=state.ended)


def terminal_comment(state: State, told: Event, key: str, given: Sequence[Event]) -> str:
    return f"{marker(state.item, key)}{vouching(given)}\n{layout(state, 'from_terminal', event=told)}"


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
    """Return the commit status, which succeeds only where `--strict` would. What a writer can waive is pending."""
    if not (gated.verdict and gated.verdict.passed):
        return "failure"
    return "success" if passes(gated.verdict, strict=True) else "pending"


def gate_description(gated: PullGated) -> str:
    return headline(gated.verdict) if gated.verdict else gated.problem


def note_reply(state: State, task: Task, note: ReviewNote, key: str) -> str:
    changed = task.commit and task.debrief and note.path in task.debrief.change_surface
    return _body(state, key, "reply", task=task, note=note, changed=changed)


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
