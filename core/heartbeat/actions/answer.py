"""Has the planner answer a question or review the work, changing nothing."""

from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.log import events as ev
from gitbeat.core.log.shapes import Debrief
from gitbeat.core.log.state import State


def perform(context: Context) -> Outcome:
    state = context.state
    asked, store, commit, diff = state.conversation.asks[0], context.store, context.tip, b""
    if asked.pull_base and asked.pull_head:
        if not store.has(asked.pull_head) and context.runner.forge and state.thread:
            store.fetch(context.runner.forge.pull_ref(state.thread))
        diff = store.patch(
            store.merge_base(asked.pull_base, asked.pull_head) or asked.pull_base, asked.pull_head
        )
        # A fork's files are never checked out: an agent's CLI would obey the settings among them.
        commit = commit if asked.from_fork else asked.pull_head
    elif asked.mode == "advisory" and state.branch.start and state.branch.head:
        diff = store.patch(state.branch.start, state.branch.head)
    text = context.planner(commit).answer(asked, diff.decode(errors="replace"))
    answered = ev.Answered(actor=context.the_planner, op=asked.op, text=text, where=asked.where)
    return Outcome([answered, _finished(asked, "done")])


def unanswered(state: State, reason: str) -> Outcome:
    """A question that cannot be answered does not stop the work."""
    asked = state.conversation.asks[0]
    return Outcome([ev.Answered(op=asked.op, text=reason, where=asked.where), _finished(asked, "failed")])


def _finished(asked: ev.Asked, outcome: ev.OpOutcome) -> ev.OpFinished:
    return ev.OpFinished(op=asked.op, outcome=outcome, debrief=Debrief(intent=asked.intent))
