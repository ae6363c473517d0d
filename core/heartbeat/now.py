"""Says what is happening now, for the thread, the terminal and the dashboard alike. It is never stored."""

from gitbeat.core import clock
from gitbeat.core.heartbeat.action_table import ACTIONS
from gitbeat.core.heartbeat.decide import decide
from gitbeat.core.log.state import State


def now_doing(state: State) -> str:
    action, claim = decide(state).action, state.accounting.claim
    if not (action and ACTIONS[action].long):
        return ""
    if claim and state.since and claim.expires > clock.now():
        return f"{ACTIONS[action].doing}, since {state.since:%H:%M} UTC"
    return "waiting for a worker" if state.thread else ""
