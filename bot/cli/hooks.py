"""`gitbeat hooks`."""

import sys
from pathlib import Path

import click

from gitbeat.core.workspace.checkout import Checkout
from gitbeat.hooks.install import install, uninstall
from gitbeat.hooks.layout import NAMES
from gitbeat.hooks.managers import lines_to_add
from gitbeat.hooks.run import run
from gitbeat.hooks.verdict import remember, rules_at


@click.group("hooks")
def hooks() -> None:
    """Install, uninstall or run the git hooks that guard plans and derived files."""


@hooks.command("install")
def install_hooks() -> None:
    """Add the hooks, keeping those that are there.

    Where a hook manager or core.hooksPath owns the folder, print the lines to add and exit with 3.
    """
    checkout = Checkout.around(Path.cwd())
    if lines := lines_to_add(checkout):
        click.echo(lines)
        sys.exit(3)
    earlier = install(checkout)
    remember(checkout, "HEAD", rules_at(checkout, "HEAD"))
    click.echo(f"Installed {', '.join(NAMES)} in {checkout.git_dir / 'hooks'}.")
    for hook in earlier:
        click.echo(f"Your earlier {hook.name} still runs first, from {hook}.")


@hooks.command("uninstall")
def uninstall_hooks() -> None:
    """Remove the hooks, and put back what was there."""
    click.echo(uninstall(Checkout.around(Path.cwd())))


@hooks.command("run", context_settings={"ignore_unknown_options": True})
@click.argument("name", type=click.Choice(NAMES))
@click.argument("args", nargs=-1, type=click.UNPROCESSED)
def run_hook(name: str, args: tuple[str, ...]) -> None:
    """Run one hook, with the arguments and input that git gives it."""
    run(name, args)
