"""`gitbeat import`."""

import shlex
from pathlib import Path

import click

from gitbeat.bot.terminal import printable, say
from gitbeat.core.plan.importer.convert import import_mission
from gitbeat.core.plan.source import PLAN_FILE, PLANS
from gitbeat.core.text import count, listed


@click.command("import")
@click.argument("source", metavar="SRC", type=click.Path(path_type=Path))
@click.option(
    "--to",
    "target",
    required=True,
    metavar="DIR",
    type=click.Path(path_type=Path),
    help=f"A new folder for the plan, such as {PLANS}/login.",
)
def import_(source: Path, target: Path) -> None:
    """Turn the Spec Kitty mission in the folder SRC into a plan.

    It writes the whole plan or nothing, and never changes SRC.
    """
    plan, report = import_mission(source, target)
    for warning in report.warnings:
        click.echo(printable(f"warning: {warning}"), err=True)
    for package, left_out in report.runtime.items():
        say(f"{package}: left out runtime state: {', '.join(left_out)}")
    if report.unread:
        say(f"Not packages, so not imported: {listed(report.unread, 10)}")
    say(f"Imported {count(len(plan.work_packages), 'package')} into {target / PLAN_FILE}.")
    say(f"Next: read it, give its criteria a `verify`, and run: gitbeat render {shlex.quote(str(target))}")
