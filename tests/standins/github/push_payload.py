"""The `push` event's fields, read from git."""

from gitbeat.bot.demo.github.storage import ZERO, email_of

MAX_COMMITS = 2048
CHANGES = {"added": "A", "removed": "D", "modified": "MT"}


def push_payload(repo, pusher, branch, before, new):
    """`before` holds every branch as it was, because a new branch lists only commits that none had."""
    old = before.get(branch)
    commits, head_commit = [], None
    if new:
        distinct = repo.git("rev-list", "--reverse", new, "--not", *before.values()).split()
        pushed = repo.git("rev-list", "--reverse", f"{old}..{new}").split() if old else distinct
        commits = [_commit(repo, sha, sha in distinct) for sha in pushed[-MAX_COMMITS:]]
        head_commit = commits[-1] if commits else _commit(repo, new, distinct=False)
    # Only this event gives these two as epoch seconds.
    times = {"created_at": int(repo.created_at.timestamp()), "pushed_at": int(repo.pushed_at.timestamp())}
    return {
        "ref": f"refs/heads/{branch}",
        "before": old or ZERO,
        "after": new or ZERO,
        "created": not old,
        "deleted": not new,
        "forced": bool(old and new and repo.count(new, old)),
        "base_ref": None,
        "compare": f"{repo.html_url}/compare/{(old or ZERO)[:12]}...{(new or ZERO)[:12]}",
        "commits": commits,
        "head_commit": head_commit,
        "pusher": {"name": pusher, "email": email_of(pusher)},
        "repository": repo.payload() | times,
    }


def _commit(repo, sha, distinct):
    fields = "--format=%T%x00%cI%x00%an%x00%ae%x00%cn%x00%ce%x00%B"
    shown = repo.git("show", "-z", "-m", "--first-parent", "--no-renames", "--name-status", fields, sha)
    tree, timestamp, author, author_email, committer, committer_email, message, *rest = shown.split("\0")
    changes = [(status.strip(), path) for status, path in zip(rest[::2], rest[1::2], strict=False)]
    return {
        "id": sha,
        "tree_id": tree,
        "distinct": distinct,
        "message": message.rstrip("\n"),
        "timestamp": timestamp,
        "url": f"{repo.html_url}/commit/{sha}",
        "author": {"name": author, "email": author_email},
        "committer": {"name": committer, "email": committer_email},
        **{key: [path for status, path in changes if status in letters] for key, letters in CHANGES.items()},
    }
