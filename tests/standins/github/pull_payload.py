"""A pull request's JSON. Lists leave out what is costly to compute, here as on GitHub."""

from gitbeat.bot.demo.github.storage import GitFailed
from tests.standins.github import payloads


def listed_pull(pull):
    repo = pull.repo
    base, head = pull.tips()
    fields = pull.pull_payload()
    related = {
        "issue": pull.url,
        "comments": f"{pull.url}/comments",
        "commits": f"{pull.pull_url}/commits",
        "review_comments": f"{pull.pull_url}/comments",
        "review_comment": f"{repo.url}/pulls/comments{{/number}}",
        "statuses": f"{repo.url}/statuses/{head}",
    }
    hrefs = related | {"self": pull.pull_url, "html": pull.html_url}
    return {
        **fields,
        **payloads.ids("PR", pull.id),
        **pull.links(),
        **{f"{name}_url": url for name, url in related.items()},
        "_links": {name: {"href": url} for name, url in hrefs.items()},
        "head": fields["head"] | _side(pull.head_repo, pull.head, head),
        "base": fields["base"] | _side(repo, pull.base, base),
        "draft": pull.draft,
        "merge_commit_sha": pull.merge_commit,
        "auto_merge": None,
        "requested_reviewers": [repo.hub.user(login) for login in pull.requested_reviewers],
        "requested_teams": [],
    }


def _side(repo, branch, sha):
    return {"label": f"{repo.owner}:{branch}", "sha": sha, "user": repo.hub.user(repo.owner)}


def full_pull(pull):
    repo = pull.repo
    listed = listed_pull(pull)
    base, head = listed["base"]["sha"], listed["head"]["sha"]
    try:
        numstat = repo.git("diff", "--numstat", f"{base}...{head}")
    except GitFailed:
        # A force push can leave the two with no history in common.
        numstat = ""
    files = [row.split("\t") for row in numstat.splitlines()]
    return {
        **listed,
        "merged": pull.merged,
        "merged_by": repo.hub.user(pull.merged_by) if pull.merged_by else None,
        # GitHub works this out in the background, so a client can never count on more.
        "mergeable": False if pull.conflict_found_at == head else None,
        "mergeable_state": "dirty" if pull.conflict_found_at == head else "unknown",
        "maintainer_can_modify": False,
        "comments": len(pull.comments),
        "review_comments": len(pull.review_comments),
        "commits": repo.count(base, head),
        "changed_files": len(files),
        "additions": sum(int(row[0]) for row in files if row[0] != "-"),
        "deletions": sum(int(row[1]) for row in files if row[1] != "-"),
    }
