"""Merges, closes and deletions."""

from collections.abc import Sequence

from gitbeat.core.heartbeat.forge import Thread
from gitbeat.core.log import events as ev
from gitbeat.core.log.state import State


def endings(state: State, threads: Sequence[Thread]) -> list[ev.Event]:
    if not state.seq:
        return []
    if state.ended:
        pull = state.branch.pull
        by_its_pull = pull and state.ended.how == "closed" and state.ended.where == pull.number
        return [ev.Reopened()] if by_its_pull and all(thread.open for thread in threads) else []
    # The pull request first: merging it closes the issue too.
    for thread in reversed(threads):
        if thread.deleted:
            return [ev.Ended(how="deleted", where=thread.number)]
        if not thread.open:
            merged = thread.pull and thread.pull.merged
            return [ev.Ended(how="merged" if merged else "closed", where=thread.number)]
    return []
