"""What is settled when a plan is accepted: each package's risk, and whether the plan waits for a person."""

from collections.abc import Mapping, Sequence

from gitbeat.core.config import Config
from gitbeat.core.log.events import Planned
from gitbeat.core.log.shapes import Actor
from gitbeat.core.log.state import State
from gitbeat.core.packet.risk import planned_risk
from gitbeat.core.paths import Scope
from gitbeat.core.plan.model import Plan, WorkPackage
from gitbeat.core.text import listed


def planned(
    plan: Plan, author: Actor, commit: str, files: Sequence[str], state: State, config: Config
) -> Planned:
    """The policy is applied here and recorded, so that `decide` needs no settings."""
    raised = {each.id: why for each in _pending(plan, state) if (why := planned_risk(each, files, config))}
    return Planned(
        actor=author,
        plan=plan,
        plan_hash=plan.hash(),
        plan_base_commit=commit,
        seen=state.seq,
        raised=raised,
        needs_approval=_reason(plan, raised, author, state, config),
    )


def replan_reason(plan: Plan, state: State) -> str | None:
    """Whatever the policy: a model must not get past the gate by moving it."""
    old = [task.package for task in state.tasks.values() if not task.commit and not task.fix]
    new = _pending(plan, state)
    allowed = Scope(entry for package in old for entry in package.owned.entries)
    entries = [entry for package in new for entry in package.owned.entries]
    if any(entry not in allowed.entries and ("**" in entry or entry not in allowed) for entry in entries):
        return "the replan widens the scope"
    if _terms(old) != _terms(new):
        return "the replan changes acceptance"
    before, after = ([package.risk for package in packages] for packages in (old, new))
    if min(after) < min(before) or max(after) != max(before):
        return "the replan changes the risk"
    return None


def _terms(packages: Sequence[WorkPackage]) -> set[tuple[str, str | None]]:
    criteria = {(each.statement, each.verify) for package in packages for each in package.criteria}
    return criteria | {
        (package.prompt.test_strategy, None) for package in packages if package.prompt.test_strategy
    }


def _pending(plan: Plan, state: State) -> list[WorkPackage]:
    return [package for package in plan.work_packages if package.id not in state.done]


def _reason(plan: Plan, raised: Mapping[str, str], author: Actor, state: State, config: Config) -> str | None:
    if config.approval != "risky":
        return "this repository approves every plan" if config.approval == "always" else None
    if risky := [each.id for each in _pending(plan, state) if each.risk == "L2" or each.id in raised]:
        why = f": {raised[risky[0]]}" if risky[0] in raised else ""
        return f"{listed(risky)} {'is' if len(risky) == 1 else 'are'} high risk (L2{why})"
    if author.role == "planner" and state.conversation.read_untrusted:
        return "the planner read text from people without write permission"
    return None
