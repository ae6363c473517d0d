"""Has the planner review the finished branch. Its blocking points become a repair package, at most twice."""

from collections.abc import Iterator
from dataclasses import replace

from gitbeat.core.agents.view import request_text
from gitbeat.core.gate.input import GateInput
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.actions.rulings import committed
from gitbeat.core.heartbeat.report.pull_template import questions, read_template
from gitbeat.core.log import events as ev
from gitbeat.core.log.state import MAX_REVIEW_REPAIRS, State
from gitbeat.core.paths import is_repo_path
from gitbeat.core.plan.source import PLANS
from gitbeat.core.review.reviewer import Brief, Found, review_change
from gitbeat.core.review.sides import Sides
from gitbeat.core.templates import render
from gitbeat.core.verdict import Finding, Review
from gitbeat.core.workspace.repository import touched


def perform(context: Context) -> Outcome:
    state, head, start = context.state, context.state.branch.head, context.state.branch.start
    assert head and start
    changed = touched(context.store.changes(start, head))
    # The reviewer is told the plan, so the plan's own files are left out.
    plan_files = [path for path in changed if path.startswith(f"{PLANS}/{state.plan_name}/")]
    gate = context.gate_input(start, context.store.restore(context.store.tree_of(head), start, plan_files))
    found = Found(Review(problem="no planner is configured"))
    if context.runner.planner.is_configured:
        found = review_change(context.reader("planner", head), gate, _brief(context))
    earlier = state.branch.review if not state.is_review_waived else None
    known = {each.test_file for each in found.findings}
    findings = [each for each in _still_failing(state, gate, earlier) if each.test_file not in known]
    review = ev.Reviewed(
        head=head, findings=[*found.findings, *findings], answers=dict(found.answers), **dict(found.review)
    )
    if review.problem:
        return Outcome([review.model_copy(update={"points": earlier.points if earlier else []})])
    return Outcome(with_its_repair(state, review.model_copy(update={"actor": context.the_planner})))


def with_its_repair(state: State, review: ev.Reviewed) -> list[ev.Event]:
    """Return the review, and the request for a repair if it has a blocking point and a round is left."""
    if not review.objections or state.branch.review_repairs >= MAX_REVIEW_REPAIRS:
        return [review]
    # The repair may change what the plan's packages could, and nothing that a model merely names.
    named = (each.path for each in review.objections if each.path and is_repo_path(each.path))
    request = ev.FixRequested(
        actor=review.actor,
        cause="planner_review",
        text=render("heartbeat/actions/review.md", review=review),
        paths=[path for path in named if any(path in package.owned for package in committed(state))],
        findings=[each for each in review.objections if isinstance(each, Finding)],
    )
    return [review.model_copy(update={"repair": True}), request]


def _brief(context: Context) -> Brief:
    state = context.state
    forge = context.runner.forge if not state.pull_number else None
    template = read_template(context.store, context.base_head(), forge) if forge else ""
    landed = [task for task in state.tasks.values() if task.commit]
    work = [task for task in landed if not (task.fix and task.fix.cause == "planner_review")]
    debriefs = [task.debrief for task in landed if task.debrief]
    # Or the reviewer could quote its own earlier words as the request's.
    asked = [
        each
        for each in context.events
        if not (isinstance(each, ev.FixRequested) and each.cause == "planner_review")
    ]
    brief = Brief(
        request_text(asked),
        tests=[test for task in work if task.verdict for test in task.verdict.tests],
        findings=state.landed_findings,
        packages=[task.bound for task in work],
        is_a_persons_plan=bool(state.planning.persons_plan),
        remarks=[line for each in debriefs for line in (*each.follow_ups, *each.decisions)],
        template=template,
        headings=questions(template),
    )
    return replace(brief, earlier=list(_earlier_points(state)))


def _earlier_points(state: State) -> Iterator[str]:
    if (review := state.branch.review) and (review.repair or review.objections):
        waived = " (A person waived this.)" if state.is_review_waived else ""
        yield from (each.text + waived for each in review.points)
        for each in review.findings:
            fate = " (Its test passes now.)" if each in state.mended else waived
            fate = f" (Withdrawn: {each.reason})" if each.standing == "allowed" else fate
            yield f"{each.summary} ({each.kind}){fate}"


def _still_failing(state: State, gate: GateInput, earlier: ev.Reviewed | None) -> list[Finding]:
    """Only a run clears a point that has a test. That the reviewer does not repeat it clears nothing."""
    findings = [each for each in earlier.findings if each not in state.mended] if earlier else []
    results = Sides(gate).run("new", {each.test_file: each.source for each in findings}, attempt=1)
    return [each for each in findings if results[each.test_file].state != "passed"]
