"""What the gate is asked to judge."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from gitbeat.core.config import Config
from gitbeat.core.gate.commands import CommandRunner
from gitbeat.core.languages.runners.results import Selection
from gitbeat.core.verdict import CheckResult
from gitbeat.core.workspace.store import Store

EVERY_CHECK = ("secrets", "lint", "test", "tampering", "proof")


@dataclass(frozen=True)
class GateInput:
    commands: CommandRunner  # It runs in the gate's own worktree of the repository.
    config: Config
    base: str  # a commit
    tree: str
    checks: Collection[str] = EVERY_CHECK  # `proof` runs only together with `tampering`.
    commits: Sequence[str] = ()  # These lead from the base to the tree, and each is searched for secrets.
    known_secrets: Sequence[str] = ()
    selection: Selection | None = None  # Only these tests run, whatever the change can reach.
    heard: Callable[[CheckResult], None] = lambda result: None  # It is told each result as it comes.
    may_use_two_cores: bool = False  # It is for a gate on a whole change, with every check.
    needs_proof: bool = False  # The base's whole suite may then run, in search of a test that was red.
    # The rest is for a change that is one step of a branch.
    start: str | None = None  # where the branch leaves its base, if that is not `base`
    parents: Sequence[str] = ()  # of a merge: the branch's head, and what is merged in
    only_changed_tests: bool = False  # Shared support or settings still run the whole suite.
    finds_untested: bool = True
    also_covered_by: Sequence[str] = ()  # The tests that these commands run count against `untested`.

    @property
    def store(self) -> Store:
        return self.commands.shell.worktree.store

    @property
    def base_tree(self) -> str:
        return self.store.tree_of(self.base)

    def announce(self, check: str) -> None:
        where = " on the base" if self.tree == self.base_tree else ""
        self.commands.shell.doing(f"the check `{check}` is running{where}")

    @property
    def baselines(self) -> list[str]:
        """Return the trees on each of which a failure must show, for it not to be the change's fault."""
        commits = self.parents[1:] or [self.base, self.start or self.base]
        return [self.store.tree_of(commit) for commit in dict.fromkeys(commits)]
