"""The commands that show one package, or what one role saw."""

from collections.abc import Iterator

import click

from gitbeat.bot.locator import ItemLocator
from gitbeat.bot.terminal import say
from gitbeat.core.agents.entries import Entry, as_turns
from gitbeat.core.agents.view import planner_entries
from gitbeat.core.errors import UsageError
from gitbeat.core.log import events as ev
from gitbeat.core.log.facts import fact
from gitbeat.core.log.fold import fold
from gitbeat.core.log.ref import read_events
from gitbeat.core.plan.render import package_text
from gitbeat.core.templates import render
from gitbeat.core.text import listed
from gitbeat.core.workspace.repository import Repository


@click.command()
@click.argument("item")
@click.option("--role", type=click.Choice(["planner", "executor"]), default="planner", show_default=True)
def transcript(item: str, role: str) -> None:
    """Show what a role saw and answered. Raw tool turns are under GITBEAT_HOME, on the machine that ran them."""
    source, head = ItemLocator().log_of(item)
    events = read_events(source, head)
    entries = planner_entries(events) if role == "planner" else _executor_entries(source, head, events)
    for turn in as_turns(entries):
        say(f"── {role if turn.role == 'assistant' else 'to the ' + role} ──\n{turn.text}\n")


@click.command()
@click.argument("item")
@click.argument("package")
def show(item: str, package: str) -> None:
    """Show one package of an item's plan, with its activity and review feedback from the log."""
    events = ItemLocator().events(item)
    state = fold(events)
    task = next((task for name, task in state.tasks.items() if name.lower() == package.lower()), None)
    if not task:
        raise UsageError(
            f"{item} has no package {package}. It has: {listed(state.tasks, 20) or 'no plan yet'}."
        )
    own = [event for event in events if getattr(event, "task", None) == task.id]
    owned = task.package.owned
    requests = [event for event in events if isinstance(event, ev.FixRequested)]
    notes = [note for request in requests for note in request.notes if note.path in owned]
    say(package_text(task.package))
    say(render("heartbeat/report/layouts/activity.md", task=task, events=own, notes=notes, fact=fact))


def _executor_entries(source: Repository, head: str, events: list[ev.Event]) -> Iterator[Entry]:
    for event in events:
        if isinstance(event, ev.PacketGenerated):
            yield Entry("orchestrator", (source.read(head, event.file) or b"").decode(errors="replace"))
        elif isinstance(event, ev.Implemented):
            yield Entry(None, event.report.model_dump_json(indent=2))
