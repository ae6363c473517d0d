"""Shows the plan, and waits."""

from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.log.events import ApprovalRequested


def perform(context: Context) -> Outcome:
    planning = context.state.planning
    assert planning.approval_reason
    return Outcome([ApprovalRequested(plan_hash=planning.proposal, reason=planning.approval_reason)])
