"""What is settled when a plan is accepted: each package's risk, and whether the plan waits for a person."""

import posixpath
from collections.abc import Mapping, Sequence

from gitbeat.core.config import Config
from gitbeat.core.log.events import Planned
from gitbeat.core.log.shapes import Actor
from gitbeat.core.log.state import State
from gitbeat.core.markdown import code
from gitbeat.core.packet.risk import planned_risk
from gitbeat.core.paths import is_glob, with_folders
from gitbeat.core.plan.model import Plan, WorkPackage
from gitbeat.core.text import listed


def planned(
    plan: Plan, author: Actor, commit: str, files: Sequence[str], state: State, config: Config
) -> Planned:
    """Return a plan's event. The policy is applied here and recorded, so that `decide` needs no settings."""
    reasons = {
        each.id: planned_risk(each, files, config) or (author.role == "planner" and _sweeping(each, files))
        for each in _pending(plan, state)
    }
    raised = {name: why for name, why in reasons.items() if why}
    risky = bool(raised) or any(each.risk != "L0" for each in plan.work_packages)
    return Planned(
        actor=author,
        plan=plan,
        plan_hash=plan.hash(),
        plan_base_commit=commit,
        seen=state.seq,
        raised=raised,
        needs_approval=_reason(plan, raised, author, state, config),
        needs_review=config.review == "always" or (config.review == "risky" and risky),
    )


def update_reason(packages: Sequence[WorkPackage]) -> str | None:
    """An `update` has the network, so a person reads its line whatever the config says."""
    lines = [code(package.update) for package in packages if package.update]
    return f"it would run {listed(lines, 3)} with the network" if lines else None


def _sweeping(package: WorkPackage, files: Sequence[str]) -> str | None:
    """Return why its scope, or the tests that it declares, make it L2. A folder counts as a glob."""
    if package.scope:
        return "it may change any file"
    folders = with_folders(files) - set(files) if package.changes_tests else set()
    wide = (
        each for each in package.changes_tests if is_glob(each) or posixpath.normpath(each) in {*folders, "."}
    )
    return next((f"it may change any test in {code(entry)}" for entry in wide), None)


def _pending(plan: Plan, state: State) -> list[WorkPackage]:
    return [package for package in plan.work_packages if package.id not in state.done]


def _reason(plan: Plan, raised: Mapping[str, str], author: Actor, state: State, config: Config) -> str | None:
    if update := update_reason(_pending(plan, state)):
        return update
    risky = [each.id for each in _pending(plan, state) if each.risk == "L2" or each.id in raised]
    if risky and config.approval == "risky":
        why = f": {raised[risky[0]]}" if risky[0] in raised else ""
        return f"{listed(risky)} {'is' if len(risky) == 1 else 'are'} high risk (L2{why})"
    return any_plan_waits(state, config, by_the_planner=author.role == "planner")


def any_plan_waits(state: State, config: Config, *, by_the_planner: bool) -> str | None:
    """Return why a plan waits here, whatever it holds."""
    if config.approval == "always":
        return "this repository approves every plan"
    if config.approval == "risky" and by_the_planner and state.conversation.read_untrusted:
        return "the planner read text from people without write permission"
    return None
