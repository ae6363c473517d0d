"""The commands that do work: the thread's own, from a terminal."""

import math
import re
import unicodedata
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NoReturn

import click

from gitbeat.bot.cli.drive import drive, drive_item
from gitbeat.bot.locator import THREAD_ITEM, ItemLocator
from gitbeat.core.errors import UsageError
from gitbeat.core.heartbeat.commands.amounts import dollars_in
from gitbeat.core.heartbeat.commands.handler import Command
from gitbeat.core.heartbeat.commands.verbs import Verb
from gitbeat.core.heartbeat.loop import wake
from gitbeat.core.heartbeat.wakes.items import wake_thread
from gitbeat.core.log.events import Opened
from gitbeat.core.log.fold import fold
from gitbeat.core.log.ref import log_ref
from gitbeat.core.log.values import is_item_name
from gitbeat.core.plan.source import read_plan

name_option = click.option(
    "--name", metavar="ITEM", help="Name the new item. By default it is named after the text."
)
item_option = click.option("--item", metavar="ITEM", help="Go on with an item that exists.")
base_option = click.option(
    "--base", metavar="BRANCH", help="Build on this branch. By default, the current one."
)
budget_option = click.option(
    "--budget",
    metavar="USD",
    help="The item's whole budget.",
    callback=lambda _, __, text: None if text is None else dollars_in(text),
)


@click.command()
@click.argument("text", default="")
@name_option
@item_option
@click.option(
    "--plan", "folder", metavar="DIR", type=click.Path(path_type=Path), help="Run the plan in this folder."
)
@click.option(
    "--issue", metavar="N", type=click.IntRange(min=1), help="Work on a GitHub issue, up to its pull request."
)
@base_option
@budget_option
def run(
    text: str,
    name: str | None,
    item: str | None,
    folder: Path | None,
    issue: int | None,
    base: str | None,
    budget: float | None,
) -> None:
    """Plan, implement and commit, until done or waiting. Your checkout stays as it is: the work goes on a branch."""
    if bool(name or folder) + bool(item) + bool(issue) > 1 or (folder and text):
        raise UsageError('Give one of: "text" [--name ITEM], --plan DIR, --issue N, or --item ITEM.')
    locator = ItemLocator()
    command = Command("run", locator.person, text.strip(), budget=budget, base=base)
    if issue:
        drive(locator.runner(on_github=True), lambda runner: wake_thread(runner, issue, command), command)
    if folder:
        source = read_plan(folder)
        command = replace(command, plan=source, title=source.plan.headline)
        name = name or source.name
    _start(locator, command, name, item)


@click.command()
@click.argument("text", default="")
@name_option
@item_option
@base_option
@budget_option
def plan(text: str, name: str | None, item: str | None, base: str | None, budget: float | None) -> None:
    """Plan, or with --item revise the plan, and wait for `gitbeat approve`."""
    if name and item:
        raise UsageError("Give --name for a new item or --item for one that exists, not both.")
    locator = ItemLocator()
    _start(locator, Command("plan", locator.person, text.strip(), budget=budget, base=base), name, item)


def item_command(verb: Verb) -> click.Command:
    """Make the command of a verb that takes an item, then some text, and perhaps a budget."""

    def give(item: str, budget: float | None = None, **text: str) -> None:
        _give(item, verb.name, "".join(text.values()), budget=budget)

    params: list[click.Parameter] = [click.Argument(["item"])]
    if text := re.match(r"(\[?)(\w+)", verb.thread or ""):
        params.append(click.Argument([text[2]], default="") if text[1] else click.Argument([text[2]]))
    command = click.Command(verb.name, callback=give, params=params, help=verb.does)
    return budget_option(command) if "--budget" in (verb.thread or "") else command


@click.command()
@click.argument("item")
@click.argument("text")
def reply(item: str, text: str) -> None:
    """Answer the planner's question."""
    _give(item, "reply", text)


@click.command()
@click.argument("item")
@click.argument("check")
@click.argument("reason", nargs=-1)
def waive(item: str, check: str, reason: tuple[str, ...]) -> None:
    """Let a check fail. The waiver and its reason show in the pull request."""
    _give(item, "waive", " ".join(reason), check=check)


@click.command()
@click.argument("item", metavar="[ITEM]")
@click.argument("text", metavar="TEXT", required=False)
def ask(item: str, text: str | None) -> None:
    """Ask the planner about an item or, with none named, about the repository. Changes nothing."""
    if text is not None:
        _give(item, "ask", text)
    locator = ItemLocator()
    if is_item_name(item) and (THREAD_ITEM.fullmatch(item) or locator.is_local(item)):
        raise UsageError(f'The question is missing. Type: gitbeat ask {item} "your question"')
    _start(locator, Command("ask", locator.person, item.strip()), None, None)


@click.command()
@click.argument("item")
def step(item: str) -> None:
    """Do one beat."""
    drive_item(ItemLocator(), item, None, beats=1)


def _give(
    item: str, verb: str, text: str = "", budget: float | None = None, check: str | None = None
) -> NoReturn:
    locator = ItemLocator()
    command = Command(verb, locator.person, text.strip(), budget=budget, check=check)
    drive_item(locator, item, command, beats=1 if verb in ("ask", "review") else math.inf)


def _start(locator: ItemLocator, command: Command, name: str | None, item: str | None) -> NoReturn:
    if item:
        drive_item(locator, item, command)
    if not (command.text or command.plan or (name and locator.is_local(name))):
        raise UsageError(f'Say what to do, such as: gitbeat {command.verb} "Fold accents in slugs"')
    if not name and _is_only_a_name(locator, command.text):
        raise UsageError(f"That item exists. To go on with it: gitbeat {command.verb} --item {command.text}")
    if name and THREAD_ITEM.fullmatch(name):
        raise UsageError(
            f"Names like {name} belong to GitHub's threads. Use --issue, or choose another name."
        )
    if name:
        log_ref(name)  # refuses what cannot be a name
    runner = locator.runner(on_github=False)
    if locator.checkout.git(
        "--no-optional-locks", "status", "--porcelain", "--untracked-files=no", "--", ":!.gitbeat"
    ):
        click.echo(
            "Note: gitbeat works from the last commit, and does not see your uncommitted changes.", err=True
        )
    opening = Opened(item=name or _fresh_name(locator, runner.redact(command.text)), title="")
    command = replace(command, title=command.title or command.text)
    drive(runner, lambda live: wake(live, opening, command), command)


def _is_only_a_name(locator: ItemLocator, text: str) -> bool:
    """Tell whether the text is an item's name, and not a one-word request that is being made again."""
    return is_item_name(text) and locator.is_local(text) and fold(locator.events(text)).title != text


def _fresh_name(locator: ItemLocator, text: str) -> str:
    words = re.findall(
        "[a-z0-9]+", unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    )
    stem = "-".join(words[:5])[:40].strip("-") or "work"
    if THREAD_ITEM.match(stem) or stem in ("issue", "pr"):
        stem = f"local-{stem}"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not locator.is_local(name))
