"""Settles where an item's work goes: a new branch, or that of a person's own pull request."""

from gitbeat.core.errors import GitbeatError, UsageError
from gitbeat.core.heartbeat.forge import Pull
from gitbeat.core.heartbeat.heads import Heads
from gitbeat.core.heartbeat.runner import Runner
from gitbeat.core.log import events as ev


def new_branch(heads: Heads, item: str, base: str) -> ev.Located:
    heads.base(base)
    branch = heads.config().branch.replace("{item}", item)
    parts = branch.split("/")
    for length in range(1, len(parts) + 1):
        if heads.branch(other := "/".join(parts[:length])):
            raise GitbeatError(
                f"The branch `{other}` already exists, so git cannot make `{branch}`. Rename or delete it, "
                "or set another pattern, such as `branch: beat/{item}`, in .gitbeat/config.yaml."
            )
    return ev.Located(base=base, branch=branch)


def adoption(runner: Runner, heads: Heads, pull: Pull) -> list[ev.Event]:
    if pull.from_fork:
        raise UsageError(
            "This pull request comes from a fork, which gitbeat cannot push to. `ask` and `review` work."
        )
    if pull.branch == runner.default_branch():
        raise UsageError(
            f"This pull request comes from `{pull.branch}`, and gitbeat never pushes to the default branch."
        )
    head, base = heads.base(pull.branch), heads.base(pull.base)
    start = runner.store.merge_base(head, base) or base
    return [ev.Located(base=pull.base, branch=pull.branch, adopted=True), heads.pushed(start, head, start)]
