"""What an amendment and a replan share: the planner's answer about one package, as events."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitbeat.core.agents.planner import Amendment, Approach
from gitbeat.core.heartbeat.actions.accept import accept_plan
from gitbeat.core.heartbeat.actions.attempts import last_tree, outside
from gitbeat.core.heartbeat.actions.context import Context, Outcome
from gitbeat.core.heartbeat.actions.dry_run_criteria import against_plan
from gitbeat.core.heartbeat.planning.objections import unchanged
from gitbeat.core.log import events as ev
from gitbeat.core.log.shapes import Actor
from gitbeat.core.log.task import BLOCKED, Task
from gitbeat.core.paths import Scope
from gitbeat.core.plan.model import Plan, WorkPackage
from gitbeat.core.plan.validate import Objection
from gitbeat.core.text import one_line
from gitbeat.core.workspace.repository import touched


def against_revision(context: Context, task: Task, files: Sequence[str], plan: Plan) -> Iterator[Objection]:
    if all(package.id in context.state.done for package in plan.work_packages):
        yield ("work_packages",), f"Nothing is left to do the work of {task.id}."
    elif task.package in plan.work_packages:
        yield ("work_packages",), f"{task.id} is as it was. Change it, split it, or give a REBIND."
    else:
        yield from against_plan(context, files, plan)


def revise(context: Context, task: Task, answer: Amendment) -> tuple[Outcome, list[str]]:
    """Apply the planner's revision, and return its outcome with the ids of the packages that it changed or added."""
    plan = answer.plan
    same = unchanged(context.state, plan)
    outcome = accept_plan(context, plan, amends=True)
    events = [*outcome.events, *advice(context, task, answer)]
    for package in (each for each in plan.work_packages if each.id == task.id):
        events += resubmission(context, task, package, answer)
    return replace(outcome, events=events), [each.id for each in plan.work_packages if each.id not in same]


def advice(context: Context, task: Task, answer: Approach | Amendment) -> list[ev.Event]:
    actor, guidance = context.the_planner, answer.guidance
    given = ev.Rebound(actor=actor, task=task.id, guidance=guidance, start_clean=answer.start_clean)
    return [*([given] if guidance or answer.start_clean else []), *lesson(actor, answer.lesson)]


def lesson(author: Actor, text: str) -> list[ev.Event]:
    return [ev.Learned(actor=author, text=one_line(text, 300))] if text.strip() else []


def resubmission(context: Context, task: Task, package: WorkPackage, answer: Amendment) -> list[ev.Event]:
    """Send the kept tree to the gate again, if leave to change a file was all that it lacked."""
    failure, tree = task.last_failure, last_tree(context, task)
    if (
        not (failure and tree)
        or answer.start_clean
        or package.update
        or outside(context, package, failure.packet.base, tree)
    ):
        return []
    if failure.check.check == BLOCKED:
        changed, needs = (
            touched(context.store.changes(failure.packet.base, tree)),
            failure.result.report.needs,
        )
        is_written = needs and all(any(path in Scope([need]) for path in changed) for need in needs)
        return [ev.Resubmitted(task=task.id)] if is_written and not answer.guidance else []
    return [ev.Resubmitted(task=task.id)] if failure.check.check == "scope" else []
