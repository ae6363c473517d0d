"""`GET /`: the operator's one read-only page."""

import hashlib
import hmac
import secrets
from datetime import UTC, datetime
from pathlib import Path

from flask import Flask, request
from flask.typing import ResponseReturnValue
from jinja2 import Environment
from markupsafe import Markup

from gitbeat.bot.server.overview import Overview
from gitbeat.bot.settings import Settings
from gitbeat.core.heartbeat.report.wording import headline, next_step
from gitbeat.core.log.facts import cost
from gitbeat.core.templates import environment
from gitbeat.core.text import count

_POLICY = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def add_dashboard(app: Flask, settings: Settings) -> None:
    if not settings.gitbeat_dashboard_token:
        return
    expected = _digest(settings.gitbeat_dashboard_token.get_secret_value())
    overview = Overview(settings)
    page = _environment().get_template("dashboard.html")

    @app.get("/")
    def dashboard() -> ResponseReturnValue:
        given = request.authorization
        password = given.password if given and given.type == "basic" else None
        if not (password and hmac.compare_digest(_digest(password), expected)):
            challenge = {"WWW-Authenticate": 'Basic realm="gitbeat", charset="UTF-8"'}
            return "The password is GITBEAT_DASHBOARD_TOKEN, with any user name.\n", 401, _HEADERS | challenge
        nonce = secrets.token_urlsafe()
        html = page.render(
            repos=overview.repos(),
            github=settings.github_server_url.rstrip("/"),
            now=datetime.now(UTC),
            nonce=nonce,
        )
        return html, _HEADERS | {"Content-Security-Policy": f"{_POLICY}; style-src 'nonce-{nonce}'"}


def _digest(password: str) -> bytes:
    """Equal lengths, so that the comparison does not give the token's away."""
    return hashlib.sha256(password.encode(errors="surrogateescape")).digest()


def _with_code(text: str) -> Markup:
    """Backticks are the only Markdown that is shown as such."""
    parts = text.split("`")
    if len(parts) % 2 == 0:
        parts = [text]
    return Markup().join(Markup("<code>%s</code>") % part if n % 2 else part for n, part in enumerate(parts))


def _environment() -> Environment:
    layouts = environment(Path(__file__).parent, autoescape=True)
    layouts.filters.update(
        headline=headline, next_step=next_step, cost=cost, counted=count, with_code=_with_code
    )
    return layouts
