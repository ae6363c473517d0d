"""`gitbeat doctor`."""

import sys
from pathlib import Path

import click

from gitbeat.bot import wiring
from gitbeat.bot.doctor import examine
from gitbeat.bot.locator import ItemLocator
from gitbeat.bot.terminal import say
from gitbeat.core.templates import environment
from gitbeat.core.text import count


@click.command("doctor")
def doctor() -> None:
    """Check the whole set-up, say how to mend what fails, and close orphaned ops.

    It runs the repository's setup, build, lint, services and test, and makes no paid call.
    """
    locator = ItemLocator()
    redact = wiring.redactor(locator.settings)
    layout = environment(Path(examine.__file__).parent).get_template("diagnosis.md")
    failures = 0
    for diagnosis in examine.examine(locator):
        say(redact(layout.render(diagnosis=diagnosis).rstrip()))
        failures += diagnosis.outcome == "FAILED"
    say(f"\n{count(failures, 'check')} failed." if failures else "\nNothing failed.")
    sys.exit(1 if failures else 0)
