"""Puts the plan on the branch. It is an action of its own only when the push that came with the plan failed."""

from gitbeat.core.heartbeat.actions.context import Context, Landing, Outcome
from gitbeat.core.heartbeat.checks import derived
from gitbeat.core.heartbeat.checks.judgement import Judgement
from gitbeat.core.log import events as ev
from gitbeat.core.log.facts import check_line
from gitbeat.core.plan.base import trailer
from gitbeat.core.plan.model import Plan
from gitbeat.core.plan.render import derived_files, plan_text
from gitbeat.core.plan.source import PLANS, plan_path
from gitbeat.core.plan.stamp import is_stamped
from gitbeat.core.templates import render
from gitbeat.core.workspace.store import Store


def perform(context: Context) -> Outcome:
    assert context.state.planning.planned
    return commit_plan(context, context.state.planning.planned)


def commit_plan(context: Context, planned: ev.Planned) -> Outcome:
    store, tip, name, plan = context.store, context.tip, context.state.plan_name, planned.plan
    tree = store.with_files(tip, {plan_path(name): plan_text(plan), **rendered(store, tip, name, plan)})
    judgement = Judgement(context.gate_input(tip, tree), context.waived())
    judgement.run("secrets")
    judgement.add(derived.check(judgement.gate))
    judgement.run("lint")
    if failure := judgement.verdict.failure:
        return Outcome([ev.PlanWithheld(failure=check_line(failure))], checkpoint=True)
    message = render(
        "heartbeat/actions/plan_commit.md", plan=plan, config=context.config, trailer=trailer(name, tip)
    )
    commit = context.commit(tree, [tip], message)
    committed = ev.PlanCommitted(commit=commit, parent=tip, plan_hash=planned.plan_hash)
    return Outcome(landing=Landing(commit, [committed]))


def rendered(store: Store, commit: str, name: str, plan: Plan) -> dict[str, bytes | None]:
    """Return what to write and remove, so that a plan's folder holds its derived files and no others."""
    folder = f"{PLANS}/{name}"
    before = store.read_many(commit, store.files(commit, f"{folder}/tasks"))
    files: dict[str, bytes | None] = {path: None for path, content in before.items() if is_stamped(content)}
    return files | {f"{folder}/{path}": content for path, content in derived_files(plan).items()}
