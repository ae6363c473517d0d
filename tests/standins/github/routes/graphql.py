"""gitbeat's GraphQL queries: whose the token is, the review threads, and an issue's earlier texts."""

from itertools import pairwise

from flask import Blueprint, g, request

from gitbeat.bot.demo.github.routes import viewer

routes = Blueprint("graphql", __name__)


@routes.post("/api/graphql")
def graphql():
    g.hub.caller()
    asked = request.get_json(force=True)
    if "viewer" in asked["query"]:
        return viewer()
    variables = asked["variables"]
    repo = g.hub.repos.get(f"{variables['owner']}/{variables['name']}".lower())
    issue = repo.issues.get(variables["number"]) if repo else None
    if issue and issue.pull_fields() and "reviewThreads(first: 100" in asked["query"]:
        return {
            "data": {"repository": {"pullRequest": {"reviewThreads": _threads(issue, variables["after"])}}}
        }
    if not issue or issue.pull_fields() or "userContentEdits" not in asked["query"]:
        return {"data": None, "errors": [{"type": "NOT_FOUND", "message": "Could not resolve to an Issue."}]}
    steps = list(pairwise(issue.versions))
    bodies = [new for old, new in steps if old[2] != new[2]]
    edits = (
        [{"editedAt": at.isoformat(), "diff": body} for at, _, body in [issue.versions[0], *bodies]]
        if bodies
        else []
    )
    renames = [
        {"createdAt": new[0].isoformat(), "previousTitle": old[1]} for old, new in steps if old[1] != new[1]
    ]
    found = {
        "title": issue.title,
        "body": issue.body or "",
        "userContentEdits": {"nodes": edits[::-1]},
        "timelineItems": {"nodes": renames},
    }
    return {"data": {"repository": {"issue": found}}}


def _threads(pull, after):
    firsts, start = [each for each in pull.review_comments if not each.in_reply_to], int(after or 0)
    nodes = [
        {"isResolved": each.resolved, "comments": {"nodes": [{"fullDatabaseId": str(each.id)}]}}
        for each in firsts[start : start + 100]
    ]
    return {
        "pageInfo": {"hasNextPage": start + 100 < len(firsts), "endCursor": str(start + 100)},
        "nodes": nodes,
    }
