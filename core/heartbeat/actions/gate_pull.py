"""Gates a pull request as anyone's change."""

from dataclasses import replace

from gitbeat.core.config import CONFIG_PATH, Config
from gitbeat.core.errors import GitbeatError
from gitbeat.core.gate.commands import CommandRunner
from gitbeat.core.gate.input import GateInput
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.checks.anyone import gate_anyone
from gitbeat.core.log.events import PullGated
from gitbeat.core.log.state import State
from gitbeat.core.project.survey import inferred_config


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
    verdict = gate_anyone(gate, waived)
    return Outcome([PullGated(pull=request.pull, head=request.head, verdict=verdict)])


def ungated(state: State, reason: str) -> Outcome:
    request = state.pull_gate.request
    assert request
    return Outcome([PullGated(pull=request.pull, head=request.head, problem=reason)])
