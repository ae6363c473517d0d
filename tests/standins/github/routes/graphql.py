"""The GraphQL queries that gitbeat makes: whose the token is, and an issue's earlier titles and bodies."""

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
