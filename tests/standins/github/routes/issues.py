"""Issues, which include pull requests, and their events."""

from flask import Blueprint, g, request

from gitbeat.bot.demo.github.routes import repo_route
from tests.standins.github import payloads
from tests.standins.github.issues import Issue
from tests.standins.github.routes import api

routes = Blueprint("issues", __name__)


@repo_route(routes, "GET", "/issues")
def list_issues(repo):
    labels = set(request.args.get("labels", "").lower().split(",")) - {""}
    creator = request.args.get("creator", "").lower()
    issues = [
        issue
        for issue in api.since(api.in_state(repo.issues.values()))
        if labels <= set(map(str.lower, issue.labels)) and creator in ("", (issue.author or "").lower())
    ]
    issues = api.ordered(issues, "desc")
    if request.args.get("sort") == "comments":
        issues.sort(key=lambda issue: len(issue.comments), reverse=request.args.get("direction") != "asc")
    return api.page(issues, Issue.payload)


@repo_route(routes, "POST", "/issues")
def create_issue(repo):
    account, fields = g.hub.caller(), api.body("title", optional=["body"])
    issue = repo.open_issue(account.login, fields["title"], fields.get("body"))
    # GitHub drops an outsider's labels without saying so.
    if repo.can_write(account):
        for label in fields.get("labels", []):
            issue.label(account.login, label if isinstance(label, str) else label["name"])
    return issue.payload(), 201


@repo_route(routes, "GET", "/issues/<int:number>/events")
def list_events(repo, number):
    return api.page(repo.issue(number).events, lambda event: payloads.event(repo, event))
