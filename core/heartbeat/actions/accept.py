"""A planner's plan goes into the log and, where a person may want to edit it, onto the branch."""

from dataclasses import replace

from gitbeat.core.heartbeat.actions.commit_plan import commit_plan
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.planning.amendments import plan_waits
from gitbeat.core.heartbeat.planning.approval import planned
from gitbeat.core.log.ops import abandon
from gitbeat.core.plan.model import Plan


def accept_plan(
    context: Context,
    plan: Plan,
    *,
    amends: bool = False,
    seen: int | None = None,
    commits_later: bool = False,
) -> Outcome:
    """Record a plan. For one merged from an outline, `seen` is the last event that the outline's author read."""
    state, config, store, tip = context.state, context.config, context.store, context.tip
    # Redacted first, so that the log, the hash and the branch hold one and the same plan.
    plan = Plan.model_validate(context.runner.redact.within(plan.canonical()))
    files = store.files(tip)
    event = planned(plan, context.the_planner, tip, files, state, config)
    if seen is not None:
        event = event.model_copy(update={"seen": seen, "merged": True})
    if amends:
        event = event.model_copy(update={"amends": True, "needs_approval": plan_waits(event, state, files)})
    elif (last := state.planning.planned) and last.amends and state.planning.approval_reason:
        waits = event.needs_approval or last.needs_approval  # a remark on an amendment does not approve it
        event = event.model_copy(update={"amends": True, "needs_approval": waits})
    abandoned = abandon(state, [package.id for package in plan.work_packages])
    wanted = state.planning.branch_plan or (config.keep_plans and len(plan.work_packages) > 1)
    if not wanted or state.planning.branch_plan == event.plan_hash:
        return Outcome([*abandoned, event], checkpoint=True)
    committing = Outcome(checkpoint=True) if commits_later else commit_plan(context, event)
    event = event.model_copy(update={"for_branch": True})
    return replace(committing, events=[*abandoned, event, *committing.events])
