"""Comments on issues and on a pull request's conversation."""

from flask import Blueprint

from gitbeat.bot.demo.github import routes as demo
from gitbeat.bot.demo.github.routes import repo_route
from tests.standins.github.issues import Comment
from tests.standins.github.routes import api

routes = Blueprint("comments", __name__)


@repo_route(routes, "GET", "/issues/comments")
def list_repo_comments(repo):
    return api.comment_page(repo.comments, Comment.payload)


@repo_route(routes, "GET", "/issues/<int:number>/comments")
def list_comments(repo, number):
    return api.page(api.since(repo.issue(number).comments), Comment.payload)


@repo_route(routes, "POST", "/issues/<int:number>/comments")
def create_comment(repo, number):
    repo.issue(number)
    api.body("body")
    return demo.create_comment(repo, number)


@repo_route(routes, "GET", "/issues/comments/<int:comment_id>")
def get_comment(repo, comment_id):
    return repo.comment(comment_id).payload()


@repo_route(routes, "PATCH", "/issues/comments/<int:comment_id>")
def edit_comment(repo, comment_id):
    api.require_writer(repo, unless_author_of=repo.comment(comment_id))
    api.body("body")
    return demo.edit_comment(repo, comment_id)
