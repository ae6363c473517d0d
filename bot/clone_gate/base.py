"""Chooses the commit that a change is compared with."""

from dataclasses import dataclass

from gitbeat.bot.clone_gate import branches
from gitbeat.bot.clone_gate.request import Request
from gitbeat.bot.clone_gate.revisions import DEEPEN, require_commit
from gitbeat.core.errors import UsageError
from gitbeat.core.workspace.checkout import Checkout


@dataclass(frozen=True)
class Base:
    commit: str  # the merge base
    name: str
    ref: str | None  # its full name, if it is a branch
    default_branch: str | None  # the full ref of the one whose config counts


def choose_base(checkout: Checkout, request: Request, head: str, *, uncommitted: bool) -> Base:
    branch = branches.local_branch(checkout, request.commit or "HEAD")
    known = [request.default_branch] if request.default_branch else branches.remote_defaults(checkout)
    defaults = known or branches.local_default(checkout)

    def nearest(refs: list[str]) -> str | None:
        return _nearest(checkout, refs, head, branch, uncommitted=uncommitted)

    if request.base:
        candidates = [request.base]
    elif request.default_branch:
        candidates = known
    else:
        candidates = [*known, *branches.tracked_by(checkout, branch)] or defaults
    if not candidates:
        raise UsageError(f"The default branch is not in this clone. {_advice(checkout)}")
    chosen = nearest(candidates) or candidates[0]
    name = branches.short_name(chosen)
    commit = checkout.merge_base(head, require_commit(checkout, chosen))
    if not commit:
        raise UsageError(
            f"{head[:7]} has no merge base with `{name}`: they share no history here. {_advice(checkout)}"
        )
    ref = checkout.git.attempt(
        "rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", chosen
    ).text
    return Base(commit, name, ref or None, nearest(defaults) or next(iter(defaults), None))


def _nearest(checkout: Checkout, refs: list[str], head: str, branch: str, *, uncommitted: bool) -> str | None:
    """Return the ref whose merge base is fewest commits behind the head. The earlier one wins a tie."""
    if len(refs) == 1:
        return refs[0]
    distances = {}
    for ref in refs:
        if merge_base := checkout.merge_base(head, require_commit(checkout, ref)):
            distances[ref] = int(checkout.git("rev-list", "--count", f"{merge_base}..{head}"))
    holders = [ref for ref, distance in distances.items() if distance == 0]
    if uncommitted:
        # No branch holds uncommitted work, but the work may have begun in commits pushed to a fork.
        holders = [ref for ref in holders if ref == f"refs/remotes/origin/{branch}"]
    others = [ref for ref in distances if ref not in holders]
    return min(others or holders, key=distances.__getitem__, default=None)


def _advice(checkout: Checkout) -> str:
    return DEEPEN if checkout.is_shallow() else "Name a branch that the change grew from: --base BRANCH."
