"""Starts the queue and the web server, and ends them on SIGTERM."""

import logging
import os
import secrets
import signal
import sys

from waitress.server import create_server

from gitbeat.bot.sandboxing import require_sandbox
from gitbeat.bot.server.app import MAX_DELIVERY_BYTES, create_app
from gitbeat.bot.server.dashboard.routes import add_dashboard
from gitbeat.bot.server.worker import Worker
from gitbeat.bot.settings import Settings
from gitbeat.bot.wiring import github_token, known_repos
from gitbeat.core.agents.conversation import ModelError
from gitbeat.core.agents.providers.connect import check_model
from gitbeat.core.background import in_background
from gitbeat.core.errors import GitbeatError
from gitbeat.core.workspace.locks import locked

SWEEP_SECONDS = 300
THREADS = 16  # a few deliveries that wait for the queue must not hold up the rest

logger = logging.getLogger(__name__)


def serve(settings: Settings, host: str, port: int, poll: float | None) -> None:
    _check(settings, poll)
    with locked(settings.home / "server.lock", wait=False) as alone:
        if not (alone or settings.gitbeat_database_url):
            raise GitbeatError(f"Another server uses the queue in {settings.home}. Set another GITBEAT_HOME.")
        _run(settings, host, port, poll)


def _check(settings: Settings, poll: float | None) -> None:
    github_token(settings)
    if poll and not known_repos(settings):
        raise GitbeatError("Set GITBEAT_REPOS to the repositories to poll, such as owner/name.")
    if not (poll or settings.gitbeat_webhook_secret):
        raise GitbeatError(
            "Set GITBEAT_WEBHOOK_SECRET to the webhook's secret. Without it, anyone could send deliveries. "
            "To run with no webhook, pass --poll 30."
        )
    for model in (settings.model("planner"), settings.model("executor")):
        try:
            check_model(model)
        except ModelError as error:
            logger.warning("%s Until then, every run stops and says so.", error)

    require_sandbox(settings)


def _run(settings: Settings, host: str, port: int, poll: float | None) -> None:
    # With no secret, no delivery can be signed, and so none is taken.
    secret = (
        settings.gitbeat_webhook_secret.get_secret_value()
        if settings.gitbeat_webhook_secret
        else secrets.token_hex()
    )
    worker = Worker(settings)
    app = create_app(secret, settings.serves, worker.deliver, worker.problems)
    overview = add_dashboard(app, settings)
    try:
        server = create_server(
            app, host=host, port=port, threads=THREADS, max_request_body_size=MAX_DELIVERY_BYTES
        )
    except (OSError, ValueError) as error:
        raise GitbeatError(
            f"Cannot listen on {host}:{port}: {error}. Choose another with --host and --port."
        ) from None
    worker.start(poll or SWEEP_SECONDS)
    if overview:
        in_background(overview.watch)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    print(f"Listening on http://{host}:{getattr(server, 'effective_port', port)}", flush=True)
    try:
        server.run()
    finally:
        worker.stop()
    # The queue's threads hold the unfinished wakes open on purpose, so there is nothing to join.
    logging.shutdown()
    os._exit(0)
