"""How the loop treats each action. The action itself is `perform`, in the file of its name under `actions/`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Traits:
    # What a person is told meanwhile. Only a long action has it: one that calls a model or runs the repository's
    # commands. It runs in a thread, and touches neither the journal nor the forge.
    doing: str = ""
    paid: bool = (
        False  # it always calls a model. Others may, and then the meter refuses the call that is not covered
    )
    outward: bool = False  # people see its result, so it acts on a fresh look
    announced: bool = True  # or the status comment would say nothing new, or be out of date again at once

    @property
    def long(self) -> bool:
        return bool(self.doing)


ACTIONS = {
    "close": Traits(announced=False),
    "escalate": Traits(announced=False),
    "answer": Traits("the planner is answering", outward=True),
    "gate_pull": Traits("the gate is running", outward=True),
    "elaborate_phase": Traits("planning the outline's parts", paid=True),
    "plan": Traits("reading the repository and planning", paid=True),
    "commit_plan": Traits("committing the plan", outward=True, announced=False),
    "request_approval": Traits(outward=True, announced=False),
    "sync": Traits("merging or gating what is new on the branches", outward=True),
    "add_fix": Traits(announced=False),
    "amend": Traits("the planner is deciding on an amendment", paid=True),
    "replan_task": Traits("the planner is replanning", paid=True),
    "generate_task": Traits("reading the code for the executor", announced=False),
    "implement_task": Traits("the executor is working", paid=True),
    "verify": Traits("the gate is running", announced=False),
    "commit": Traits(outward=True, announced=False),
    "review": Traits("the planner is reviewing the branch"),
    "dispute": Traits("the planner is ruling on the review's tests"),
    "verify_release": Traits("the release gate is running"),
    "open_pr": Traits(outward=True),
}
