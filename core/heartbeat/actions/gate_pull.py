"""Gates a pull request as anyone's change, and reviews it if that was asked for."""

from dataclasses import replace

from gitbeat.core.agents.view import pull_request_text
from gitbeat.core.config import CONFIG_PATH, Config
from gitbeat.core.errors import GitbeatError
from gitbeat.core.gate.commands import CommandRunner
from gitbeat.core.gate.input import GateInput
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.checks.without_a_plan import gate_anyone, with_waivers
from gitbeat.core.log.events import PullGated
from gitbeat.core.log.state import State
from gitbeat.core.project.survey import inferred_config
from gitbeat.core.review.anyone import reviewed
from gitbeat.core.verdict import Verdict


def perform(context: Context) -> Outcome:
    state, store, request = context.state, context.store, context.state.pull_gate.request
    assert request and context.runner.forge
    if not store.has(request.head):
        store.fetch(context.runner.forge.pull_ref(request.pull))
    if not store.has(request.base):
        store.fetch("refs/heads/")
    if not (base := store.merge_base(request.head, request.base)):
        raise GitbeatError(
            "The pull request has no commit in common with its base, or was rewritten. Try again."
        )
    shell, config = replace(context.shell("anyone"), trusted=base, scope=request.head), context.config
    if config == Config() and store.read(context.base_head(), CONFIG_PATH) is None:
        config = inferred_config(shell.worktree, base)
    waived = {each.check for each in state.conversation.waivers if each.head == request.head}
    gate = GateInput(
        CommandRunner(replace(shell, commands=config.commands), base),
        config,
        base,
        store.tree_of(request.head),
        commits=store.commits(base, request.head),
        known_secrets=context.runner.redact.known,
    )
    verdict = gate_anyone(gate)
    if request.review:
        agent = context.reader("planner", base)
        verdict = reviewed(verdict, gate, agent, pull_request_text(context.events, request))
    else:
        verdict = _with_earlier_review(verdict, state.pull_gate.result, request.head)
    return Outcome([PullGated(pull=request.pull, head=request.head, verdict=with_waivers(verdict, waived))])


def _with_earlier_review(verdict: Verdict, earlier: PullGated | None, head: str) -> Verdict:
    """Gating the same commit again does not clear what its review found."""
    if not (earlier and earlier.verdict and earlier.head == head):
        return verdict
    checks = [*verdict.checks, *(each for each in earlier.verdict.checks if each.check == "review")]
    return verdict.model_copy(update={"checks": checks, "review": earlier.verdict.review})


def ungated(state: State, reason: str) -> Outcome:
    request = state.pull_gate.request
    assert request
    return Outcome([PullGated(pull=request.pull, head=request.head, problem=reason)])
