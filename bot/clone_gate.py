"""Gates a change in a clone, for the terminal and the Action alike. The clone is only read."""

import threading
from dataclasses import dataclass

from gitbeat.bot import wiring
from gitbeat.bot.host import machine
from gitbeat.bot.settings import Settings
from gitbeat.core.config import Config
from gitbeat.core.errors import UsageError
from gitbeat.core.gate.anyone import gate_anyone
from gitbeat.core.gate.input import GateInput
from gitbeat.core.log.shapes import Verdict
from gitbeat.core.project.survey import inferred_config
from gitbeat.core.workspace.checkout import Checkout
from gitbeat.core.workspace.locks import locked
from gitbeat.core.workspace.shell import Shell
from gitbeat.core.workspace.worktree import Worktrees

_DEEPEN = (
    "This clone is shallow: run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, "
    "or give actions/checkout `fetch-depth: 0`."
)


@dataclass(frozen=True)
class GatedClone:
    verdict: Verdict
    head: str  # for uncommitted changes, a commit that exists only in gitbeat's own store
    uncommitted: bool
    inferred: bool  # there was no config


def gate_clone(
    checkout: Checkout, settings: Settings, config: Config | None, commit: str | None, against: str | None
) -> GatedClone:
    """With no `commit`, the checkout as it stands. With no `config`, what `init` infers from the base."""
    head = _commit(checkout, commit or "HEAD")
    base = _merge_base(checkout, head, against)
    store = wiring.local_store(settings, checkout.git_dir, checkout.object_format)
    sandbox, redact = machine.sandbox(settings), wiring.redactor(settings)
    with locked(store.root / "locks" / "gate"), Worktrees(store, sandbox) as worktrees:
        store.fetch_commits(head=head)
        committed = store.tree_of(head)
        tree = committed if commit else checkout.snapshot(head, store)
        worktree = worktrees.take()
        used = config or inferred_config(worktree, base)
        shell = Shell(worktree, sandbox, used.commands, threading.Event(), trusted=base, scope="any change")
        verdict = gate_anyone(GateInput(shell, used, base, tree, known_secrets=redact.known, memory="anyone"))
    if tree != committed:
        head = store.commit(tree, [head], "Uncommitted changes\n", timeless=True)
    return GatedClone(
        Verdict.model_validate(redact.within(verdict.model_dump())), head, tree != committed, config is None
    )


def _commit(checkout: Checkout, name: str) -> str:
    if commit := checkout.resolve(f"{name}^{{commit}}"):
        return commit
    if name == "HEAD":
        raise UsageError("This repository has no commit yet, so there is nothing to compare with. Make one.")
    near = (
        f" Did you mean origin/{name}?"
        if checkout.resolve(f"origin/{name}")
        else " Check its spelling, or fetch it."
    )
    raise UsageError(f"`{name}` is no commit, branch or tag in this clone.{near}")


def _merge_base(checkout: Checkout, head: str, against: str | None) -> str:
    names = [against] if against else checkout.default_branches()
    is_shallow = checkout.git("rev-parse", "--is-shallow-repository") == "true"
    advice = _DEEPEN if is_shallow else "Name a branch that the change grew from: --base BRANCH."
    if not names:
        raise UsageError(f"The default branch is not in this clone. {advice}")
    if base := checkout.git.attempt("merge-base", head, *(_commit(checkout, name) for name in names)).text:
        return base
    raise UsageError(f"{head[:7]} has no merge base with `{names[0]}`. {advice}")
