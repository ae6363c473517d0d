"""Opens the pull request, unless an earlier try already did, and asks whoever gave the command for review."""

import contextlib

from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.forge import Refused
from gitbeat.core.heartbeat.report.pull import new_body
from gitbeat.core.heartbeat.report.pull_template import read_template
from gitbeat.core.heartbeat.report.titles import subject
from gitbeat.core.log.events import PullOpened
from gitbeat.core.log.state import State


def perform(context: Context) -> Outcome:
    state, forge, store = context.state, context.runner.forge, context.store
    request = state.first_request
    assert forge and request
    if not (pull := forge.find_pull(state.branch.name)):
        template = read_template(store, context.base_head(), forge)
        title = subject(_title(state), context.config)
        body = new_body(state, template, context.log_head)
        pull = forge.open_pull(
            state.branch.name, state.branch.base, title, body, draft=bool(state.objections)
        )
    # Only a thread gives a login. GitHub refuses when that is the bot's own.
    if request.source and request.actor.name:
        with contextlib.suppress(Refused):
            forge.request_review(pull.number, request.actor.name)
    return Outcome(
        [PullOpened(number=pull.number, url=pull.url, draft=pull.draft and bool(state.objections))]
    )


def _title(state: State) -> str:
    if state.pick:
        return f"{state.pick.title} (backport to {state.branch.base})"
    assert state.planning.plan
    return state.planning.plan.title or state.title or state.planning.plan.headline
