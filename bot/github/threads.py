"""GitHub's issues, comments and reviews as the heartbeat's remarks."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from github.GithubObject import CompletableGithubObject, GithubObject
from github.Issue import Issue
from github.IssueComment import IssueComment
from github.NamedUser import NamedUser
from github.Organization import Organization
from github.PullRequest import PullRequest
from github.PullRequestComment import PullRequestComment

from gitbeat.core.heartbeat.forge import InlinePosition, Pull, Remark, RemarkKind, Thread

LABEL = "gitbeat"
GHOST = "ghost"  # GitHub's own name for a deleted account
PUBLISHING = timedelta(seconds=1)  # A review and its comments are not stamped in the very same second.
# Only GraphQL keeps an issue's earlier text.
HISTORY_QUERY = Path(__file__).with_name("history.graphql").read_text()
# Nor does REST say which review threads are resolved.
RESOLVED_QUERY = Path(__file__).with_name("resolved.graphql").read_text()


def listed(post: GithubObject) -> dict[str, Any]:
    """Return what a list said of it. The subclass's own `raw_data` would cost a request for the rest."""
    return (
        super(CompletableGithubObject, post).raw_data
        if isinstance(post, CompletableGithubObject)
        else post.raw_data
    )


def remark(kind: RemarkKind, number: int, post: Issue | IssueComment | PullRequestComment) -> Remark:
    data = listed(post)
    # A comment on a whole file has no line, and is never outdated.
    line = data.get("line") or (0 if data.get("subject_type") == "file" else None)
    place = (
        InlinePosition(
            data.get("pull_request_review_id"),
            data["path"],
            line,
            data.get("in_reply_to_id"),
            data.get("start_line"),
            data.get("diff_hunk") or "",
        )
        if kind == "inline"
        else None
    )
    return Remark(
        kind,
        post.id,
        number,
        _login(post.user),
        post.body or "",
        post.created_at,
        post.updated_at,
        _is_app(post.user),
        position=place,
    )


def as_thread(
    number: int, issue: Issue, later: list[Remark], pull: PullRequest | None = None, unread: int = 0
) -> Thread:
    data = listed(issue)
    return Thread(
        number,
        issue.title,
        issue.state == "open",
        [remark("issue", number, issue), *sorted(later, key=lambda each: each.at)],
        bool(data.get("pull_request")),
        as_pull(pull) if pull else None,
        url=data.get("html_url") or "",
        watched=bool((data.get("reactions") or {}).get("eyes")),
        unread=unread,
    )


def is_labelled(issue: Issue) -> bool:
    return any(label.name.lower() == LABEL for label in issue.labels)


def labellings(issue: Issue) -> list[Remark]:
    return [
        Remark(
            "label",
            event.id,
            issue.number,
            _login(event.actor),
            "/beat run",
            event.created_at,
            event.created_at,
        )
        for event in (issue.get_events() if is_labelled(issue) else ())
        if event.event == "labeled" and event.label and event.label.name.lower() == LABEL
    ]


def reviews(pull: PullRequest) -> list[Remark]:
    submitted = [
        Remark(
            "review",
            each.id,
            pull.number,
            _login(each.user),
            each.body or "",
            each.submitted_at,
            each.submitted_at,
            _is_app(each.user),
            asks_for_changes=each.state == "CHANGES_REQUESTED",
            approves=each.state == "APPROVED",
        )
        for each in pull.get_reviews()
        if each.state not in ("PENDING", "DISMISSED")
    ]
    times = {each.id: each.at for each in submitted}
    inline = (remark("inline", pull.number, comment) for comment in pull.get_review_comments())
    return [*(_as_published(each, times) for each in inline), *submitted]


def _as_published(inline: Remark, reviews: Mapping[int, datetime]) -> Remark:
    """GitHub dates a comment from its draft, and counts the submitting of its review as an update."""
    assert inline.position
    published = max(inline.at, reviews.get(inline.position.review or 0, inline.at))
    is_edited = inline.updated > published + PUBLISHING
    return replace(inline, at=published, updated=inline.updated if is_edited else published)


def as_pull(pull: PullRequest) -> Pull:
    data = listed(pull)
    head, base = data["head"], data["base"]
    # A fork that was deleted leaves no repository.
    from_fork = (head["repo"] or {}).get("id") != base["repo"]["id"]
    merged, conflicts = bool(data.get("merged_at")), data.get("mergeable") is False
    return Pull(
        pull.number,
        pull.html_url,
        head["ref"],
        base["ref"],
        merged,
        from_fork,
        conflicts,
        draft=bool(data.get("draft")),
        merge_commit=data.get("merge_commit_sha") if merged else None,
        commits=data.get("commits") or 0,
    )


def _login(user: NamedUser | Organization | None) -> str:
    return user.login if user else GHOST


def _is_app(user: NamedUser | Organization | None) -> bool:
    return user is not None and user.type == "Bot"


def as_of(issue: dict[str, Any], moment: datetime) -> tuple[str, str]:
    """Return an issue's title and body at that moment. A change in the same whole second counts as later."""
    renames = [
        node
        for node in issue["timelineItems"]["nodes"]
        if datetime.fromisoformat(node["createdAt"]) >= moment
    ]
    title = renames[0]["previousTitle"] if renames else issue["title"]
    # Newest first. Each `diff` is a whole body, and the oldest is the body that the issue was opened with.
    edits = issue["userContentEdits"]["nodes"]
    earlier = [edit for edit in edits if datetime.fromisoformat(edit["editedAt"]) < moment] or edits[-1:]
    return title, (earlier[0]["diff"] if earlier else issue["body"]) or ""
