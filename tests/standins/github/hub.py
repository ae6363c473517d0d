"""The demo's GitHub, with the rest of what gitbeat uses, GitHub's refusals, and failures on demand."""

import re
import uuid

from flask import request

from gitbeat.bot.demo.github.hub import DemoGitHub
from gitbeat.bot.demo.github.routes import token
from tests.standins.github import moves, payloads
from tests.standins.github.accounts import Accounts
from tests.standins.github.app import extend
from tests.standins.github.apps import Apps
from tests.standins.github.faults import Fault, Faults
from tests.standins.github.refusal import Refusal
from tests.standins.github.repository import Repo
from tests.standins.github.routes import api, permissions
from tests.standins.github.webhooks import Courier


class GitHubStandIn(DemoGitHub):
    repo_class = Repo

    def __init__(self, root):
        super().__init__(root)
        self.accounts = Accounts()
        self.apps = Apps()
        self.courier = Courier()
        self.faults = Faults()
        self.traffic = []
        self.old_names = {}  # of renamed repositories
        self.attachments = {}
        # What each push asked for, whether or not git then accepted it.
        self.pushes = []
        self.deliveries = self.courier.deliveries
        # Called with the method, the path and "before" or "after", and never under the lock.
        self.on_request = None

    def __enter__(self):
        self.courier.start()
        return super().__enter__()

    def __exit__(self, *_):
        self.courier.stop()
        super().__exit__()

    def add_routes(self, app):
        # Of two routes for one path the first wins, so these replace the demo's.
        extend(app, self)
        super().add_routes(app)

    def user(self, login):
        return super().user(login) | payloads.user(self, login)

    def repo(self, owner, name):
        """Git is served under an old name too."""
        return self.old_names.get(f"{owner}/{name}".lower()) or super().repo(owner, name)

    def attach(self, content, private_to=None):
        """Its address. `content` is bytes, or an address to redirect to."""
        name = str(uuid.uuid4())
        self.attachments[name] = (content, private_to)
        return f"{self.url}/user-attachments/assets/{name}"

    def token_for(self, login, bot=False, without=()):
        with self.lock:
            return self.accounts.issue_token(login, bot, without)

    def caller(self):
        scheme = request.headers.get("Authorization", "").partition(" ")[0]
        if not scheme:
            raise Refusal(401, "Requires authentication")
        account = self.accounts.holder(token())
        if not account or scheme.lower() not in ("token", "bearer"):
            raise Refusal(401, "Bad credentials")
        return account

    def admit(self, owner, name, route):
        writes = request.method != "GET"
        # Anyone may read a public repository, but not with a wrong token.
        account = self.caller() if writes or "Authorization" in request.headers else None
        repo = self.repo(owner, name)
        if route.startswith("/issues/") and (moved := repo.transferred.get(request.view_args.get("number"))):
            if moved.repo.hidden:
                raise Refusal(404, "Not Found")
            moves.redirect_to(moved.repo, route.replace("<int:number>", str(moved.number)))
        # People comment and react without being collaborators. An App needs the permission.
        if writes and account.bot:
            api.require_writer(repo)
        needed = permissions.needed(repo, request.method, route, request.view_args)
        outside = writes and not self.accounts.may_change(token(), repo.full_name)
        if outside or self.accounts.lacks(token(), needed):
            holder = "integration" if account.bot else "personal access token"
            raise Refusal(403, f"Resource not accessible by {holder}")
        return repo

    def fail(self, method, path_regex, status, times=1, after=False):
        """Fail the next requests whose path holds a match. With `after`, their work is done all the same."""
        self.faults.add(Fault(method.upper(), re.compile(path_regex), status, times, after))

    @property
    def hold_deliveries(self):
        return self.courier.hold

    @hold_deliveries.setter
    def hold_deliveries(self, hold):
        self.courier.hold = hold

    def flush(self):
        """Wait until every queued delivery has been answered. Held ones wait for `deliver`."""
        self.courier.flush()

    def deliver(self, delivery, new_id=False):
        return self.courier.deliver(delivery, new_id)
