"""Reviews, their comments, and requests for them."""

from flask import Blueprint, g

from gitbeat.bot.demo.github.routes import repo_route
from tests.standins.github import review_payloads
from tests.standins.github.pull_payload import listed_pull
from tests.standins.github.refusal import invalid
from tests.standins.github.routes import api

routes = Blueprint("reviews", __name__)


@repo_route(routes, "GET", "/pulls/<int:number>/reviews")
def list_reviews(repo, number):
    return api.page(api.find_pull(repo, number).reviews, review_payloads.review)


@repo_route(routes, "GET", "/pulls/<int:number>/comments")
def list_comments(repo, number):
    return api.comment_page(api.find_pull(repo, number).review_comments, review_payloads.comment)


@repo_route(routes, "POST", "/pulls/<int:number>/comments")
def create_comment(repo, number):
    """Only the new side of the diff can be commented on here."""
    pull, fields = api.find_pull(repo, number), api.body("body", "commit_id", "path")
    on_file = fields.get("subject_type") == "file"
    line = None if on_file else fields.get("line")
    if not on_file and not isinstance(line, int):
        raise invalid("PullRequestReviewComment", "missing_field", field="line")
    if fields.get("side", "RIGHT") != "RIGHT":
        raise invalid("PullRequestReviewComment", "invalid", field="side")
    made = pull.comment_on_line(
        g.hub.caller().login, fields["commit_id"], fields["path"], line, fields["body"]
    )
    return review_payloads.comment(made), 201


@repo_route(routes, "GET", "/pulls/comments")
def list_repo_comments(repo):
    return api.comment_page(repo.review_comments, review_payloads.comment)


@repo_route(routes, "GET", "/pulls/comments/<int:comment_id>")
def get_comment(repo, comment_id):
    return review_payloads.comment(api.find_review_comment(repo, comment_id))


@repo_route(routes, "POST", "/pulls/<int:number>/comments/<int:comment_id>/replies")
def reply(repo, number, comment_id):
    parent = api.found(each for each in api.find_pull(repo, number).review_comments if each.id == comment_id)
    if parent.in_reply_to:  # replies to replies are not supported
        raise invalid("PullRequestReviewComment", "invalid", field="in_reply_to")
    return review_payloads.comment(parent.reply(g.hub.caller().login, api.body("body")["body"])), 201


@repo_route(routes, "POST", "/pulls/<int:number>/requested_reviewers")
def request_reviewers(repo, number):
    pull, actor = api.find_pull(repo, number), api.require_writer(repo)
    logins = api.body().get("reviewers", [])
    if not isinstance(logins, list) or not all(isinstance(login, str) for login in logins):
        raise invalid("PullRequest", "invalid", field="reviewers")
    pull.request_reviewers(actor, logins)
    return listed_pull(pull), 201
