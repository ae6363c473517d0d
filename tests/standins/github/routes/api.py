"""What every REST route needs: who may write, the body and paging."""

from datetime import UTC, datetime
from urllib.parse import urlencode

from flask import g, jsonify, request

from tests.standins.github.refusal import Refusal, invalid, not_found


def require_writer(repo, unless_author_of=None):
    account = g.hub.caller()
    if repo.can_write(account) or (unless_author_of and unless_author_of.author == account.login):
        return account.login
    raise Refusal(403, "Resource not accessible by integration" if account.bot else "Must have push access")


def found(candidates):
    for candidate in candidates:
        if candidate is not None:
            return candidate
    raise not_found()


def find_pull(repo, number):
    return found(pull for pull in repo.pulls if pull.number == number)


def find_review_comment(repo, comment_id):
    return found(comment for comment in repo.review_comments if comment.id == comment_id)


def body(*required, optional=()):
    """The request's JSON, in which the named fields are text."""
    fields = request.get_json(force=True, silent=True)
    if not isinstance(fields, dict):
        raise Refusal(400, "Problems parsing JSON")
    for name in (*required, *(name for name in optional if fields.get(name) is not None)):
        if name not in fields:
            raise Refusal(422, f'Invalid request.\n\n"{name}" wasn\'t supplied.')
        if not isinstance(fields[name], str):
            raise Refusal(
                422, f"Invalid request.\n\nFor 'properties/{name}', {fields[name]!r} is not a string."
            )
    return fields


def in_state(issues):
    state = request.args.get("state", "open")
    if state not in ("open", "closed", "all"):
        raise invalid("Issue", "invalid", field="state")
    return [issue for issue in issues if state in ("all", issue.state)]


def since(posts):
    """`since` is inclusive, and goes by the last update, not by creation."""
    if "since" not in request.args:
        return list(posts)
    try:
        moment = datetime.fromisoformat(request.args["since"])
    except ValueError:
        raise Refusal(
            422, "The since parameter needs to be in ISO 8601 format: YYYY-MM-DDTHH:MM:SSZ"
        ) from None
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return [post for post in posts if post.updated_at.astimezone(UTC) >= moment]


def ordered(posts, direction):
    column = "updated_at" if request.args.get("sort") == "updated" else "created_at"
    descending = request.args.get("direction", direction) == "desc"
    return sorted(posts, key=lambda post: (getattr(post, column).timestamp(), post.id), reverse=descending)


def comment_page(comments, render):
    # GitHub ignores `direction` unless `sort` is given.
    recent = since(comments)
    return page(ordered(recent, "asc") if "sort" in request.args else recent, render)


def page(items, render, under=""):
    """A bare list, or with `under` an object that holds the list and its `total_count`."""
    size = min(max(request.args.get("per_page", 30, type=int), 1), 100)
    number = max(request.args.get("page", 1, type=int), 1)
    last = -(-len(items) // size)
    shown = [render(item) for item in items[(number - 1) * size : number * size]]
    response = jsonify({under: shown, "total_count": len(items)} if under else shown)
    pages = {"next": number + 1, "last": last} if number < last else {}
    if number > 1:
        pages |= {"prev": number - 1, "first": 1}
    if pages:
        url, query = g.hub.url + request.path, request.args.to_dict()
        response.headers["Link"] = ", ".join(
            f'<{url}?{urlencode({**query, "page": target})}>; rel="{rel}"' for rel, target in pages.items()
        )
    return response
