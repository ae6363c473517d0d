"""`POST /webhook`, `GET /healthz` and `GET /metrics`."""

import hashlib
import hmac
import json
import logging
import time
from collections.abc import Callable
from urllib.parse import parse_qs

from flask import Flask, Response, request
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from gitbeat.bot.github.router import Wake, route
from gitbeat.bot.server.metrics import DELIVERIES

MAX_DELIVERY_BYTES = 25 * 1024 * 1024
WARNING_SECONDS = 60
_OUTCOMES = {202: "queued", 200: "ignored", 400: "malformed", 401: "bad_signature", 503: "not_kept"}

logger = logging.getLogger(__name__)


def create_app(
    secret: str,
    serves: Callable[[str], bool],
    enqueue: Callable[[Wake], None],
    problems: Callable[[], list[str]] = list,
) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_DELIVERY_BYTES
    # A series that starts at zero lets an alert see its first increase.
    for outcome in _OUTCOMES.values():
        DELIVERIES.labels(outcome)
    quiet_until: dict[str, float] = {}

    def warn(message: str) -> None:
        """Log a warning, but seldom, since anyone can send deliveries and so fill the log."""
        if (now := time.monotonic()) >= quiet_until.get(message, now):
            quiet_until[message] = now + WARNING_SECONDS
            logger.warning("%s", message)

    @app.get("/healthz")
    def healthz() -> ResponseReturnValue:
        return ({"status": "failing", "problems": found}, 503) if (found := problems()) else {"status": "ok"}

    @app.get("/metrics")
    def metrics() -> ResponseReturnValue:
        return Response(generate_latest(), content_type=CONTENT_TYPE_PLAIN_0_0_4)

    @app.after_request
    def count(response: Response) -> Response:
        if request.endpoint == "webhook":
            DELIVERIES.labels(_OUTCOMES.get(response.status_code, "error")).inc()
        return response

    @app.post("/webhook")
    def webhook() -> ResponseReturnValue:
        body = request.get_data()
        signature = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
        if not hmac.compare_digest(
            signature.encode(), request.headers.get("X-Hub-Signature-256", "").encode()
        ):
            error = "A delivery's signature is wrong. The webhook's secret must equal GITBEAT_WEBHOOK_SECRET."
            warn(error)
            return {"error": error}, 401
        try:
            is_form = request.mimetype == "application/x-www-form-urlencoded" and body.startswith(b"payload=")
            payload = json.loads(parse_qs(body.decode())["payload"][0] if is_form else body)
        except (ValueError, KeyError, RecursionError):
            return {"error": "The body is neither JSON nor a form with a `payload` field."}, 400
        wake = route(request.headers.get("X-GitHub-Event", ""), payload)
        if not wake:
            return {"queued": False}
        if not serves(wake.repo):
            # The router lets through only a well-formed name, so it is safe to log.
            warn(f"Ignored a delivery from {wake.repo}. To serve it, add it to GITBEAT_REPOS.")
            return {"queued": False}
        try:
            enqueue(wake)
        except Exception:
            # GitHub never sends a delivery again by itself, so a wake that was not kept must not look kept.
            logger.exception("Could not queue %s", wake.key)
            return {"error": "The queue is unavailable."}, 503
        return {"queued": True}, 202

    return app
