"""The commands that show where items stand, and what happened to one."""

import json
import os
from collections.abc import Iterator

import click

from gitbeat.bot.cli.status_text import status_text
from gitbeat.bot.locator import ItemLocator
from gitbeat.bot.terminal import say
from gitbeat.core.heartbeat.decide import Row, decide
from gitbeat.core.heartbeat.report.wording import headline
from gitbeat.core.log.facts import fact
from gitbeat.core.log.fold import fold
from gitbeat.core.log.ref import UnreadableLog, read_events
from gitbeat.core.log.state import State
from gitbeat.core.log.summary import summary
from gitbeat.core.text import one_line

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")


@click.command()
@click.argument("item", required=False)
@json_option
def status(item: str | None, as_json: bool) -> None:
    """Show where an item stands or, with none named, list them all."""
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"  # looking for them opens every installed package
    locator = ItemLocator()
    if item:
        state = fold(locator.events(item))
        if as_json:
            return click.echo(json.dumps(_described(state), indent=2))
        return say(f"{status_text(state)}\n{_reason(decide(state))}")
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
