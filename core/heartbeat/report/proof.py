"""What the finished branch has shown of each criterion, as the pull request lists it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from gitbeat.core.log.state import State
from gitbeat.core.log.task import Task
from gitbeat.core.plan.model import Criterion
from gitbeat.core.review.quotes import quotes


@dataclass(frozen=True)
class Line:
    task: Task
    criterion: Criterion
    # The first four are the release gate's ticks. `judged` is a model's opinion, and `passed` is from format 1.
    proof: Literal[
        "proved", "holds", "unproved", "unknown", "judged", "passed", "waived", "manual", "contested"
    ]
    summary: str
    shares: str | None = (
        None  # an earlier criterion with the same check, so that one proof does not pass for two
    )

    @property
    def is_ticked(self) -> bool:
        return self.proof in ("proved", "holds")

    @property
    def is_doubtful(self) -> bool:
        return self.proof in ("unproved", "unknown", "waived", "contested")


def lines(state: State) -> Iterator[Line]:
    release = state.branch.release
    ticks = {(tick.task, tick.criterion): tick for tick in release.ticks} if release else {}
    for task in state.tasks.values():
        if not (task.commit and task.verdict):
            continue
        results = {result.criterion: result for result in reversed(task.verdict.checks)}
        for criterion in task.package.criteria:
            result, tick = results.get(criterion.id), ticks.get((task.id, criterion.id))
            if result and result.outcome == "waived":
                yield Line(task, criterion, "waived", result.summary)
            elif task.fix and criterion.kind != "manual":
                continue  # A repair's criteria are its own business, and the status says what it changed.
            elif result and (why := _against(state, criterion)):
                yield Line(task, criterion, "contested", why)
            elif result and tick:
                first = next(each.id for each in task.package.criteria if each.verify == criterion.verify)
                yield Line(
                    task, criterion, tick.proof, tick.summary, first if first != criterion.id else None
                )
            elif result:
                yield Line(
                    task, criterion, "judged" if result.check == "judged" else "passed", result.summary
                )
            elif criterion.kind == "manual":
                yield Line(task, criterion, "manual", criterion.verify or "")


def _against(state: State, criterion: Criterion) -> str | None:
    """Return why a criterion whose check passes has no tick. A waiver does not make an unmet one hold."""
    for each in state.branch.review.findings if state.branch.review else ():
        if each.kind == "unmet" and each.standing != "allowed" and quotes(each.quote, criterion.statement):
            return "its check passes, but the review's test of it fails"
    return "its check passes, but a blocking point of the review stands" if state.objections else None
