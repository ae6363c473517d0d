"""Lists a repository's open work items."""

import logging

from gitbeat.core.log.fold import fold
from gitbeat.core.log.local_logs import fetch_logs, says_closed
from gitbeat.core.log.ref import UnreadableLog, read_events
from gitbeat.core.log.state import State
from gitbeat.core.workspace.store import Store

logger = logging.getLogger(__name__)

# Each store's open items by their logs' heads, as last listed, so that only a log that moved is read again.
_listed: dict[str, dict[str, State]] = {}


def open_items(store: Store) -> list[State]:
    """Return the states of the open items. They are shared, and must not be changed."""
    heads = fetch_logs(store).values()
    # Most logs are closed, and STATE.yaml says so without their events being read.
    known = _listed.get(store.id, {})
    open_heads = (head for head in heads if not says_closed(store, head))
    _listed[store.id] = states = {head: known.get(head) or _state_at(store, head) for head in open_heads}
    return [state for state in states.values() if state.thread]


def _state_at(store: Store, head: str) -> State:
    try:
        return fold(read_events(store, head))
    except UnreadableLog as error:
        logger.warning("%s", error)
        return State()
