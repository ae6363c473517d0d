"""Fails when a repair does not make the review's tests pass, as the reviewer wrote them."""

from collections.abc import Iterator

from gitbeat.core.gate.input import GateInput
from gitbeat.core.heartbeat.checks.attempt import Attempt
from gitbeat.core.markdown import code
from gitbeat.core.review.sides import WORDS, Sides
from gitbeat.core.verdict import CheckResult, check_result


def check(attempt: Attempt, gate: GateInput) -> Iterator[CheckResult]:
    """Run the review's tests on the tree of `gate`, which is the one that would be committed."""
    for path, result in Sides(gate).run("new", attempt.review_tests, attempt=1).items():
        problem = (
            None if result.state == "passed" else f"the review's test in {code(path)} {WORDS[result.state]}"
        )
        yield check_result("review", problem, result.run.output if problem else "")
