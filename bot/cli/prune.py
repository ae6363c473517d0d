"""`gitbeat prune`."""

import click

from gitbeat.bot.pruning import prune_home
from gitbeat.bot.settings import load_settings
from gitbeat.bot.terminal import say
from gitbeat.core.errors import GitbeatError
from gitbeat.core.workspace.git import forget_callers_repository


@click.command()
@click.option(
    "--days", type=click.IntRange(0, 36_500), default=0, help="Spare what was used in this many days."
)
def prune(days: int) -> None:
    """Free disk space under GITBEAT_HOME now: closed items' raw turns, worktrees, installs and caches.

    It keeps every log, what open items need and what is in use, so it is safe beside a running server.
    """
    forget_callers_repository()
    settings = load_settings()
    freed, problems = prune_home(settings, days)
    say(
        f"Freed {freed / 1e6:,.1f} MB in {settings.home}."
        if freed
        else f"Nothing to remove in {settings.home}."
    )
    if problems:
        raise GitbeatError("\n".join(problems))
