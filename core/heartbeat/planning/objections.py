"""Why a plan goes back to its author, though its shape is sound."""

from collections.abc import Iterator, Sequence

from gitbeat.core.config import Config
from gitbeat.core.log.state import State
from gitbeat.core.packet.risk import planned_risk
from gitbeat.core.packet.taskbook import overrun
from gitbeat.core.plan.model import Plan
from gitbeat.core.plan.validate import Objection, readiness


def unchanged(state: State, plan: Plan) -> list[str]:
    return [p.id for p in plan.work_packages if (task := state.tasks.get(p.id)) and task.package == p]


def objections(state: State, config: Config, files: Sequence[str], plan: Plan) -> Iterator[Objection]:
    same = unchanged(state, plan)
    yield from readiness(plan, files, config, same)
    yield from rewrites(state, plan)
    for index, package in enumerate(plan.work_packages):
        where = ("work_packages", index)
        if package.id in same or package.id in state.done:
            continue
        if package.id.upper().startswith("FIX"):
            yield where, "Ids that start with FIX are the orchestrator's. Use WP and a number."
        elif too_long := overrun(package, planned_risk(package, files, config), config):
            yield where, too_long


def rewrites(state: State, plan: Plan) -> Iterator[Objection]:
    """A committed package never runs again, so a change to it would silently come to nothing."""
    for index, package in enumerate(plan.work_packages):
        if (task := state.tasks.get(package.id)) and task.commit and task.package != package:
            message = f"{package.id} is committed. Leave it as it was, and use a new id."
            yield ("work_packages", index), message
