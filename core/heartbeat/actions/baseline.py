"""Runs the suite on the base once, before any executor is paid, so that a red one is no surprise."""

from concurrent.futures import wait
from functools import partial
from typing import Self

from gitbeat.core.agents.view import planner_entries
from gitbeat.core.background import in_background
from gitbeat.core.errors import GitbeatError
from gitbeat.core.gate import test
from gitbeat.core.gate.run import require_a_suite_that_sees
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.checks.judgement import Judgement
from gitbeat.core.log.events import BaseChecked, Event
from gitbeat.core.verdict import CheckResult


class Baseline:
    """Runs setup and the suite beside the planner, whose first request waits for neither."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._is_told = False
        if not context.state.branch.baseline:
            context.shell("gate")  # the first worktree, which keeps what is installed
        self._found = in_background(partial(check_base, context))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        if kind:
            self._context.cancel.set()
        self.wait()

    def wait(self) -> None:
        wait([self._found])

    @property
    def stop(self) -> BaseException | None:
        return self._found.exception()

    def news(self) -> str:
        """Return what the planner should know of the base, once the run has ended."""
        if self._is_told or not self._found.done() or self.stop:
            return ""
        self._is_told = True
        return "\n".join(str(entry) for entry in planner_entries(self._found.result()))


def check_base(context: Context) -> list[Event]:
    if context.state.branch.baseline:
        return []
    commit = context.tip
    gate = context.gate_input(commit, context.store.tree_of(commit))
    if context.config.commands.services:
        _require_start(gate.commands.run(gate.tree, ":", with_services=True).result("test"))
    judgement = Judgement(gate)
    judgement.run("test")
    [result] = judgement.verdict.checks
    _require_start(result)
    if result.outcome == "passed":
        require_a_suite_that_sees(gate, test.check(gate).head)
    found: list[Event] = [BaseChecked(commit=commit, result=result)]
    context.keep(Outcome(found))
    return found


def _require_start(result: CheckResult) -> None:
    if result.check in ("setup", "services"):
        raise GitbeatError(
            f"`commands.{result.check}` fails before any change: {result.summary}.\n{result.output}"
        )
