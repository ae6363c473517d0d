"""`gitbeat doctor` and `gitbeat probe`."""

import signal
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import click

from gitbeat.bot import wiring
from gitbeat.bot.doctor import examine
from gitbeat.bot.doctor.diagnosis import Diagnosis
from gitbeat.bot.locator import ItemLocator
from gitbeat.bot.settings import Settings, load_settings
from gitbeat.bot.terminal import say
from gitbeat.core.templates import environment
from gitbeat.core.text import count

LAYOUTS = environment(Path(examine.__file__).parent)


@click.command("doctor")
def doctor() -> None:
    """Check the whole set-up, say how to mend what fails, and close orphaned ops.

    It runs the repository's setup, build, lint, services and test, and makes no paid call.
    """
    locator = ItemLocator()
    failures = _show(examine.examine(locator), locator.settings).count("FAILED")
    say(f"\n{count(failures, 'check')} failed." if failures else "\nNothing failed.")
    sys.exit(1 if failures else 0)


@click.command("probe")
@click.argument("repo", metavar="OWNER/REPO")
@click.option("--yes", is_flag=True, help="Write without asking.")
@click.option(
    "--wait", metavar="SECONDS", type=click.IntRange(0, 3600), default=180, help="How long CI may take."
)
def probe(repo: str, yes: bool, wait: int) -> None:
    """Try what gitbeat assumes of GitHub on a scratch repository of yours, and print what holds.

    It asks before it writes, and cleans up. Exits with 1 when an assumption fails.
    """
    from gitbeat.bot.doctor.probe import Probe

    # A home of its own, or a server would take the repository for one that it serves.
    with tempfile.TemporaryDirectory(prefix="gitbeat-") as home:
        settings = load_settings().model_copy(update={"gitbeat_home": Path(home)})
        trying = Probe(settings, repo, wait)
        say(LAYOUTS.get_template("probe.md").render(repo=repo) + "\n")
        if not yes:
            click.confirm("Go ahead?", abort=True)
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            outcomes = _show(trying.trials(), settings)
        finally:
            cleaned = _show([trying.clean_up()], settings) == ["ok"]
            signal.signal(signal.SIGTERM, before)
    held, failed, untried = map(outcomes.count, ("ok", "FAILED", "skipped"))
    say(f"\nOf {len(outcomes)} assumptions, {held} held, {failed} failed and {untried} could not be tried.")
    sys.exit(0 if cleaned and not failed else 1)


def _show(diagnoses: Iterable[Diagnosis], settings: Settings) -> list[str]:
    """Print each diagnosis as it comes, and return their outcomes."""
    redact, outcomes = wiring.redactor(settings), []
    for diagnosis in diagnoses:
        say(redact(LAYOUTS.get_template("diagnosis.md").render(diagnosis=diagnosis).rstrip()))
        outcomes.append(str(diagnosis.outcome))
    return outcomes
