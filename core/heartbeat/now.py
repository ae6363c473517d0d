"""What is happening now, and since when. It is shown, and never stored."""

from dataclasses import dataclass
from datetime import datetime

from gitbeat.core.heartbeat.decide import decide
from gitbeat.core.heartbeat.traits import ACTIONS
from gitbeat.core.log.state import State


@dataclass(frozen=True)
class Now:
    what: str
    since: datetime

    def __str__(self) -> str:
        return f"{self.what}, since {self.since:%H:%M} UTC"


def last_known(state: State) -> Now | None:
    """As far as the log tells. Only the runner that holds the claim knows the step within the action."""
    action = decide(state).action
    what = ACTIONS[action].doing if action else ""
    return Now(what, state.since) if what and state.since and state.accounting.claim else None
