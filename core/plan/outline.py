"""A large request's outline, what each of its assignments comes to, and their merge into one plan."""

from collections.abc import Collection, Iterator, Mapping
from itertools import count
from typing import Self

from pydantic import Field, model_validator

from gitbeat.core.authored import Authored
from gitbeat.core.plan.cycles import closes_a_cycle
from gitbeat.core.plan.model import MAX_PACKAGES, Id, Plan, WorkPackage

MAX_PACKAGES_EACH = 5


class Assignment(Authored):
    id: Id = Field(description="Such as P1-A2.")
    name: str = Field(min_length=1)
    goal: str = Field(min_length=1)


class Phase(Authored):
    id: Id = Field(description="Such as P1.")
    goal: str = Field(min_length=1)
    scope: str = Field(min_length=1)
    approach: str = Field(min_length=1)
    assignments: list[Assignment] = Field(min_length=1, description="Each is planned by a model of its own.")


class Outline(Authored):
    title: str = Field(min_length=1)
    phases: list[Phase] = Field(min_length=1)

    @model_validator(mode="after")
    def _fits_one_plan(self) -> Self:
        ids = [phase.id for phase in self.phases] + [each.id for each in self.assignments]
        if len(set(ids)) < len(ids):
            raise ValueError("Each phase and assignment needs an id of its own.")
        if len(self.assignments) * MAX_PACKAGES_EACH > MAX_PACKAGES:
            raise ValueError("There are too many assignments for one plan. Join those that are alike.")
        return self

    @property
    def assignments(self) -> list[Assignment]:
        return [each for phase in self.phases for each in phase.assignments]


class Elaboration(Authored):
    approach: str = Field(min_length=1)
    notes: str | None = Field(
        None,
        description="On dependencies and overlap with other assignments. Each package's executor reads it.",
    )
    work_packages: list[WorkPackage] = Field(
        min_length=1,
        max_length=MAX_PACKAGES_EACH,
        description="One to five. They may depend on assignment ids.",
    )


def merge(
    outline: Outline, results: Mapping[str, Elaboration], taken: Collection[str]
) -> tuple[Plan, list[str]]:
    """Return the renumbered plan, and the dependencies between assignments that were dropped to break a cycle."""
    parts = [
        (phase, each.id, package)
        for phase in outline.phases
        for each in phase.assignments
        for package in results[each.id].work_packages
    ]
    free = (f"WP{n:02}" for n in count(1) if f"WP{n:02}" not in taken)
    number = {(name, package.id): next(free) for _, name, package in parts}
    dropped = list(_cycle_breakers(outline, results))
    packages = []
    for phase, name, package in parts:
        needs = [number[name, need] for need in package.dependencies if (name, need) in number]
        others = [need for need in _outside(package, results[name]) if (name, need) not in dropped]
        needs += [number[other, each.id] for other in others for each in results[other].work_packages]
        context = "\n\n".join(filter(None, (package.prompt.context, results[name].notes))) or None
        prompt = package.prompt.model_copy(update={"context": context})
        update = {"id": number[name, package.id], "dependencies": needs, "phase": phase.id, "prompt": prompt}
        packages.append(package.model_copy(update=update))
    return Plan(title=outline.title, work_packages=packages), [f"{name} on {need}" for name, need in dropped]


def _outside(package: WorkPackage, result: Elaboration) -> list[str]:
    own = {each.id for each in result.work_packages}
    return [need for need in package.dependencies if need not in own]


def _cycle_breakers(outline: Outline, results: Mapping[str, Elaboration]) -> Iterator[tuple[str, str]]:
    """Yield the links to drop. Leaves do not see each other, so two can each name the other."""
    graph: dict[str, set[str]] = {}
    # Later assignments go first, so a cycle loses the link that points ahead.
    for name in reversed([each.id for each in outline.assignments]):
        result = results[name]
        for need in dict.fromkeys(need for each in result.work_packages for need in _outside(each, result)):
            if closes_a_cycle(graph, name, need):
                yield name, need
            else:
                graph.setdefault(name, set()).add(need)
