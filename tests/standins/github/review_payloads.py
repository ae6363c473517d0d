"""The JSON of reviews and their comments."""

from gitbeat.bot.demo.github.state import stamp
from tests.standins.github import payloads


def review(subject):
    html_url = f"{subject.pull.html_url}#pullrequestreview-{subject.id}"
    return {
        **payloads.ids("PRR", subject.id),
        "user": subject.repo.hub.user(subject.author),
        "author_association": subject.association,
        "body": subject.body or "",
        "state": subject.state.upper(),
        "commit_id": subject.commit,
        "submitted_at": stamp(subject.created_at),
        "html_url": html_url,
        "pull_request_url": subject.pull.pull_url,
        "_links": {"html": {"href": html_url}, "pull_request": {"href": subject.pull.pull_url}},
    }


def delivered_review(subject):
    """Unlike REST, a delivery has the state in lower case and null for no body."""
    return review(subject) | {"state": subject.state, "body": subject.body}


def comment(subject):
    url = f"{subject.repo.url}/pulls/comments/{subject.id}"
    html_url = f"{subject.pull.html_url}#discussion_r{subject.id}"
    hrefs = {"self": url, "html": html_url, "pull_request": subject.pull.pull_url}
    return {
        **payloads.ids("PRRC", subject.id),
        **subject.post_fields(),
        **({"in_reply_to_id": subject.in_reply_to} if subject.in_reply_to else {}),
        **dict.fromkeys(("start_line", "original_start_line"), subject.first_line),
        "start_side": subject.first_line and "RIGHT",
        **dict.fromkeys(("commit_id", "original_commit_id"), subject.commit),
        **dict.fromkeys(("line", "position"), subject.line),
        **dict.fromkeys(("original_line", "original_position"), subject.original_line),
        # GitHub's schemas want numbers here, even of a comment on a whole file.
        **(
            dict.fromkeys(("line", "position", "original_line", "original_position"), 1)
            if subject.on_file
            else {}
        ),
        "url": url,
        "html_url": html_url,
        "pull_request_url": subject.pull.pull_url,
        "_links": {name: {"href": href} for name, href in hrefs.items()},
        "pull_request_review_id": subject.review.id,
        "path": subject.path,
        "side": "RIGHT",
        "subject_type": "file" if subject.on_file else "line",
        "diff_hunk": subject.hunk,
        "reactions": payloads.tally(subject, url),
    }
