"""What a delivery says to look at. That is all that it says: the wake reads the facts from GitHub itself."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from gitbeat.bot.github.credential import REPO_NAME
from gitbeat.bot.github.threads import LABEL
from gitbeat.core.heartbeat.report.markers import is_marked
from gitbeat.core.heartbeat.report.tell import GATE_STATUS
from gitbeat.core.heartbeat.wakes.pushes import STATUS


@dataclass(frozen=True)
class Wake:
    """Of a thread, of a branch that was pushed to, of a commit whose CI has changed, or else a sweep."""

    repo: str
    number: int | None = None
    branch: str | None = None
    before: str | None = None
    commit: str | None = None

    @classmethod
    def stored(cls, values: Mapping[str, Any]) -> Self:
        """Read a wake from the queue. A newer server may have stored more fields."""
        return cls(**{field.name: values[field.name] for field in fields(cls) if field.name in values})

    @property
    def key(self) -> str:
        return f"{self.repo.lower()}#{self.number or self.branch or self.commit or ''}"


def route(event: str, payload: object) -> Wake | None:
    repo = text_at(payload, "repository.full_name")
    if not REPO_NAME.fullmatch(repo):
        return None
    if event == "push" and (ref := text_at(payload, "ref")).startswith("refs/heads/"):
        return Wake(repo, branch=ref.removeprefix("refs/heads/"), before=_commit(payload, "before"))
    if event == "merge_group" and text_at(payload, "action") == "checks_requested":
        return Wake(repo, branch=text_at(payload, "merge_group.head_ref").removeprefix("refs/heads/"))
    if event == "delete" and text_at(payload, "ref_type") == "branch":
        return Wake(repo, branch=text_at(payload, "ref"))
    if commit := _changed_ci(event, payload):
        return Wake(repo, commit=commit)
    number = _at(payload, "issue.number") or _at(payload, "pull_request.number")
    if isinstance(number, int) and _concerns_thread(event, payload):
        return Wake(repo, number)
    # As a push to its branch, which wakes the pull request only where `gate_pulls` is set.
    has_new_head = event == "pull_request" and text_at(payload, "action") in ("opened", "synchronize")
    if has_new_head and text_at(payload, "pull_request.head.repo.full_name") == repo:
        return Wake(repo, branch=text_at(payload, "pull_request.head.ref"))
    return None


def _changed_ci(event: str, payload: object) -> str | None:
    if (
        event == "status"
        and text_at(payload, "state") != "pending"
        and text_at(payload, "context") not in (STATUS, GATE_STATUS)
    ):
        return _commit(payload, "sha")
    # A run that starts may have waited for approval until now.
    changed = event == "workflow_run" or (
        event == "check_suite" and text_at(payload, "action") == "completed"
    )
    return _commit(payload, f"{event}.head_sha") if changed else None


def _concerns_thread(event: str, payload: object) -> bool:
    action = text_at(payload, "action")
    if event in ("issue_comment", "pull_request_review_comment"):
        # Any comment may answer a question, so all but the bot's own wake the thread.
        return action == "created" and not is_marked(text_at(payload, "comment.body"))
    if event == "pull_request_review":
        return action == "submitted"
    if event not in ("issues", "pull_request"):
        return False
    if action == "opened":
        body = text_at(payload, "issue.body") or text_at(payload, "pull_request.body")
        return bool(re.search(r"(?i)/beat|(?<!\w)@\w", body)) and not is_marked(body)
    if action == "edited":
        return _at(payload, "changes.title") is not None
    if action == "labeled":
        return text_at(payload, "label.name").lower() == LABEL
    return action in ("closed", "reopened", "deleted", "transferred")


def _at(data: Any, path: str) -> object:
    for key in path.split("."):
        data = data.get(key) if isinstance(data, dict) else None
    return data


def text_at(data: object, path: str) -> str:
    return value if isinstance(value := _at(data, path), str) else ""


def _commit(data: object, path: str) -> str | None:
    return (
        value if re.fullmatch("[0-9a-f]{40,64}", value := text_at(data, path)) and value.strip("0") else None
    )
