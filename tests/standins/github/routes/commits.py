"""Commits and their statuses."""

from flask import Blueprint

from gitbeat.bot.demo.github.routes import repo_route
from tests.standins.github import commit_payloads, statuses
from tests.standins.github.refusal import Refusal
from tests.standins.github.routes import api

routes = Blueprint("commits", __name__)


@repo_route(routes, "GET", "/commits/<path:ref>")
def get_commit(repo, ref):
    return commit_payloads.commit(repo, repo.resolve(ref))


@repo_route(routes, "POST", "/statuses/<sha>")
def create_status(repo, sha):
    creator = api.require_writer(repo)
    fields = api.body("state", optional=["context", "description", "target_url"])
    if repo.resolve(sha) != sha:
        raise Refusal(422, f"No commit found for SHA: {sha}")
    context = fields.get("context") or "default"
    status = repo.set_status(
        sha, context, fields["state"], fields.get("description"), fields.get("target_url"), creator
    )
    return status.payload(), 201


@repo_route(routes, "GET", "/statuses/<path:ref>")
@repo_route(routes, "GET", "/commits/<path:ref>/statuses")
def list_statuses(repo, ref):
    return api.page(repo.statuses(api.found([repo.head(ref)]))[::-1], statuses.Status.payload)
