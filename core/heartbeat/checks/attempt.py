"""What the checks of a package look at."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from gitbeat.core.gate.input import GateInput
from gitbeat.core.heartbeat.checks.policy import Policy
from gitbeat.core.heartbeat.merging import Merge
from gitbeat.core.plan.model import Criterion, WorkPackage
from gitbeat.core.verdict import CheckResult
from gitbeat.core.workspace.repository import Change

# Given the criteria that no command checks and the tree, it gives a result for each.
Judge = Callable[[Sequence[Criterion], str], Iterator[CheckResult]]


@dataclass(frozen=True)
class Attempt:
    gate: GateInput  # Its tree is as the executor left it.
    package: WorkPackage
    policy: Policy
    judge: Judge | None
    is_repair: bool
    review_tests: Mapping[str, str] = field(default_factory=dict)  # The source of each is under its path.
    merge: Merge | None = None  # A conflict's repair and a backport each settle one.
    by_plain_code: bool = False

    @property
    def changes(self) -> list[Change]:
        return self.gate.store.changes(self.gate.base, self.gate.tree)
