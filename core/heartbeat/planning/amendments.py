"""Whether a change that the planner makes unasked, to a plan or to a repair, waits for a person."""

from collections.abc import Sequence

from gitbeat.core.config import Config
from gitbeat.core.heartbeat.planning.approval import update_reason
from gitbeat.core.log.events import Planned
from gitbeat.core.log.state import ASKED, State
from gitbeat.core.log.task import Task
from gitbeat.core.packet.risk import high_risk
from gitbeat.core.paths import Scope
from gitbeat.core.plan.model import WorkPackage

MAX_GAINED_FILES = 100
Packages = Sequence[WorkPackage]


def plan_waits(event: Planned, state: State, files: Sequence[str]) -> str | None:
    """Return why an amended plan waits. `event` holds the repository's policy on it, as if it were the first."""
    old = [task.package for task in state.tasks.values() if not task.commit and not task.fix]
    new = [package for package in event.plan.work_packages if package.id not in state.done]
    if always := update_reason(new) or _loosened(old, new, files):
        return always
    if not (_gained(old, new) or _terms(new) - _terms(old) or _risks(new)[1] != _risks(old)[1]):
        return None  # the same work, cut or worded differently
    vouched = "it amends a plan that a person wrote or approved" if state.planning.vouched else None
    return event.needs_approval or vouched


def repair_waits(
    task: Task, new: WorkPackage, state: State, config: Config, files: Sequence[str]
) -> str | None:
    assert task.fix
    gained = _gained([task.package], [new])
    if always := update_reason([new]) or _loosened([task.package], [new], files):
        return always
    if not gained:
        return None
    if config.approval == "always":
        return "this repository approves every plan"
    if config.approval == "risky":
        wider = Scope(gained)
        if why := high_risk([*gained, *(path for path in files if path in wider)], config):
            return f"{task.id} becomes high risk (L2: {why})"
        if state.conversation.read_untrusted:
            return "the planner read text from people without write permission"
    unasked = task.fix.cause not in ASKED and state.planning.vouched
    return "it goes beyond a plan that a person wrote or approved" if unasked else None


def _loosened(old: Packages, new: Packages, files: Sequence[str]) -> str | None:
    """Return how an amendment asks for less. Whatever the policy, a model must not pass the gate by moving it."""
    if not _terms(old) <= _terms(new):
        return "the amendment drops or changes a criterion"
    if not _declared(new) <= _declared(old):
        return "the amendment lets more tests change, or go unproved"
    if any(after < before for after, before in zip(_risks(new), _risks(old), strict=True)):
        return "the amendment lowers the risk"
    wider, before = Scope(_gained(old, new)), _scope(old)
    reached = sum(path in wider and path not in before for path in files) if wider.entries else 0
    if reached > MAX_GAINED_FILES or any(entry.startswith("*") for entry in wider.entries):
        return "the amendment opens up much of the repository"
    return None


def _scope(packages: Packages) -> Scope:
    return Scope(entry for package in packages for entry in package.owned.entries)


def _gained(old: Packages, new: Packages) -> list[str]:
    allowed = _scope(old)
    if "**" in allowed.entries:
        return []
    return [
        entry
        for entry in _scope(new).entries
        if entry not in allowed.entries and ("**" in entry or entry not in allowed)
    ]


def _terms(packages: Packages) -> set[tuple[str, str | None]]:
    criteria = {(each.statement, each.verify) for package in packages for each in package.criteria}
    return criteria | {
        (package.prompt.test_strategy, None) for package in packages if package.prompt.test_strategy
    }


def _declared(packages: Packages) -> set[str]:
    holding = (each.statement for package in packages for each in package.criteria if each.holds_already)
    return {*holding, *(entry for package in packages for entry in package.changes_tests)}


def _risks(packages: Packages) -> tuple[str, str]:
    risks = [package.risk for package in packages]
    return min(risks), max(risks)
