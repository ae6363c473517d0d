"""What every check looks at."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from gitbeat.core.config import Config
from gitbeat.core.gate.commands import CommandRunner
from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.crosswise.suite import Suite
from gitbeat.core.gate.findings.policy import Policy
from gitbeat.core.languages.runners.results import TestResult
from gitbeat.core.log.shapes import CheckResult
from gitbeat.core.paths import Scope
from gitbeat.core.plan.model import Criterion, WorkPackage
from gitbeat.core.workspace.repository import Change
from gitbeat.core.workspace.shell import Shell
from gitbeat.core.workspace.store import Store

# Given the criteria that no command checks and the tree, gives a result for each.
Judge = Callable[[Sequence[Criterion], str], Iterator[CheckResult]]


@dataclass
class GateInput:
    shell: Shell  # in the gate's own worktree
    config: Config
    base: str
    candidate: str  # the tree as its author left it
    package: WorkPackage | None = None
    high_risk: bool = False
    is_repair: bool = False
    start: str | None = None  # where the branch leaves its base, if that is not `base`
    parents: Sequence[str] = ()  # of a merge: the branch's head, and what is merged in
    judge: Judge | None = None
    policy: Policy = field(default_factory=Policy)
    waived: Collection[str] = ()
    known_secrets: Sequence[str] = ()
    named: list[TestResult] = field(default_factory=list)  # the tests that the plan's criteria run
    memory: str | None = (
        "gate"  # whose runs it may reuse; anyone's change shares none with gitbeat's own work
    )
    prepared: str | None = None  # the candidate after `derived` rules and `commands.format`

    @property
    def store(self) -> Store:
        return self.shell.worktree.store

    @property
    def tree(self) -> str:
        """What would be committed."""
        return self.prepared or self.candidate

    @cached_property
    def authored(self) -> list[Change]:
        return self.store.changes(self.base, self.candidate)

    @property
    def changes(self) -> list[Change]:
        return self.authored if self.tree == self.candidate else self.store.changes(self.base, self.tree)

    @cached_property
    def outputs(self) -> Scope:
        return Scope(path for rule in self.config.derived for path in rule.outputs)

    @cached_property
    def commands(self) -> CommandRunner:
        return CommandRunner(self.shell, self.base, self.memory)

    @cached_property
    def suite(self) -> Suite:
        """Asked for only once the tree is prepared. Where a criterion can run, a package runs just what changed."""
        runnable = self.package and any(each.kind in ("test", "command") for each in self.package.criteria)
        diff = Diff(self.store, self.store.tree_of(self.base), self.tree)
        return Suite(self.commands, diff, self.config.commands.test, whole=self.high_risk or not runnable)

    @cached_property
    def baselines(self) -> list[str]:
        """The trees on each of which a failure must show, for it not to be the change's fault."""
        commits = self.parents[1:] or [self.base, self.start or self.base]
        return [self.store.tree_of(commit) for commit in dict.fromkeys(commits)]


def check_result(check: str, problem: str | None, output: str = "") -> CheckResult:
    return CheckResult(
        check=check, outcome="failed" if problem else "passed", summary=problem or "", output=output
    )
