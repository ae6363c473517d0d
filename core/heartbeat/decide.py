"""What to do next. Pure: the first row that matches wins. A row with no action means idle."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from gitbeat.core.heartbeat.action_table import ACTIONS
from gitbeat.core.log.state import MAX_DEAD_CLAIMS, MAX_UNASKED_FIXES, UNCOUNTED, State
from gitbeat.core.verdict import CheckResult

Stop = Literal["crashes", "stubs", "repairs", "release", "stuck", "budget"]


@dataclass(frozen=True)
class Row:
    when: str  # reads on from "because"
    action: str | None
    holds: Callable[[State], object]
    stop: Stop | None = None  # which of its stops `escalate` makes


def _stop(when: str, stop: Stop, holds: Callable[[State], object]) -> Row:
    return Row(when, "escalate", holds, stop)


TABLE = (
    Row("the item is closed", None, lambda s: s.closed),
    Row("the work was merged, closed or stopped", "close", lambda s: s.ended),
    _stop("three runners in a row died", "crashes", lambda s: s.accounting.dead_claims >= MAX_DEAD_CLAIMS),
    Row("a question or a review was asked for", "answer", lambda s: s.conversation.asks),
    Row("a pull request's head is to be gated", "gate_pull", lambda s: s.pull_gate.due),
    Row("a mention asked for work, which has no branch yet", "locate", lambda s: _needs_a_branch(s)),
    Row("no work has been requested", None, lambda s: not s.active),
    Row("the work is paused", None, lambda s: s.paused),
    Row("the item waits for a person", None, lambda s: s.waiting),
    Row("the change to backport has not been found", "start_backport", lambda s: s.backport and not s.pick),
    Row("the outline has a phase left, or a stub to retry", "elaborate_phase", lambda s: _elaborating(s)),
    _stop("a stub failed its retry", "stubs", lambda s: s.planning.draft and not s.conversation.has_message),
    Row("there is no plan, or an operator has written about it", "plan", lambda s: s.needs_plan),
    Row("the plan's commit has not reached the branch", "commit_plan", lambda s: _plan_can_land(s)),
    Row("the plan needs approval", "request_approval", lambda s: s.planning.approval_reason),
    Row("a person's push has not been gated", "sync", lambda s: s.branch.ungated_push),
    Row("the base has to be merged in", "sync", lambda s: s.branch.wants_merge),
    _stop("a fourth repair would come unasked", "repairs", lambda s: _too_many_repairs(s)),
    Row("CI, a review, a merge or `/beat fix` calls for a repair", "add_fix", lambda s: s.repairs.requests),
    _stop(
        "the release gate fails after three repairs, or as the base did", "release", lambda s: _hopeless(s)
    ),
    Row("the release gate failed", "add_fix", lambda s: _release_failure(s)),
    Row(
        "the review's tests are disputed, or beyond repair",
        "dispute",
        lambda s: s.task and s.task.is_disputed,
    ),
    Row("an attempt was blocked, or left its scope", "amend", lambda s: s.task and s.task.obstacle),
    _stop("a replanned package is stuck", "stuck", lambda s: s.task and s.task.stuck and s.task.replanned),
    Row("a package is stuck", "replan_task", lambda s: s.task and s.task.stuck),
    Row("the next attempt has no packet", "generate_task", lambda s: s.task and not s.task.packet),
    Row("a packet has no result", "implement_task", lambda s: s.task and not s.task.result),
    Row("a result has not been gated on this head", "verify", lambda s: s.task and not _gated(s)),
    Row("the gate passed", "commit", lambda s: s.task),
    Row("the finished branch has not been reviewed", "review", lambda s: s.needs_review),
    Row("the release gate has not run on this head", "verify_release", lambda s: s.branch.needs_release),
    Row("the finished work has no pull request", "open_pr", lambda s: s.thread and not s.pull_number),
    Row("nothing is left to do", None, lambda s: True),
)
OUT_OF_BUDGET = _stop("the budget is spent", "budget", lambda s: s.accounting.exhausted)


def decide(state: State) -> Row:
    row = next(row for row in TABLE if row.holds(state))
    return OUT_OF_BUDGET if row.action and ACTIONS[row.action].paid and OUT_OF_BUDGET.holds(state) else row


def _needs_a_branch(state: State) -> bool:
    has_work = state.conversation.request or state.repairs.requests
    return bool(has_work and state.thread and not (state.branch.name or state.backport or state.escalation))


def _elaborating(state: State) -> bool:
    return bool(state.planning.draft and not state.planning.draft.blocked)


def _plan_can_land(state: State) -> bool:
    return state.planning.uncommitted and not (state.branch.ungated_push or state.branch.wants_merge)


def _gated(state: State) -> bool:
    return bool(state.task and state.task.verdict and state.task.verdict.base == state.branch.tip)


def _release_failure(state: State) -> CheckResult | None:
    return state.branch.released.failure if state.branch.released and not state.task else None


def _too_many_repairs(state: State) -> bool:
    causes = {each.cause for each in state.repairs.requests}
    return bool(causes) and causes.isdisjoint(UNCOUNTED) and state.repairs.unasked >= MAX_UNASKED_FIXES


def _hopeless(state: State) -> bool:
    failure, used_up = _release_failure(state), state.repairs.unasked >= MAX_UNASKED_FIXES
    return bool(failure and (used_up or state.branch.fails_as_the_base_did(failure)))
