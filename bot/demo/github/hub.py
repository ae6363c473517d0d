"""GitHub on a loopback port: REST for PyGithub, smart HTTP for git, and signed webhooks for the server."""

import hmac
import json
import uuid
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from flask import Flask, abort, g

from gitbeat.bot.demo.github import routes
from gitbeat.bot.demo.github.state import API, Account, Json, Repo, Site
from gitbeat.bot.demo.github.storage import Files
from gitbeat.bot.loopback import Loopback


class DemoGitHub(Site):
    repo_class = Repo

    def __init__(self, root: Path) -> None:
        app = Flask(__name__, static_folder=None)
        app.before_request(lambda: setattr(g, "hub", self))
        self.add_routes(app)
        self._server = Loopback(app)
        super().__init__(root, self._server.url)

    def __enter__(self) -> Self:
        self._server.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.__exit__()

    def add_routes(self, app: Flask) -> None:
        app.register_blueprint(routes.rest, url_prefix=API)
        app.register_blueprint(routes.graphql)
        app.register_blueprint(routes.git)

    def create_repo(self, full_name: str, files: Files, default_branch: str = "main") -> Repo:
        with self.lock:
            repo = self.repo_class(self, full_name, default_branch)
            first = repo.write_commit(repo.owner, repo.write_tree(None, files), [], "Initial commit")
            repo.git("update-ref", f"refs/heads/{default_branch}", first)
            self.repos[full_name.lower()] = repo
            return repo

    def caller(self) -> Account:
        return self.accounts.holder(routes.token()) or abort(401)

    def admit(self, owner: str, name: str, route: str) -> Repo:
        """Return the repository of a REST request, if the caller may make it."""
        self.caller()
        return self.repo(owner, name)


@dataclass
class Hook:
    url: str
    secret: str = field(repr=False)

    def encode(self, payload: Json) -> tuple[str, str]:
        """Return the content type and the body."""
        return "application/json", json.dumps(payload)

    def send(self, event: str, payload: Json, guid: str = "") -> int:
        content_type, text = self.encode(payload)
        headers = {
            "Content-Type": content_type,
            "User-Agent": "GitHub-Hookshot/stand-in",
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": guid or str(uuid.uuid4()),
        }
        if self.secret:
            digest = hmac.new(self.secret.encode(), text.encode(), "sha256").hexdigest()
            headers["X-Hub-Signature-256"] = f"sha256={digest}"
        target = urlsplit(self.url)
        # http.client neither follows redirects nor reads proxy settings.
        with closing(HTTPConnection(target.netloc, timeout=10)) as connection:
            connection.request("POST", target._replace(scheme="", netloc="").geturl(), text.encode(), headers)
            response = connection.getresponse()
            response.read()
            return response.status
