"""An outline on its way to becoming a plan."""

from collections import Counter
from dataclasses import dataclass, field

from gitbeat.core.plan.outline import Assignment, Elaboration, Outline, Phase

MAX_TRIES = 2


@dataclass
class Draft:
    outline: Outline
    seen: int
    results: dict[str, Elaboration] = field(default_factory=dict)
    stubs: dict[str, str] = field(default_factory=dict)  # each with why its leaf failed
    tries: Counter[str] = field(default_factory=Counter)
    completed: set[str] = field(default_factory=set)
    hints: list[str] = field(default_factory=list)

    @property
    def next_phase(self) -> Phase | None:
        return next((phase for phase in self.outline.phases if phase.id not in self.completed), None)

    @property
    def to_elaborate(self) -> list[tuple[Phase, Assignment]]:
        """Return what the next phase has not tried or, after the last, the stubs that have their retry left."""
        phases, tries = ([self.next_phase], 1) if self.next_phase else (self.outline.phases, MAX_TRIES)
        return [
            (phase, each)
            for phase in phases
            for each in phase.assignments
            if each.id not in self.results and self.tries[each.id] < tries
        ]

    @property
    def blocked(self) -> bool:
        return bool(self.stubs and not self.next_phase and not self.to_elaborate)
