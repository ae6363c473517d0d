"""Which of a token's permissions a REST request needs."""

TO_WRITE = {"pulls": "pull_requests", "statuses": "statuses", "actions": "actions", "issues": "issues"}


def needed(repo, method, path, arguments):
    """`path` is the route's pattern below the repository, and `arguments` what filled it in."""
    if "/check-runs" in path:
        return "checks"
    if method == "GET":
        return None
    permission = TO_WRITE[path.split("/")[1]]
    # A pull request's conversation is served under /issues, but goes by the pull request's permission.
    if permission == "issues" and any(_is_about(pull, arguments) for pull in repo.pulls):
        return "pull_requests"
    return permission


def _is_about(pull, arguments):
    comment_ids = [comment.id for comment in pull.comments]
    return arguments.get("number") == pull.number or arguments.get("comment_id") in comment_ids
