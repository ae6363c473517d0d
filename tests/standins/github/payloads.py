"""The fields that GitHub shows for users, repositories, issues and comments, beyond those of the demo."""

from gitbeat.bot.demo.github.state import stamp

REACTIONS = ("+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes")

# Each word gives a field NAME_url. Its path is the name, unless `=PATH` follows.
USER_LINKS = "events followers following gists organizations=orgs received_events repos starred subscriptions"
ISSUE_LINKS = "comments events labels=labels{/name}"
REPO_LINKS = """
    archive={archive_format}{/ref} assignees blobs=git/blobs{/sha} branches collaborators comments commits
    compare contents contributors deployments downloads events forks git_commits=git/commits{/sha}
    git_refs=git/refs{/sha} git_tags=git/tags{/sha} hooks issue_comment=issues/comments{/number}
    issue_events=issues/events{/number} issues keys labels languages merges milestones notifications pulls
    releases stargazers statuses=statuses/{sha} subscribers subscription tags teams trees=git/trees{/sha}
"""
REPO_CONSTANTS = (
    (None, "description homepage language license mirror_url"),
    (True, "has_issues"),
    (False, "private archived disabled has_discussions has_downloads has_pages has_projects has_wiki"),
    (0, "forks forks_count network_count size stargazers_count subscribers_count watchers watchers_count"),
)


def ids(kind, number):
    return {"id": number, "node_id": f"{kind}_{number}"}


def links(url, table):
    words = (word.partition("=") for word in table.split())
    return {"url": url} | {f"{name}_url": f"{url}/{path or name}" for name, _, path in words}


def user(hub, login):
    account = hub.accounts.named(login)
    # A bot's brackets are not legal in a URL.
    slug = login.replace("[", "%5B").replace("]", "%5D")
    return {
        **ids("U", account.id),
        **links(f"{hub.api_url}/users/{slug}", USER_LINKS),
        "html_url": f"{hub.url}/{slug}",
        "avatar_url": f"{hub.url}/avatars/{account.id}",
        "gravatar_id": "",
        "site_admin": False,
    }


def repository(repo):
    still_open = sum(issue.state == "open" for issue in repo.issues.values())
    return {
        **ids("R", repo.id),
        **links(repo.url, REPO_LINKS),
        **{name: value for value, names in REPO_CONSTANTS for name in names.split()},
        **dict.fromkeys(("clone_url", "git_url", "ssh_url"), f"{repo.html_url}.git"),
        **dict.fromkeys(("html_url", "svn_url"), repo.html_url),
        **dict.fromkeys(("open_issues", "open_issues_count"), still_open),
        **dict.fromkeys(("created_at", "updated_at"), stamp(repo.created_at)),
        "pushed_at": stamp(repo.pushed_at),
        "fork": repo.parent is not None,
        "name": repo.name,
        "owner": repo.hub.user(repo.owner),
        "topics": [],
        "visibility": "public",
    }


def label(repo, name):
    return {
        **ids("LA", repo.label_ids[name]),
        **dict.fromkeys(("archived_at", "archived_by")),
        "description": "",
        "url": f"{repo.url}/labels/{name}",
        "name": name,
        "color": "ededed",
        "default": False,
    }


def thread(subject):
    """The fields that an issue and a pull request share."""
    return {
        **dict.fromkeys(("assignee", "milestone", "active_lock_reason")),
        "closed_at": stamp(subject.closed_at),
        "labels": [label(subject.repo, name) for name in subject.labels],
        "assignees": [],
        "locked": False,
    }


def issue(subject):
    return {
        **ids("I", subject.id),
        **links(subject.url, ISSUE_LINKS),
        **subject.pull_fields(),
        "repository_url": subject.repo.url,
        "reactions": tally(subject, subject.url),
    }


def comment(subject):
    return {
        **ids("IC", subject.id),
        "html_url": f"{subject.issue.html_url}#issuecomment-{subject.id}",
        "issue_url": subject.issue.url,
        "reactions": tally(subject, subject.url),
        "performed_via_github_app": None,
    }


def event(repo, subject):
    return {
        **ids("IE", subject.id),
        **dict.fromkeys(("commit_id", "commit_url", "performed_via_github_app")),
        **({"label": {"name": subject.label, "color": "ededed"}} if subject.label else {}),
        "url": f"{repo.url}/issues/events/{subject.id}",
        "event": subject.kind,
        "actor": repo.hub.user(subject.actor),
        "created_at": stamp(subject.created_at),
    }


def reaction(hub, subject):
    return {
        **ids("REA", subject.id),
        "user": hub.user(subject.login),
        "content": subject.content,
        "created_at": stamp(subject.created_at),
    }


def tally(post, url):
    counts = {content: post.reactions.count(content) for content in REACTIONS}
    return {"url": f"{url}/reactions", "total_count": len(post.reacted), **counts}
