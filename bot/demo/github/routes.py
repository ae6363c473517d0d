"""The REST requests of the demo's conversation, and git's smart HTTP protocol. `g.hub` is the stand-in."""

import functools
import gzip
from collections.abc import Callable
from typing import Any

from flask import Blueprint, Response, abort, g, request

from gitbeat.bot.demo.github.state import Account, Json, Repo
from gitbeat.bot.demo.github.storage import run_git

View = Callable[..., Any]

FETCH, PUSH = "git-upload-pack", "git-receive-pack"
FLUSH = b"0000"

rest = Blueprint("rest", __name__)
graphql = Blueprint("viewer", __name__)
git = Blueprint("git", __name__)


def repo_route(routes: Blueprint, method: str, path: str) -> Callable[[View], View]:
    """Serve a path under /repos/OWNER/NAME. The view takes the repository first and runs under the lock."""

    def register(view: View) -> View:
        @functools.wraps(view)
        def serve(owner: str, name: str, **arguments: object) -> Any:
            with g.hub.lock:
                return view(g.hub.admit(owner, name, path), **arguments)

        routes.add_url_rule(f"/repos/<owner>/<name>{path}", f"{method} {path}", serve, methods=[method])
        return view

    return register


def token() -> str:
    return request.headers.get("Authorization", "").partition(" ")[2]


@repo_route(rest, "GET", "")
def get_repo(repo: Repo) -> Json:
    return repo.payload()


@repo_route(rest, "GET", "/collaborators/<login>/permission")
def get_permission(repo: Repo, login: str) -> Json:
    return {"permission": repo.roles.get(login, "read")}


@repo_route(rest, "GET", "/issues/<int:number>")
def get_issue(repo: Repo, number: int) -> Json:
    return repo.issue(number).payload()


@repo_route(rest, "GET", "/issues/<int:number>/comments")
def list_comments(repo: Repo, number: int) -> list[Json]:
    return [comment.payload() for comment in repo.issue(number).comments]


@repo_route(rest, "POST", "/issues/<int:number>/comments")
def create_comment(repo: Repo, number: int) -> tuple[Json, int]:
    return repo.issue(number).comment(g.hub.caller().login, _field("body")).payload(), 201


@repo_route(rest, "PATCH", "/issues/comments/<int:comment_id>")
def edit_comment(repo: Repo, comment_id: int) -> Json:
    comment = repo.comment(comment_id)
    comment.edit(_field("body"), g.hub.caller().login)
    return comment.payload()


@repo_route(rest, "GET", "/pulls")
def list_pulls(repo: Repo) -> list[Json]:
    return [pull.pull_payload() for pull in repo.pulls]


@repo_route(rest, "POST", "/pulls")
def create_pull(repo: Repo) -> tuple[Json, int]:
    pull = repo.open_pull(g.hub.caller().login, *map(_field, ("title", "body", "head", "base")))
    return pull.pull_payload(), 201


@repo_route(rest, "POST", "/issues/comments/<int:comment_id>/reactions")
@repo_route(rest, "POST", "/pulls/<int:number>/requested_reviewers")
def acknowledge(repo: Repo, **_: object) -> tuple[Json, int]:
    """The demo draws neither, so it keeps neither."""
    return {}, 201


@repo_route(rest, "GET", "/actions/runs")
@repo_route(rest, "GET", "/commits/<path:ref>/check-runs")
def list_no_ci(repo: Repo, **_: object) -> Json:
    """The demo's repository has no CI."""
    return {"total_count": 0, "workflow_runs": [], "check_runs": []}


@repo_route(rest, "GET", "/statuses/<path:ref>")
def list_no_statuses(repo: Repo, ref: str) -> list[Json]:
    return []


@graphql.post("/api/graphql")
def viewer() -> Json:
    account = g.hub.caller()
    if "viewer" not in _field("query"):
        return {"errors": [{"type": "NOT_FOUND", "message": "The demo's GitHub keeps no history of edits."}]}
    return {"data": {"viewer": {"login": account.login, "databaseId": account.id}}}


def _field(name: str) -> Any:
    return request.get_json(force=True).get(name)


@git.get("/<owner>/<name>/info/refs")
def advertise(owner: str, name: str) -> Response:
    service = request.args.get("service")
    if service not in (FETCH, PUSH):
        return plain(403, "The dumb protocol is not supported.")
    repo, _ = admit_git(owner, name, service)
    heading = packet(f"# service={service}\n".encode()) + FLUSH
    refs = run_service(repo, service, "--advertise-refs")
    return Response(heading + refs, content_type=f"application/x-{service}-advertisement")


@git.post(f"/<owner>/<name>/<any('{FETCH}', '{PUSH}'):service>")
def exchange(owner: str, name: str, service: str) -> Response:
    repo, _ = admit_git(owner, name, service)
    return Response(run_service(repo, service), content_type=f"application/x-{service}-result")


def git_token() -> str:
    return (request.authorization.get("password") if request.authorization else None) or ""


def admit_git(owner: str, name: str, service: str) -> tuple[Repo, Account | None]:
    """Anyone may fetch, but not with a wrong token."""
    account = g.hub.accounts.holder(git_token())
    if not account and (request.authorization or service == PUSH):
        challenge = plain(401, "Invalid username or token.")
        challenge.headers["WWW-Authenticate"] = 'Basic realm="GitHub"'
        abort(challenge)
    return g.hub.repo(owner, name.removesuffix(".git")), account


def git_body() -> bytes:
    data = request.get_data()
    return gzip.decompress(data) if request.content_encoding == "gzip" else data


def run_service(repo: Repo, service: str, *options: str, **env: str) -> bytes:
    env["GIT_PROTOCOL"] = request.headers.get("Git-Protocol", "")
    command = (service.removeprefix("git-"), "--stateless-rpc", *options, ".")
    # It fails when asked for an object that is missing, and its output tells the client why.
    return run_git(repo.path, *command, stdin=git_body(), env=env, check=False)


def plain(status: int, message: str) -> Response:
    """Git shows a person the body of an error only if it is plain text."""
    return Response(f"{message}\n", status, mimetype="text/plain")


def packet(data: bytes) -> bytes:
    return b"%04x%s" % (len(data) + 4, data)
