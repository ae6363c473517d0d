"""What is happening now, and since when. It is shown, and never stored."""

from dataclasses import dataclass
from datetime import datetime

from gitbeat.core.heartbeat.decide import decide
from gitbeat.core.log.state import State

_ACTIONS = {
    "answer": "the planner is answering",
    "gate_pull": "the gate is running",
    "plan": "reading the repository and planning",
    "elaborate_phase": "planning the outline's parts",
    "commit_plan": "committing the plan",
    "sync": "merging or gating what is new on the branches",
    "amend": "the planner is deciding on an amendment",
    "replan_task": "the planner is replanning",
    "generate_task": "reading the code for the executor",
    "implement_task": "the executor is working",
    "verify": "the gate is running",
    "review": "the planner is reviewing the branch",
    "verify_release": "the release gate is running",
}


@dataclass(frozen=True)
class Now:
    what: str
    since: datetime

    def __str__(self) -> str:
        return f"{self.what}, since {self.since:%H:%M} UTC"


def last_known(state: State) -> Now | None:
    """As far as the log tells. Only the runner that holds the claim knows the step within the action."""
    what = _ACTIONS.get(decide(state).action or "")
    return Now(what, state.since) if what and state.since and state.accounting.claim else None
