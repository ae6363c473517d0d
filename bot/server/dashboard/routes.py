"""`GET /`: all items, with `?repo=` one repository's, and with `&item=` too one item's page."""

import hashlib
import hmac
import secrets
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from functools import lru_cache
from pathlib import Path

from flask import Flask, request
from flask.typing import ResponseReturnValue
from jinja2 import Environment
from markupsafe import Markup

from gitbeat.bot.server.dashboard.items import Item, read_detail
from gitbeat.bot.server.dashboard.markdown_html import as_html
from gitbeat.bot.server.dashboard.overview import Logs, Overview, ShownRepo
from gitbeat.bot.server.dashboard.spend import Cost, together
from gitbeat.bot.settings import Settings
from gitbeat.core.log import facts
from gitbeat.core.log.ref import UnreadableLog
from gitbeat.core.templates import environment
from gitbeat.core.text import clip, count

LATEST_CLOSED, PAGE = 10, 100
_POLICY = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def add_dashboard(app: Flask, settings: Settings) -> Overview | None:
    if not settings.gitbeat_dashboard_token:
        return None
    expected = _digest(settings.gitbeat_dashboard_token.get_secret_value())
    overview, pages = Overview(settings), _Pages(settings.github_server_url.rstrip("/"))

    @app.get("/")
    def dashboard() -> ResponseReturnValue:
        given = request.authorization
        password = given.password if given and given.type == "basic" else None
        if not (password and hmac.compare_digest(_digest(password), expected)):
            challenge = {"WWW-Authenticate": 'Basic realm="gitbeat", charset="UTF-8"'}
            return "The password is GITBEAT_DASHBOARD_TOKEN, with any user name.\n", 401, _HEADERS | challenge
        name, values = pages.choose(overview.repos())
        nonce = secrets.token_urlsafe()
        html = pages.render(name, now=datetime.now(UTC), nonce=nonce, **values)
        policy = {"Content-Security-Policy": f"{_POLICY}; style-src 'nonce-{nonce}'"}
        return html, 404 if name == "missing" else 200, _HEADERS | policy

    return overview


class _Pages:
    def __init__(self, github: str) -> None:
        self._layouts = _environment(github)
        # These change only with a log, and are most of a page.
        self._summary = lru_cache(maxsize=2)(self._summarise)
        self._layouts.globals["card"] = lru_cache(maxsize=4 * PAGE)(self._card)
        self._layouts.globals["repo_row"] = lru_cache(maxsize=2 * PAGE)(self._repo_row)

    def render(self, name: str, /, **values: object) -> str:
        return self._layouts.get_template(f"{name}.html").render(values)

    def choose(self, repos: dict[str, ShownRepo]) -> tuple[str, dict[str, object]]:
        if (name := request.args.get("repo")) is None:
            return "overview", self._listing(list(repos.values()), None)
        if not (repo := repos.get(name.lower())):
            return "missing", {}
        if (name := request.args.get("item")) is None:
            return "overview", self._listing([repo], repo)
        if not (item := repo.logs.items.get(name)):
            return "missing", {}
        try:
            return "item", {"repo": repo, "item": item, "detail": read_detail(repo.store, item)}
        except UnreadableLog:
            return "item", {"repo": repo, "item": item, "detail": None}

    def _listing(self, repos: Sequence[ShownRepo], only: ShownRepo | None) -> dict[str, object]:
        groups, spend = self._summary(tuple(repo.logs for repo in repos), datetime.now(UTC).date())
        page, paged = max(request.args.get("page", 1, int), 1), request.args.get("section", "closed")
        lists = {}
        for group, items in groups.items():
            size = LATEST_CLOSED if group == "closed" and not only else PAGE
            end = size * page if group == paged else size
            lists[group] = (items[end - size : end], len(items), len(items) > end)
        return {"repos": repos, "only": only, "lists": lists, "page": page, "paged": paged, "spend": spend}

    def _summarise(self, readings: Iterable[Logs], today: date) -> tuple[dict[str, list[Item]], Markup]:
        groups: dict[str, list[Item]] = {
            name: [] for name in ("waiting", "working", "ready", "idle", "closed")
        }
        for item in sorted(
            (item for logs in readings for item in logs.items.values()), key=lambda item: item.since
        ):
            groups[item.group].append(item)
        groups["closed"].reverse()
        spend = together(logs.spend for logs in readings)
        return groups, Markup(self.render("spend", spend=spend, days=spend.by_day(today)))

    def _card(self, item: Item, age: str) -> Markup:
        return Markup(self.render("card", item=item, age=age))

    def _repo_row(self, repo: str, items: int, cost: Cost, age: str | None, problem: str) -> Markup:
        return Markup(self.render("repo_row", name=repo, items=items, cost=cost, age=age, problem=problem))


def _digest(password: str) -> bytes:
    """Hash a password, so that the comparison does not give the token's length away."""
    return hashlib.sha256(password.encode(errors="surrogateescape")).digest()


def _with_code(text: str) -> Markup:
    """Backticks are the only Markdown that is shown as such."""
    parts = text.split("`")
    if len(parts) % 2 == 0:
        parts = [text]
    return Markup().join(Markup("<code>%s</code>") % part if n % 2 else part for n, part in enumerate(parts))


def _tone(item: Item) -> str:
    """Return the class that colours an item. Only a clean one is green."""
    return "failed" if item.failed else "waiting" if item.needs_a_look else item.group


def _age(then: datetime, now: datetime) -> str:
    seconds = (now - then).total_seconds()
    for unit, size, least in (("day", 86_400, 2), ("hour", 3600, 2), ("minute", 60, 1)):
        if seconds >= size * least:
            return count(int(seconds // size), unit)
    return "under a minute"


def _environment(github: str) -> Environment:
    layouts = environment(Path(__file__).parent / "layouts", autoescape=True)
    layouts.globals.update(github=github)
    layouts.filters.update(check_line=facts.check_line, dollars=facts.dollars, clip=clip, as_html=as_html)
    layouts.filters.update(with_code=_with_code, age=_age, tone=_tone)
    return layouts
