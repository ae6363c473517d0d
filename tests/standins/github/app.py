"""The routes beyond the demo's, and around every request the test's callback, injected failures and the record."""

import hashlib
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

from flask import Response, g, jsonify, request
from werkzeug.exceptions import HTTPException

from gitbeat.bot.demo.github.state import API
from tests.standins.github import moves
from tests.standins.github.refusal import Refusal
from tests.standins.github.routes import (
    apps,
    attachments,
    ci,
    comments,
    commits,
    graphql,
    issues,
    pulls,
    reactions,
    repos,
    reviews,
    transport,
)

REST = (repos, issues, comments, reactions, pulls, reviews, commits, ci, apps)


@dataclass(frozen=True)
class Exchange:
    method: str
    path: str
    status: int
    request_json: Any = field(repr=False)
    response_json: Any = field(repr=False)
    injected: bool = False

    @property
    def counted(self):
        """Against the hourly rate limit."""
        return self.status != 304


def extend(app, hub):
    app.register_blueprint(transport.routes)
    app.register_blueprint(graphql.routes)
    app.register_blueprint(ci.downloads)
    app.register_blueprint(attachments.routes)
    app.register_blueprint(apps.pages)
    for module in REST:
        app.register_blueprint(module.routes, url_prefix=API)

    @app.before_request
    def begin():
        g.fault = None
        # Answering with the body unread would reset the connection under a client that is still sending.
        request.get_data()
        if hub.on_request:
            hub.on_request(request.method, request.path, "before")
        g.fault = hub.faults.take(request.method, request.path)
        return _failure(g.fault) if g.fault and not g.fault.after else None

    app.before_request(moves.redirect_old_name)
    app.wsgi_app = moves.serving_ids(app.wsgi_app, hub)

    @app.after_request
    def finish(response):
        if g.fault and g.fault.after:
            response = _failure(g.fault)
        if request.path.startswith(f"{API}/"):
            bodies = request.get_json(force=True, silent=True), response.get_json(silent=True)
            response = _conditional(response)
            hub.traffic.append(
                Exchange(request.method, request.path, response.status_code, *bodies, injected=bool(g.fault))
            )
        if hub.on_request:
            hub.on_request(request.method, request.path, "after")
        return response

    @app.errorhandler(Refusal)
    def refuse(refusal):
        return _answer(refusal)

    @app.errorhandler(HTTPException)
    def fail(error):
        return _answer(Refusal(error.code or 500, error.name))


def _conditional(response):
    """An ETag is of the body and the token, so it says nothing of further pages, and ends with the token."""
    if request.method != "GET" or response.status_code != 200 or "Authorization" not in request.headers:
        return response
    values = [
        request.headers[name] for name in ("Accept", "Authorization", "Cookie") if name in request.headers
    ]
    hashed = b":".join([*map(str.encode, values), response.get_data()])
    etag = f'"{hashlib.sha256(hashed).hexdigest()}"'
    if request.headers.get("If-None-Match", "").removeprefix("W/") == etag:
        response = Response(status=304)
    response.headers["ETag"] = f"W/{etag}"
    return response


def _answer(refusal):
    response = jsonify(refusal.body)
    response.status_code = refusal.status
    return response


def _failure(fault):
    return _answer(Refusal(fault.status, HTTPStatus(fault.status).phrase))
