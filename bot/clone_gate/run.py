"""Finds the change, its base and its config, and runs the gate on a copy."""

import threading
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from gitbeat.bot import sandboxing, wiring
from gitbeat.bot.clone_gate import overrides, wording
from gitbeat.bot.clone_gate.base import Base, choose_base
from gitbeat.bot.clone_gate.config import choose_config
from gitbeat.bot.clone_gate.request import Request
from gitbeat.bot.clone_gate.revisions import require_commit, with_range_split
from gitbeat.bot.clone_gate.snapshot import Snapshot, take_snapshot
from gitbeat.bot.pruning import prune_when_due
from gitbeat.bot.settings import Settings
from gitbeat.core.errors import GitbeatError
from gitbeat.core.gate.commands import CommandRunner
from gitbeat.core.gate.input import GateInput
from gitbeat.core.gate.report import as_json
from gitbeat.core.heartbeat.checks.without_a_plan import gate_anyone
from gitbeat.core.project.survey import inferred_config
from gitbeat.core.verdict import CheckResult, Verdict
from gitbeat.core.workspace.checkout import Checkout
from gitbeat.core.workspace.disk import require_room
from gitbeat.core.workspace.locks import locked
from gitbeat.core.workspace.shell import Shell
from gitbeat.core.workspace.worktree import Worktrees

if TYPE_CHECKING:
    from gitbeat.bot.clone_gate.progress import ProgressLines


@dataclass(frozen=True)
class GatedClone:
    verdict: Verdict
    head: str  # For uncommitted changes, this commit exists only in gitbeat's own store.
    base_name: str
    notes: list[str]
    uncommitted: bool = False
    is_empty: bool = False  # There was nothing to compare, so nothing ran.
    cost: str = ""  # This is what the review cost.

    def as_json(self, *, passed: bool) -> dict[str, object]:
        own = {"base_name": self.base_name, "notes": self.notes} | (
            {"review_cost": self.cost} if self.cost else {}
        )
        return as_json(self.verdict, self.head, passed=passed) | own


def is_checked_out(checkout: Checkout, request: Request) -> bool:
    commit = with_range_split(checkout, request).commit
    return not commit or require_commit(checkout, commit) == checkout.resolve("HEAD")


def gate_clone(
    checkout: Checkout, settings: Settings, request: Request, progress: "ProgressLines | None" = None
) -> GatedClone:
    try:
        return _gate(checkout, settings, request, progress)
    except (GitbeatError, OSError) as error:
        require_room(settings.home, error)
        raise
    finally:
        prune_when_due(settings)


def _gate(
    checkout: Checkout, settings: Settings, request: Request, progress: "ProgressLines | None"
) -> GatedClone:
    flags = overrides.validated(request.commands)
    request = with_range_split(checkout, request)
    head = require_commit(checkout, request.commit or "HEAD")
    store = wiring.local_store(settings, checkout.git_dir, checkout.object_format)
    sandbox, redact = sandboxing.sandbox(settings), wiring.redactor(settings)
    with locked(store.root / "locks" / "gate"):
        store.fetch_commits(head=head)
        committed = store.tree_of(head)
        snapshot = Snapshot(committed) if request.commit else take_snapshot(checkout, head, store)
        uncommitted = snapshot.tree != committed
        start = request.start
        if start and store.has(start.tree) and store.has(start.head) and checkout.has(start.head):
            base = Base(start.head, "the session's start", None, None)
            before = store.commit(start.tree, [start.head], "The session's start\n", timeless=True)
        else:
            base = choose_base(checkout, request, head, uncommitted=uncommitted)
            before = base.commit
        not_checked = wording.left_out(snapshot)
        if (before == head and not uncommitted) or (start and start.tree == snapshot.tree):
            verdict = _nothing_ran(head, committed, wording.why_empty(checkout, base, snapshot))
            verdict = verdict.model_copy(update={"not_checked": not_checked})
            return GatedClone(verdict, head, base.name, [], is_empty=True)

        chosen = choose_config(checkout, request, base, head)
        with Worktrees(store, sandbox, base.ref, lasting=2) as worktrees:
            worktree = worktrees.take()
            config = chosen.config or inferred_config(worktree, base.commit)
            config, flag_notes = overrides.overruled(config, flags)
            stop = threading.Event()
            shell = Shell(worktree, sandbox, config.commands, stop, trusted=base.commit, scope="any change")
            commits = [] if "secrets" in request.accepted else store.commits(base.commit, head)
            runner = CommandRunner(replace(shell, doing=progress.doing) if progress else shell, base.commit)
            gate = GateInput(
                runner,
                config,
                before,
                snapshot.tree,
                commits=commits,
                known_secrets=redact.known,
                may_use_two_cores=True,
                needs_proof=request.needs_proof,
            )
            gate = replace(gate, heard=partial(progress.heard, redact=redact)) if progress else gate
            verdict, cost = gate_anyone(gate, quickly=request.quickly), ""
            if request.review:
                # The keyless gate does not wait for the agents to load.
                from gitbeat.bot.clone_gate import review

                verdict, cost = review.with_review(verdict, gate, request.review, head, settings, redact)
    if "secrets" in request.accepted:
        not_checked.append("Secrets in the change's earlier commits, since they were accepted.")
    verdict = verdict.model_copy(update={"not_checked": [*verdict.not_checked, *not_checked]})
    if uncommitted:
        head = store.commit(snapshot.tree, [head], "Uncommitted changes\n", timeless=True)
    return GatedClone(
        verdict=Verdict.model_validate(redact.within(verdict.model_dump())),
        head=head,
        base_name=base.name,
        notes=[*chosen.notes, *flag_notes, *wording.hidden_edits(snapshot)],
        uncommitted=uncommitted,
        cost=cost,
    )


def _nothing_ran(commit: str, tree: str, reason: str) -> Verdict:
    proof = CheckResult(check="proof", outcome="skipped", proof="unknown", summary=reason)
    return Verdict(base=commit, tree=tree, checks=[proof])
