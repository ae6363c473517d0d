"""Runs the rows of the table. It owns the repeats, the time, and the list of what was not reached."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Generic, Literal, NamedTuple, TypeVar

from gitbeat.core.gate.crosswise.comparison import Comparison
from gitbeat.core.gate.crosswise.places import grouped, selecting
from gitbeat.core.gate.crosswise.tests import Test
from gitbeat.core.gate.experiments.outcomes import State, states
from gitbeat.core.gate.runs import Run
from gitbeat.core.languages.runners.results import Selection, TestResult
from gitbeat.core.markdown import code
from gitbeat.core.text import listed, one_line

# An edited tree may hang. It gets this many times what the change's own tree took, and some seconds to spare.
PATIENCE, SPARE_SECONDS = 4, 10
MAX_RESTARTS = 10  # after a test has crashed its runner, for the tests that were still to come
UNSTEADY = "the result differs from run to run, or when the test runs by itself"

Subject = TypeVar("Subject", bound=Test)
Form = Literal["old", "new"]


class Expected(NamedTuple):
    wanted: set[State]  # At least one row must be in one of these states, and only such rows go on.
    forbidden: set[State]


PASSES = Expected({"passed"}, {"failed", "skipped", "unloaded"})
FAILS = Expected({"failed"}, set())
DOES_NOT_LOAD = Expected({"unloaded"}, set())
BREAKS = Expected({"failed", "unloaded", "absent"}, set())


@dataclass(frozen=True)
class Trial(Generic[Subject]):
    """One run on an edited tree. `edit` returns that tree, or None if there is nothing to edit."""

    edit: Callable[[Comparison, Sequence[Subject]], str | None]
    form: Form  # which form of the tests that tree holds
    expected: Expected
    twice: bool = False


@dataclass(frozen=True)
class Experiment(Generic[Subject]):
    shows: str  # a kind of finding, a test's result, or "doubt" for something that could not be told
    says: str
    applies: Callable[[Comparison, Subject], object]
    steps: Sequence[Trial[Subject]]
    control: Form | None = None  # This form must pass on its own side, in the same company.
    one_by_one: bool = False


@dataclass(frozen=True)
class Conclusion(Generic[Subject]):
    experiment: Experiment[Subject]
    subject: Subject
    rows: dict[Form, list[TestResult]]  # those that behaved as every step expected
    log: str = ""  # what the last run in which it failed printed


@dataclass
class TableResult(Generic[Subject]):
    concluded: dict[Subject, Conclusion[Subject]] = field(default_factory=dict)
    doubts: dict[Subject, str] = field(default_factory=dict)  # why nothing could be concluded


class Experimenter:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self._doubts: dict[tuple[str, str], dict[str, None]] = {}
        self._deadline, self._setting = 0.0, ""
        self._content = cache(lambda path: comparison.diff.store.read(comparison.diff.tree, path) or b"")

    def on(self, comparison: Comparison) -> "Experimenter":
        """Return a runner for another comparison, which adds to the same list of what was not reached."""
        other = Experimenter(comparison)
        other._doubts = self._doubts
        return other

    @property
    def not_checked(self) -> list[str]:
        return [
            f"{question}, for {listed(names, 3)}: {why}." for (question, why), names in self._doubts.items()
        ]

    def run(
        self,
        question: str,
        table: Sequence[Experiment[Subject]],
        subjects: Sequence[Subject],
        setting: str = "",
    ) -> TableResult[Subject]:
        """Try the rows in order, each on the subjects that no earlier one has settled.

        `setting` names the key of the config that bounds their time, which is by default `commands.timeout`.
        """
        config = self.comparison.gate.config
        seconds = getattr(config, setting) if setting else self._most_seconds
        self._deadline, self._setting = time.monotonic() + seconds, setting or "commands.timeout"
        outcome = TableResult[Subject]()
        for experiment in table:
            settled = {*outcome.concluded, *outcome.doubts}
            waiting = (each for each in subjects if each not in settled)
            chosen = [each for each in waiting if experiment.applies(self.comparison, each)]
            for batch in [[each] for each in chosen] if experiment.one_by_one else [chosen]:
                for found in self._try(experiment, batch, outcome.doubts):
                    if experiment.shows == "doubt":
                        outcome.doubts[found.subject] = experiment.says
                    else:
                        outcome.concluded[found.subject] = found
        for subject, why in outcome.doubts.items():
            name = code(one_line(subject.name, 80)) if subject.name else "the suite"
            self._doubts.setdefault((question, why), {})[name] = None
        return outcome

    def crossed(self, tree: str, selection: Selection | None, attempt: int = 1) -> Run:
        """Run the suite on an edited tree. A first attempt may be part of a larger one that was made already."""
        commands, head = self.comparison.gate.commands, self.comparison.head
        if attempt == 1 and (earlier := commands.including(tree, head.line, selection)):
            return earlier
        timeout = min(self._most_seconds, round(SPARE_SECONDS + PATIENCE * head.seconds))
        return commands.test(tree, head.line, selection, attempt=attempt, timeout=timeout)

    @property
    def _most_seconds(self) -> int:
        """Return the limit for experiments. A suite that could outlast `commands.timeout` may do so again."""
        commands = self.comparison.gate.config.commands
        if "timeout" in commands.model_fields_set:
            return commands.timeout
        return max(commands.timeout, round(2 * self.comparison.head.seconds))

    def _try(
        self, experiment: Experiment[Subject], subjects: Sequence[Subject], doubts: dict[Subject, str]
    ) -> list[Conclusion[Subject]]:
        left = [
            Conclusion(experiment, each, {"old": each.passed_before, "new": each.passes_now})
            for each in subjects
        ]
        for step in experiment.steps:
            left = list(self._take(step, left, 1, doubts))
        repeats = [step for step in experiment.steps if step.twice]
        if experiment.control:
            side = self.comparison.diff.base if experiment.control == "old" else self.comparison.diff.tree
            repeats.append(Trial(lambda *_: side, experiment.control, PASSES))
        for step in repeats:
            steady = list(self._take(step, left, 2, doubts))
            for subject in {each.subject for each in left} - {each.subject for each in steady}:
                doubts.setdefault(subject, UNSTEADY)
            left = steady
        return left

    def _take(
        self,
        step: Trial[Subject],
        candidates: list[Conclusion[Subject]],
        attempt: int,
        doubts: dict[Subject, str],
    ) -> Iterator[Conclusion[Subject]]:
        """Yield the candidates that behave as the step expects."""
        subjects = [each.subject for each in candidates]
        if not (subjects and (tree := step.edit(self.comparison, subjects))):
            return
        if time.monotonic() > self._deadline:
            doubts.update(dict.fromkeys(subjects, f"the time that `{self._setting}` allows ran out"))
            return
        rows = [row for each in candidates for row in each.rows[step.form]]
        seen = self._observe(tree, step.form, rows, attempt)
        for candidate in candidates:
            own = [(row, *seen[id(row)]) for row in candidate.rows[step.form]]
            if not step.expected.forbidden.isdisjoint(state for _, state, _ in own):
                continue
            matching = [(row, run) for row, state, run in own if state in step.expected.wanted]
            stopped = next((run for _, state, run in own if state == "unreached"), None)
            if stopped and (step.expected is PASSES or not matching):
                ending = f"{stopped.step or 'its run'} {stopped.ending or 'ended early'}"
                why = stopped.unreadable.rstrip(".") or ending
                doubts[candidate.subject] = why[0].lower() + why[1:]
            elif matching:
                log = candidate.log if step.expected is PASSES else matching[0][1].log
                kept = {step.form: [row for row, _ in matching]}
                yield replace(candidate, rows=candidate.rows | kept, log=log)

    def _observe(
        self, tree: str, form: Form, rows: list[TestResult], attempt: int
    ) -> dict[int, tuple[State, Run]]:
        """Return each row's state, and the run that showed it, by the row's `id()`."""
        plain = self.comparison.base if form == "old" else self.comparison.head
        seen: dict[int, tuple[State, Run]] = {}
        for _ in range(MAX_RESTARTS):
            run = self.crossed(tree, self._selecting(rows), attempt)
            seen |= {id(row): (state, run) for row, state in zip(rows, states(rows, plain, run), strict=True)}
            unreached = [row for row in rows if seen[id(row)][0] == "unreached"]
            if run.cut_short or len(unreached) in (0, len(rows)):
                break
            rows = unreached
        return seen

    def _selecting(self, rows: list[TestResult]) -> Selection | None:
        """Select these rows. A name that its file lacks is computed and may vary, so the whole file runs."""
        functions = (first for first, *_ in grouped(rows, lambda row: row.function).values())
        return selecting(
            row if row.names and row.names[-1].encode() in self._content(row.path) else row._replace(names=())
            for row in functions
        )
