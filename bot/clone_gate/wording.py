"""The sentences on edits that git does not show, and on a comparison with nothing in it."""

from gitbeat.bot.clone_gate.base import Base
from gitbeat.bot.clone_gate.revisions import DEEPEN
from gitbeat.bot.clone_gate.snapshot import Snapshot
from gitbeat.core.text import listed
from gitbeat.core.workspace.checkout import Checkout


def hidden_edits(snapshot: Snapshot) -> list[str]:
    return [
        f"The edit to {path} was included, though git hides it (assume-unchanged or skip-worktree)."
        for path in snapshot.hidden
    ]


def left_out(snapshot: Snapshot) -> list[str]:
    submodules = [f"Uncommitted edits inside the submodule {path}." for path in snapshot.submodules]
    nested = [f"The files in {path}, which is a repository of its own." for path in snapshot.nested]
    return [*submodules, *nested]


def why_empty(checkout: Checkout, base: Base, snapshot: Snapshot) -> str:
    """Say why nothing ran, and what to type. Like any proof's summary, it has no capital or full stop."""
    if folders := [*snapshot.submodules, *snapshot.nested]:
        return (
            f"the only edits are inside {listed(folders)}, and a submodule or a nested repository "
            "is not checked. Run `gitbeat gate` in there"
        )
    short = base.commit[:7]
    reason = f"nothing to compare: {base.name} already holds {short}"
    if checkout.resolve(f"{base.commit}~"):
        line = "gitbeat gate --base HEAD~"
        if base.commit != checkout.resolve("HEAD"):
            line = f"gitbeat gate {short} --base {short}~"
        return f"{reason}. To gate that commit, run `{line}`"
    if checkout.is_shallow():
        return f"{reason}. {DEEPEN} Then run `gitbeat gate --base HEAD~`"
    return f"{reason}, which is the first commit. Edit a file, or commit and run `gitbeat gate --base HEAD~`"
