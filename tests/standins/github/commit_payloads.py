"""A commit's JSON, in the two shapes that statuses and checks use."""

from datetime import datetime

from gitbeat.bot.demo.github.state import stamp


def simple_commit(repo, sha):
    shown = repo.git("show", "--no-patch", "--format=%T%x00%cI%x00%an%x00%ae%x00%cn%x00%ce%x00%B", sha)
    tree, timestamp, author, author_email, committer, committer_email, message = shown.split("\0")
    return {
        "id": sha,
        "tree_id": tree,
        "message": message,
        "timestamp": stamp(datetime.fromisoformat(timestamp)),
        "author": {"name": author, "email": author_email},
        "committer": {"name": committer, "email": committer_email},
    }


def commit(repo, sha):
    simple = simple_commit(repo, sha)
    people = {role: simple[role] for role in ("author", "committer")}
    unsigned = dict.fromkeys(("signature", "payload", "verified_at"))
    return {
        **_pointer(repo, sha),
        **{
            role: repo.hub.user(person["name"]) if person["name"] in repo.hub.accounts else None
            for role, person in people.items()
        },
        "node_id": f"C_{sha}",
        "comments_url": f"{repo.url}/commits/{sha}/comments",
        "parents": [_pointer(repo, parent) for parent in repo.git("rev-parse", f"{sha}^@").split()],
        "commit": {
            **{role: person | {"date": simple["timestamp"]} for role, person in people.items()},
            "url": f"{repo.url}/git/commits/{sha}",
            "message": simple["message"],
            "tree": {"sha": simple["tree_id"], "url": f"{repo.url}/git/trees/{simple['tree_id']}"},
            "comment_count": 0,
            "verification": {"verified": False, "reason": "unsigned", **unsigned},
        },
    }


def _pointer(repo, sha):
    return {"sha": sha, "url": f"{repo.url}/commits/{sha}", "html_url": f"{repo.html_url}/commit/{sha}"}
