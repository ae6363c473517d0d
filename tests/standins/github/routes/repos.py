"""A repository's collaborators."""

from flask import Blueprint, g

from gitbeat.bot.demo.github.routes import repo_route
from tests.standins.github.refusal import Refusal
from tests.standins.github.repository import PERMISSION
from tests.standins.github.routes import api

routes = Blueprint("repos", __name__)


@repo_route(routes, "GET", "/collaborators/<login>/permission")
def get_permission(repo, login):
    if not g.hub.caller().bot:
        api.require_writer(repo)
    if login not in repo.hub.accounts:
        raise Refusal(404, f"{login} is not a user")
    account = repo.hub.accounts.named(login)
    # An App is no collaborator, whatever its installation allows.
    role = repo.roles.get(account.login, "" if account.bot else "read")
    user = repo.hub.user(login) | {"role_name": role}
    return {"permission": PERMISSION.get(role, "none"), "role_name": role, "user": user}
