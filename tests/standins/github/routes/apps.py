"""An App's own requests, and the manifest flow that makes one."""

import json
import secrets
import time
from datetime import UTC, datetime
from urllib.parse import urlencode

from flask import Blueprint, g, redirect, request

from gitbeat.bot.demo.github.routes import token
from gitbeat.bot.demo.github.state import stamp
from tests.standins.github.accounts import PERMISSIONS, Scope
from tests.standins.github.refusal import Refusal
from tests.standins.github.repository import Repo
from tests.standins.github.routes import api

routes = Blueprint("apps", __name__)
pages = Blueprint("app_pages", __name__)


@routes.get("/repos/<owner>/<name>/installation")
def get_installation(owner, name):
    repo = f"{owner}/{name}".lower()
    return _installation(api.found(each for each in _app().installations if repo in each.repos))


@routes.get("/app/installations")
def list_installations():
    return api.page(_app().installations, _installation)


@routes.post("/app/installations/<int:number>/access_tokens")
def create_token(number):
    app, asked = _app(), request.get_json(force=True, silent=True) or {}
    installation = api.found(each for each in app.installations if each.id == number)
    if installation.suspended:
        raise Refusal(403, "This installation has been suspended")
    repos = [f"{installation.owner}/{name.lower()}" for name in asked.get("repositories", [])]
    if not set(repos) <= set(installation.repos):
        raise Refusal(422, "There is at least one repository that does not exist or is not accessible")
    granted = asked.get("permissions", app.permissions)
    if any(app.permissions.get(name) not in (level, "write") for name, level in granted.items()):
        raise Refusal(422, "The permissions requested are not granted to this installation.")
    # Of Checks the stand-in serves only reading, and of the others it guards only writing.
    held = {name for name, level in granted.items() if level == "write" or name == "checks"}
    scope = Scope(tuple(repos or installation.repos), time.time() + app.token_seconds)
    with g.hub.lock:
        token = g.hub.accounts.issue_token(f"{app.slug}[bot]", True, PERMISSIONS - held, scope)
    expires = stamp(datetime.fromtimestamp(scope.expires, UTC))
    return {"token": token, "expires_at": expires, "permissions": granted}, 201


@routes.get("/installation/repositories")
def list_repositories():
    g.hub.caller()
    scope = g.hub.accounts.scopes.get(token())
    if not scope:
        raise Refusal(403, "You must authenticate with an installation access token")
    return api.page([g.hub.repos[name] for name in scope.repos], Repo.payload, "repositories")


@pages.post("/settings/apps/new")
@pages.post("/organizations/<org>/settings/apps/new")
def confirm_manifest(org="personal"):
    """As if the person had named the App and confirmed at once."""
    manifest = json.loads(request.form["manifest"])
    if not manifest.get("url") or (manifest.get("default_events") and "hook_attributes" not in manifest):
        raise Refusal(422, "Invalid GitHub App configuration")
    app = g.hub.apps.create(f"gitbeat-{org}", manifest.get("default_permissions", {}))
    app.manifest = manifest
    g.hub.apps.codes[code := secrets.token_hex(20)] = app
    query = urlencode({"code": code, "state": request.args.get("state", "")})
    return redirect(f"{manifest['redirect_url']}?{query}")


@routes.post("/app-manifests/<code>/conversions")
def convert_manifest(code):
    app = api.found([g.hub.apps.codes.pop(code, None)])
    return {
        "id": app.id,
        "slug": app.slug,
        "html_url": f"{g.hub.url}/apps/{app.slug}",
        "pem": app.pem,
        "webhook_secret": app.webhook_secret if "hook_attributes" in app.manifest else None,
    }, 201


def _app():
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return g.hub.apps.signer_of(token if scheme.lower() == "bearer" else "")


def _installation(installation):
    return {
        "id": installation.id,
        "account": g.hub.user(installation.owner),
        "suspended_at": stamp(datetime.now(UTC)) if installation.suspended else None,
    }
