"""The branches and tags that a command may read."""

from gitbeat.core.workspace.store import MIRROR, Store

_LOCAL = "refs/heads/"
_DEFAULT_BRANCHES = ("main", "master", "trunk")


def visible_refs(store: Store, commit: str, base_branch: str | None) -> dict[str, str]:
    """Return the head of each ref that a worktree at `commit` shows.

    Of a person's local branches, those are the base's, and any that the commit holds anyway.
    """
    refs = store.branches_and_tags
    if not store.clone:
        return refs
    visible = {ref: head for ref, head in refs.items() if not ref.startswith(_LOCAL) or head == commit}
    if visible == refs:
        return refs
    merged = store.git("for-each-ref", f"--merged={commit}", "--format=%(objectname)", f"{MIRROR}heads/")
    held = set(merged.split())
    visible |= {ref: head for ref, head in refs.items() if head in held}
    if base_branch and base_branch in refs:
        visible[base_branch] = refs[base_branch]
    name = next((each for each in _DEFAULT_BRANCHES if _LOCAL + each in refs), None)
    if name and _LOCAL + name not in visible and (fork := store.merge_base(commit, refs[_LOCAL + name])):
        # Where it may not be the base's branch, `git diff main` still works, and shows no later commit.
        has_copy = any(ref.startswith("refs/remotes/") and ref.endswith(f"/{name}") for ref in refs)
        is_base = fork == commit and not (base_branch or has_copy)
        visible[_LOCAL + name] = refs[_LOCAL + name] if is_base else fork
    return visible
