"""Has the planner review the finished branch. Its blocking points become one repair package, once."""

from gitbeat.core.agents.conversation import ModelError
from gitbeat.core.agents.meter import BudgetSpent
from gitbeat.core.agents.review import TemplateReview, review
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.actions.rulings import committed
from gitbeat.core.heartbeat.report.pull_template import questions, read_template
from gitbeat.core.log import events as ev
from gitbeat.core.packet.notes import repository_notes
from gitbeat.core.paths import Scope, is_repo_path
from gitbeat.core.plan.source import PLANS
from gitbeat.core.templates import render
from gitbeat.core.text import one_line
from gitbeat.core.workspace.repository import touched


def perform(context: Context) -> Outcome:
    state, head, start = context.state, context.state.branch.head, context.state.branch.start
    assert head and start
    if not context.runner.planner.is_configured:
        return Outcome([ev.Reviewed(head=head, problem="no planner is configured")])
    last = state.branch.review
    earlier = last.points if last and last.repair else []
    changed = touched(context.store.changes(start, head))
    plan_files = [
        path for path in changed if path.startswith(f"{PLANS}/{state.plan_name}/")
    ]  # it is told the plan
    work = context.store.restore(context.store.tree_of(head), start, plan_files)
    diff = context.store.patch(start, work).decode(errors="replace")
    forge = context.runner.forge if not state.pull_number else None
    template = read_template(context.store, context.base_head(), forge) if forge else ""
    debriefs = [task.debrief for task in state.tasks.values() if task.debrief]
    try:
        found = review(
            context.reader("planner", head),
            context.events,
            committed(state),
            state.landed_findings,
            earlier,
            diff,
            template,
            questions(template),
            repository_notes(context.store, start, Scope(changed)),
            [line for each in debriefs for line in (*each.follow_ups, *each.decisions)],
        )
    except (ModelError, BudgetSpent) as error:
        problem = one_line(str(error), 300) or "the budget is spent"
        return Outcome([ev.Reviewed(head=head, problem=problem, points=earlier)])
    blocking = [] if earlier else [point for point in found.points if point.blocking]
    planner = context.the_planner
    answers = {each.heading: each.text for each in found.answers} if isinstance(found, TemplateReview) else {}
    events: list[ev.Event] = [
        ev.Reviewed(
            actor=planner,
            head=head,
            summary=found.summary,
            points=found.points,
            answers=answers,
            repair=bool(blocking),
        )
    ]
    if blocking:
        # The repair may change what the plan's packages could, and nothing that a model merely names.
        paths = [
            each.path
            for each in blocking
            if each.path
            and is_repo_path(each.path)
            and any(each.path in package.owned for package in committed(state))
        ]
        text = render("heartbeat/actions/review.md", points=blocking)
        events.append(ev.FixRequested(actor=planner, cause="planner_review", text=text, paths=paths))
    return Outcome(events)
