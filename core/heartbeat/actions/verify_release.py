"""Runs the release gate on the whole branch, and gives each criterion its tick or none."""

from dataclasses import replace

from gitbeat.core.gate.input import GateInput
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.actions.rulings import policy
from gitbeat.core.heartbeat.checks.judgement import Judgement
from gitbeat.core.heartbeat.checks.ticks import ticks
from gitbeat.core.log.events import ReleaseGated
from gitbeat.core.log.state import State
from gitbeat.core.review.sides import Sides


def perform(context: Context) -> Outcome:
    state, head, start = context.state, context.state.branch.head, context.state.branch.start
    assert head and start
    packages = [task.bound for task in state.tasks.values() if task.commit and not task.fix]
    lines = (each.command(context.config.commands) for package in packages for each in package.criteria)
    gate = context.gate_input(start, context.store.tree_of(head))
    gate = replace(gate, also_covered_by=[line for line in lines if line])
    judgement = Judgement(gate, context.waived())
    judgement.run("lint", "test")
    earned = list(ticks(gate, packages)) if judgement.verdict.passed else []
    of_the_branch = policy(context, start, None)
    # Each package has answered for its own tests, so what the whole branch lacks shows in its ticks.
    allowed = [each for each in of_the_branch.settled if each.standing != "refused"]
    policies = {"tampering": of_the_branch, "proof": replace(of_the_branch, refuses=False, settled=allowed)}
    results = judgement.report("tampering", "proof").checks
    judgement.add(policies[each.check].settle(each, gate.tree, ask=True) for each in results)
    return Outcome(
        [ReleaseGated(head=head, verdict=judgement.verdict, ticks=earned, cleared=_cleared(state, gate))]
    )


def _cleared(state: State, gate: GateInput) -> list[str]:
    """Run again the review's tests that are only shown, if the branch has moved since they failed."""
    review = state.branch.review
    if not review or review.head == state.branch.head:
        return []
    tests = {each.test_file: each.source for each in review.findings if each not in state.objections}
    results = Sides(gate).run("new", tests, attempt=1) if tests else {}
    return [path for path, result in results.items() if result.state == "passed"]
