"""`gitbeat demo`."""

import click

from gitbeat.core.workspace.git import forget_callers_repository


@click.command()
@click.option(
    "--live", is_flag=True, help="Use the configured models, which costs money, in place of the script."
)
def demo(live: bool) -> None:
    """Watch an issue become a pull request. The server is real, and GitHub is a stand-in on this machine."""
    from gitbeat.bot.demo.show import show

    forget_callers_repository()
    show(live=live)
