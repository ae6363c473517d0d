"""Reactions to issues, their comments and review comments."""

from flask import Blueprint, g

from gitbeat.bot.demo.github.routes import repo_route
from gitbeat.bot.demo.github.state import now
from tests.standins.github import payloads
from tests.standins.github.issues import Reaction
from tests.standins.github.refusal import invalid
from tests.standins.github.routes import api

routes = Blueprint("reactions", __name__)


@repo_route(routes, "POST", "/issues/<int:number>/reactions")
def react_to_issue(repo, number):
    return react(repo.issue(number))


@repo_route(routes, "POST", "/issues/comments/<int:comment_id>/reactions")
def react_to_comment(repo, comment_id):
    return react(repo.comment(comment_id))


@repo_route(routes, "POST", "/pulls/comments/<int:comment_id>/reactions")
def react_to_review_comment(repo, comment_id):
    return react(api.find_review_comment(repo, comment_id))


def react(post):
    hub, login, content = post.repo.hub, g.hub.caller().login, api.body("content")["content"]
    if content not in payloads.REACTIONS:
        raise invalid("Reaction", "invalid", field="content")
    for reaction in post.reacted:
        if (reaction.login, reaction.content) == (login, content):
            return payloads.reaction(hub, reaction), 200
    post.reacted.append(Reaction(hub.next_id(), login, content, now()))
    return payloads.reaction(hub, post.reacted[-1]), 201
