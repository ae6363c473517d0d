"""GitHub's manifest flow: a loopback page sends the browser there, and takes the code that comes back."""

import json
import queue
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import quote

from flask import Flask, Response, render_template, request

from gitbeat.bot.github.api import Api
from gitbeat.bot.github.manifest import PERMISSIONS, manifest
from gitbeat.bot.loopback import Loopback
from gitbeat.bot.settings import Settings
from gitbeat.core.errors import GitbeatError

WAIT_SECONDS = 3600  # GitHub's own limit on the flow


@dataclass(frozen=True)
class Registered:
    id: int
    slug: str
    page: str
    pem: str = field(repr=False)
    webhook_secret: str | None = field(repr=False)


def register(
    settings: Settings, org: str | None, webhook: str | None, show: Callable[[str], None]
) -> Registered:
    """Register an App through the person's browser. `show` is given the address to open."""
    server = settings.github_server_url.rstrip("/")
    # The page holds `state`, so its own address must be as hard to guess.
    entrance, state = secrets.token_urlsafe(16), secrets.token_urlsafe(32)
    target = f"{server}{f'/organizations/{org}' if org else ''}/settings/apps/new?state={state}"
    codes: queue.SimpleQueue[str] = queue.SimpleQueue()
    site = Flask(__name__, static_folder=None, template_folder="layouts")
    loopback = Loopback(site)

    @site.get(f"/{entrance}")
    def begin() -> str:
        wanted = manifest(f"{server}/{org or ''}", f"{loopback.url}/created", webhook)
        return render_template(
            "create.html", target=target, manifest=json.dumps(wanted), permissions=PERMISSIONS.values()
        )

    @site.get("/created")
    def finish() -> Response:
        code, given = request.args.get("code", ""), request.args.get("state", "")
        ours = bool(code) and secrets.compare_digest(given.encode(), state.encode())
        response = Response(render_template("created.html", ours=ours), 200 if ours else 400)
        if ours:
            # Only once the page is sent, since the process may then end.
            response.call_on_close(lambda: codes.put(code))
        return response

    with loopback:
        show(f"{loopback.url}/{entrance}")
        try:
            code = codes.get(timeout=WAIT_SECONDS)
        except queue.Empty:
            raise GitbeatError("GitHub sent no answer within its hour. Run this again.") from None
    return _convert(settings, code)


def _convert(settings: Settings, code: str) -> Registered:
    path = f"/app-manifests/{quote(code, safe='')}/conversions"
    try:
        app = Api(settings.github_api_url, "").json("hand over the App's key", "POST", path)
    except GitbeatError as error:
        raise GitbeatError(
            f"{error} Check GITHUB_API_URL. If the App now exists, its settings page gives its id and a new key."
        ) from None
    return Registered(app["id"], app["slug"], app["html_url"], app["pem"], app.get("webhook_secret"))
