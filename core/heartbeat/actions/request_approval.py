"""Shows the plan, and waits."""

from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.log.events import ApprovalRequested


def perform(context: Context) -> Outcome:
    state = context.state
    assert state.planning.planned and state.planning.approval_reason
    return Outcome(
        [ApprovalRequested(plan_hash=state.planning.planned.plan_hash, reason=state.planning.approval_reason)]
    )
