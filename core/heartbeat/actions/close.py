"""Ends the item. The branch and the log stay."""

from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.log.events import Closed
from gitbeat.core.log.ops import abandon


def perform(context: Context) -> Outcome:
    assert context.state.ended
    return Outcome([*abandon(context.state), Closed(reason=context.state.ended.how)])
