"""The commands that look, and change nothing."""

import json
from collections.abc import Iterator

import click

from gitbeat.bot.locator import ItemLocator
from gitbeat.bot.terminal import say
from gitbeat.core.agents.entries import Entry, as_turns
from gitbeat.core.agents.view import planner_entries
from gitbeat.core.errors import UsageError
from gitbeat.core.heartbeat.decide import Row, decide
from gitbeat.core.heartbeat.report.wording import headline, standing
from gitbeat.core.log import events as ev
from gitbeat.core.log.facts import fact
from gitbeat.core.log.fold import fold
from gitbeat.core.log.ref import UnreadableLog, read_events
from gitbeat.core.log.state import State
from gitbeat.core.log.summary import summary
from gitbeat.core.plan.render import package_text
from gitbeat.core.templates import render
from gitbeat.core.text import listed, one_line
from gitbeat.core.workspace.repository import Repository

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")


@click.command()
@click.argument("item", required=False)
@json_option
def status(item: str | None, as_json: bool) -> None:
    """Show where an item stands or, with none named, list them all."""
    locator = ItemLocator()
    if item:
        state = fold(locator.events(item))
        if as_json:
            return click.echo(json.dumps(_described(state), indent=2))
        return say(f"{standing(state)}\n{_reason(decide(state))}")
    states = list(_all_states(locator))
    if as_json:
        return click.echo(json.dumps([_described(state) for state in states], indent=2))
    width = max((len(state.item) for state in states), default=0)
    rows = [
        f"{state.item:{width}}  {headline(state):30}  {one_line(state.present_title, 60)}" for state in states
    ]
    return say("\n".join(rows) or 'There are no work items yet. Start one with: gitbeat run "what to do"')


@click.command()
@click.argument("item")
@json_option
def log(item: str, as_json: bool) -> None:
    """Show what happened to an item. With --json, every event, one to a line."""
    for event in ItemLocator().events(item):
        if as_json:
            click.echo(event.model_dump_json())
        elif line := fact(event):
            say(f"{event.seq:4}  {event.at.astimezone():%Y-%m-%d %H:%M:%S}  {line}")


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


def _described(state: State) -> dict[str, object]:
    row = decide(state)
    return {**summary(state), "next_action": row.action, "reason": _reason(row)}


def _reason(row: Row) -> str:
    return (
        f"{f'The next action is `{row.action}`' if row.action else 'No action is due'}, because {row.when}."
    )


def _all_states(locator: ItemLocator) -> Iterator[State]:
    for item, (source, head) in locator.logs().items():
        try:
            yield fold(read_events(source, head))
        except UnreadableLog as error:
            click.echo(f"{item}: {error}", err=True)


def _executor_entries(source: Repository, head: str, events: list[ev.Event]) -> Iterator[Entry]:
    for event in events:
        if isinstance(event, ev.PacketGenerated):
            yield Entry("orchestrator", (source.read(head, event.file) or b"").decode(errors="replace"))
        elif isinstance(event, ev.Implemented):
            yield Entry(None, event.report.model_dump_json(indent=2))
