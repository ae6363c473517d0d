"""gitbeat's GraphQL requests: whose the token is, the review threads, an issue's earlier texts, and drafts."""

from itertools import pairwise

from flask import Blueprint, g, request

from gitbeat.bot.demo.github.routes import token, viewer
from tests.standins.github.refusal import Refusal

routes = Blueprint("graphql", __name__)

DRAFT_AFTER = {"convertPullRequestToDraft": True, "markPullRequestReadyForReview": False}


@routes.post("/api/graphql")
def graphql():
    g.hub.caller()
    asked = request.get_json(force=True)
    if "viewer" in asked["query"]:
        return viewer()
    variables = asked["variables"]
    for mutation in DRAFT_AFTER:
        if f"{mutation}(input:" in asked["query"]:
            return _set_draft(mutation, variables["input"]["pullRequestId"])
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


def _set_draft(mutation, node):
    def failure(kind, message):
        return {"data": {mutation: None}, "errors": [{"type": kind, "path": [mutation], "message": message}]}

    account, accounts = g.hub.caller(), g.hub.accounts
    pulls = (pull for repo in list(g.hub.repos.values()) for pull in repo.pulls)
    pull = next((each for each in pulls if f"PR_{each.id}" == node), None)
    if not pull:
        return failure("NOT_FOUND", f"Could not resolve to a node with the global id of '{node}'")
    if (
        not (pull.repo.can_write(account) or account.login == pull.author)
        or not accounts.may_change(token(), pull.repo.full_name)
        # GitHub asks for Contents: write as well, though no file changes.
        or any(accounts.lacks(token(), each) for each in ("pull_requests", "contents"))
    ):
        return failure("FORBIDDEN", "Resource not accessible by integration")
    try:
        pull.set_draft(account.login, DRAFT_AFTER[mutation])
    except Refusal as refusal:
        return failure("UNPROCESSABLE", refusal.body["message"])
    return {"data": {mutation: {"clientMutationId": None, "pullRequest": {"isDraft": pull.draft}}}}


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
