"""What the App asks for, and no more."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Permission:
    label: str  # as GitHub's pages name it
    level: str
    without: str | None = None  # what is lost, where the bot can work without it

    def __str__(self) -> str:
        return f"{self.label}: {self.level}"


PERMISSIONS = {
    "metadata": Permission("Metadata", "read"),
    "contents": Permission("Contents", "write"),
    "issues": Permission("Issues", "write"),
    "pull_requests": Permission("Pull requests", "write"),
    "statuses": Permission("Commit statuses", "write"),
    "checks": Permission("Checks", "read", "the bot sees Actions' jobs but no other App's checks"),
    "actions": Permission(
        "Actions", "write", "the bot cannot rerun a flaky job, and needs read to tell that CI passed"
    ),
}
# Those that router.py makes a wake of.
EVENTS = (
    *("issues", "issue_comment", "pull_request", "pull_request_review", "pull_request_review_comment"),
    *("push", "delete", "status", "check_suite", "workflow_run"),
)


def manifest(homepage: str, redirect: str, webhook: str | None) -> dict[str, object]:
    """Return the App's manifest. It has no name, since names are unique on a GitHub and its form asks for one."""
    deliveries = {"hook_attributes": {"url": webhook, "active": True}, "default_events": list(EVENTS)}
    return {
        "description": "Turns an issue into a gated pull request.",
        "url": homepage,
        "redirect_url": redirect,
        "public": False,
        "default_permissions": {name: permission.level for name, permission in PERMISSIONS.items()},
        **(deliveries if webhook else {}),
    }
