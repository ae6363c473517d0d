"""How the loop treats each action. The action itself is `perform`, in the file of its name under `actions/`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Action:
    # What a person is told meanwhile. Only a long action has it: one that calls a model or runs the repository's
    # commands. It runs in a thread, and touches neither the journal nor the forge.
    doing: str = ""
    # It always calls a model. Others may, and then the meter refuses the call that is not covered.
    paid: bool = False
    outward: bool = False  # People see its result, so it acts on a fresh look.
    announced: bool = True  # Otherwise the status comment would say nothing new, or be out of date at once.

    @property
    def long(self) -> bool:
        return bool(self.doing)


ACTIONS = {
    "close": Action(announced=False),
    "escalate": Action(announced=False),
    "answer": Action("the planner is answering", outward=True),
    "gate_pull": Action("the gate is running", outward=True),
    "elaborate_phase": Action("planning the outline's parts", paid=True),
    "plan": Action("reading the repository and planning", paid=True),
    "commit_plan": Action("committing the plan", outward=True, announced=False),
    "request_approval": Action(outward=True, announced=False),
    "sync": Action("merging or gating what is new on the branches", outward=True),
    "locate": Action(outward=True, announced=False),
    "start_backport": Action(outward=True, announced=False),
    "add_fix": Action("preparing a repair", announced=False),
    "amend": Action("the planner is deciding on an amendment", paid=True),
    "replan_task": Action("the planner is replanning", paid=True),
    "generate_task": Action("reading the code for the executor", announced=False),
    "implement_task": Action("the executor is working", paid=True),
    "verify": Action("the gate is running", announced=False),
    "commit": Action(outward=True, announced=False),
    "review": Action("the planner is reviewing the branch"),
    "dispute": Action("the planner is ruling on the review's tests"),
    "verify_release": Action("the release gate is running"),
    "open_pr": Action(outward=True),
}
