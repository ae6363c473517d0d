"""A merge queue waits for each required status on commits of its own."""

import re

from gitbeat.core.heartbeat.forge import StatusState
from gitbeat.core.heartbeat.report.tell import GATE_STATUS
from gitbeat.core.heartbeat.runner import Runner

QUEUE_BRANCHES = "gh-readonly-queue/"


def carry_gate_status(runner: Runner, branch: str, head: str) -> None:
    """Give a queue's commit the status of its pull request, saying which commit was gated."""
    queued = re.fullmatch(rf"{QUEUE_BRANCHES}.+/pr-(\d+)-\w+", branch)
    forge = runner.forge
    if not (queued and forge) or forge.status(head, GATE_STATUS):
        return
    gated = runner.store.head(forge.pull_ref(int(queued[1])))
    status = forge.status(gated, GATE_STATUS) if gated else None
    if gated and status:
        description = f"On {gated[:7]} of #{queued[1]}: {status.summary}"
        state: StatusState = "success" if status.state == "passed" else "failure"
        forge.set_status(head, GATE_STATUS, state=state, description=description)
