"""What every check looks at."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from gitbeat.core.config import Config
from gitbeat.core.gate.commands import run_on
from gitbeat.core.log.shapes import CheckResult
from gitbeat.core.paths import Globs, Scope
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
    may_be_empty: bool = False  # for a merge, git's own result can be the right one
    judge: Judge | None = None
    waived: Collection[str] = ()
    known_secrets: Sequence[str] = ()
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

    def is_exempt(self, path: str) -> bool:
        """From `scope` and `size`."""
        return path in self._always_owned or path in self.outputs

    def run(self, check: str, line: str, criterion: str | None = None) -> CheckResult:
        return run_on(self.shell, self.base, self.tree, check, line).model_copy(
            update={"criterion": criterion}
        )

    @cached_property
    def _always_owned(self) -> Globs:
        return Globs(self.config.always_owned)


Check = Callable[[GateInput], Iterator[CheckResult]]


def check_result(check: str, problem: str | None, output: str = "") -> CheckResult:
    return CheckResult(
        check=check, outcome="failed" if problem else "passed", summary=problem or "", output=output
    )
