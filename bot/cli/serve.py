"""`gitbeat serve`."""

import click

from gitbeat.bot.settings import load_settings
from gitbeat.core.errors import GitbeatError
from gitbeat.core.workspace.git import forget_callers_repository


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", default=8000, type=click.IntRange(0, 65535), show_default=True, help="0 takes a free one."
)
@click.option(
    "--poll",
    metavar="SECONDS",
    type=click.FloatRange(min=0, min_open=True),
    help="Sweep this often, for a bot that no webhook can reach.",
)
def serve(host: str, port: int, poll: float | None) -> None:
    """Run the webhook server: POST /webhook, GET /healthz, GET /metrics."""
    from gitbeat.bot.server import logs
    from gitbeat.bot.server.serve import serve

    forget_callers_repository()
    settings = load_settings()
    logs.configure(settings)
    try:
        serve(settings, host, port, poll)
    except GitbeatError as error:
        # A database driver quotes the address that it could not use.
        error.args = (logs.Secrets(settings)(str(error)),)
        raise
