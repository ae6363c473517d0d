"""`Plan-Base: <item> <sha>`: the commit that a plan was written against."""

import re

from gitbeat.core.plan.source import load_plan, plan_path
from gitbeat.core.problems import Invalid
from gitbeat.core.workspace.repository import Repository


def trailer(item: str, commit: str) -> str:
    return f"Plan-Base: {item} {commit}"


def bases_named(message: str, item: str) -> list[str]:
    """Return the commits that trailers name anywhere in the message, since a squash indents them."""
    return re.findall(rf"(?m)^[ \t*]*Plan-Base:[ \t]+{re.escape(item)}[ \t]+([0-9a-f]{{7,64}})\b", message)


def hash_at(repository: Repository, tree: str, item: str) -> str | None:
    """Return None where the plan is absent or invalid."""
    content = repository.read(tree, plan_path(item))
    try:
        return load_plan(content, plan_path(item)).plan.hash() if content else None
    except Invalid:
        return None


def plan_base_commit(repository: Repository, head: str, item: str, plan_hash: str) -> str:
    """Return the commit that the plan was written against. For one that `head` lacks, that is `head`."""
    if hash_at(repository, head, item) != plan_hash:
        return head
    for record in repository.git.records("log", "-z", "--format=%H %P%n%B", head, "--", plan_path(item)):
        commit, *parents = record.partition("\n")[0].split()
        if any(hash_at(repository, parent, item) == plan_hash for parent in parents):
            continue  # The plan was only retyped here.
        named = [repository.resolve(f"{sha}^{{commit}}") for sha in bases_named(record, item)]
        # A squash lists several, and the newest is the one that the last edit was made against.
        ancestors = [sha for sha in named if sha and repository.is_ancestor(sha, commit)]
        if ancestors:
            return repository.git("rev-list", "-1", "--topo-order", *ancestors)
        return parents[0] if parents else commit
    return head
