"""A planner's plan goes into the log and, where a person may want to edit it, onto the branch."""

from gitbeat.core.gate.run import PLAN, run_gate
from gitbeat.core.heartbeat.actions.context import Context, Landing, Outcome
from gitbeat.core.heartbeat.planning.amendments import plan_waits
from gitbeat.core.heartbeat.planning.approval import planned
from gitbeat.core.log import events as ev
from gitbeat.core.log.facts import check_line
from gitbeat.core.log.ops import abandon
from gitbeat.core.plan.base import trailer
from gitbeat.core.plan.model import Plan
from gitbeat.core.plan.render import derived_files, plan_text
from gitbeat.core.plan.source import PLANS, plan_path
from gitbeat.core.plan.stamp import is_stamped
from gitbeat.core.templates import render
from gitbeat.core.workspace.store import Store


def accept_plan(context: Context, plan: Plan, *, amends: bool = False, seen: int | None = None) -> Outcome:
    """`seen` is given for a plan merged from an outline: the last event that the outline's author read."""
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
    events = [*abandon(state, [package.id for package in plan.work_packages]), event]
    wanted = state.planning.branch_plan or (config.keep_plans and len(plan.work_packages) > 1)
    if not wanted or state.planning.branch_plan == event.plan_hash:
        return Outcome(events, checkpoint=True)

    tree = store.with_files(
        tip, {plan_path(state.plan_name): plan_text(plan), **rendered(store, tip, state.plan_name, plan)}
    )
    if failure := run_gate(context.gate_input(tip, tree), PLAN).failure:
        note = ev.Noted(text=f"the plan stays in the log alone, since its commit fails {check_line(failure)}")
        return Outcome([*events, note], checkpoint=True)
    message = render(
        "heartbeat/actions/plan_commit.md", plan=plan, config=config, trailer=trailer(state.plan_name, tip)
    )
    commit = context.commit(tree, [tip], message)
    committed = ev.PlanCommitted(commit=commit, parent=tip, plan_hash=event.plan_hash)
    return Outcome(events, landing=Landing(commit, [committed]))


def rendered(store: Store, commit: str, name: str, plan: Plan) -> dict[str, bytes | None]:
    """What to write and remove, so that a plan's folder holds its derived files and no others."""
    folder = f"{PLANS}/{name}"
    before = store.read_many(commit, store.files(commit, f"{folder}/tasks"))
    files: dict[str, bytes | None] = {path: None for path, content in before.items() if is_stamped(content)}
    return files | {f"{folder}/{path}": content for path, content in derived_files(plan).items()}
