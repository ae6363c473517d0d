"""The planner: plans, replans what is stuck, and answers questions, always from the item's one view."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from posixpath import basename
from typing import Literal, TypeVar

from pydantic import BaseModel, Field

from gitbeat.core.agents.blocks import BadBlock
from gitbeat.core.agents.entries import Entry, as_turns, note_entries
from gitbeat.core.agents.judge import MAX_DIFF_CHARS
from gitbeat.core.agents.loop import Agent, user_view
from gitbeat.core.agents.rebind import LESSON, START_CLEAN
from gitbeat.core.agents.tools import Run
from gitbeat.core.agents.view import planner_entries
from gitbeat.core.agents.workbench import PlannersToolbox
from gitbeat.core.authored import Authored, dotted
from gitbeat.core.config import Config
from gitbeat.core.languages import language_of
from gitbeat.core.log.events import Asked, Event, Planned
from gitbeat.core.log.shapes import Background
from gitbeat.core.log.task import BLOCKED, Task
from gitbeat.core.log.values import Number, RefName
from gitbeat.core.plan.model import Plan
from gitbeat.core.plan.outline import Outline
from gitbeat.core.plan.validate import Objection, structure
from gitbeat.core.templates import render
from gitbeat.core.text import clip

MANY_NAMESAKES = 10
MAX_TOLD_RUNS = 10
MAX_LISTED_FILES = 150
DROPPABLE = (
    "asked",
    "review",
    "suggestion",
    "ci",
)  # Without such a repair, the branch still passes its gate.

M = TypeVar("M", bound=BaseModel)
Objections = Callable[[Plan], Iterable[Objection]]


class Question(Authored):
    question: str = Field(
        min_length=1, description="Everything that you need to ask, with the answer you expect."
    )


class Answer(Authored):
    answer: str = Field(min_length=1, description="Markdown, for a maintainer.")


class NoChange(Authored):
    kind: Literal["answer", "duplicate", "already_fixed", "cannot_reproduce"]
    reply: str = Field(
        min_length=1, description="Markdown for the thread: the answer, or what you found and where."
    )


class Drop(Authored):
    reason: str = Field(min_length=1, description="Markdown for the thread.")


class Backport(Authored):
    pull: Number = Field(description="The merged pull request's number.")
    branch: RefName = Field(description="The branch that is to get its change.")


class Approach(Authored):
    guidance: str = Field(min_length=1, max_length=3000, description="For whoever implements it.")
    start_clean: bool = Field(False, description=START_CLEAN)
    lesson: str = Field("", description=LESSON)


class TakeOver(Approach):
    take_over: bool = Field(False, description="True if your own model should implement it.")


class Amendment(Plan):
    guidance: str = Field("", max_length=3000, description="Only if the executor has more to do.")
    start_clean: bool = Field(False, description=START_CLEAN)
    lesson: str = Field("", description=LESSON)

    @property
    def plan(self) -> Plan:
        return Plan(title=self.title, work_packages=self.work_packages)


PlanReply = Plan | Outline | Question | Answer | NoChange | Backport


@dataclass(frozen=True)
class Planner:
    agent: Agent
    events: Sequence[Event]
    config: Config
    files: Sequence[str]
    notes: Mapping[str, str]  # by path

    @property
    def ran(self) -> list[str]:
        toolbox = self.agent.toolbox
        return toolbox.ran[-MAX_TOLD_RUNS:] if isinstance(toolbox, PlannersToolbox) else []

    def plan(
        self, objections: Objections, *, may_keep: bool, may_end: bool, other_work: Mapping[int, str]
    ) -> PlanReply:
        kinds: dict[str, type[PlanReply]] = {"PLAN": Plan, "OUTLINE": Outline, "QUESTION": Question}
        if may_keep:
            kinds["ANSWER"] = Answer
        if may_end:
            kinds["NOCHANGE"] = NoChange
        if may_backport := may_end and self._has_read_a_pull:
            kinds["BACKPORT"] = Backport
        offers = {"may_keep": may_keep, "may_end": may_end, "may_backport": may_backport}
        return self._run("plan", kinds, objections, other_work=other_work, **offers)

    def mention(
        self, asked: Asked, diff: str, objections: Objections
    ) -> Plan | Outline | Question | Answer | Backport:
        kinds: dict[str, type[Plan | Outline | Question | Answer | Backport]] = {
            "ANSWER": Answer,
            "QUESTION": Question,
        }
        if asked.may in ("plan", "repair"):
            kinds["PLAN"] = Plan
        if asked.may == "plan":
            kinds["OUTLINE"] = Outline
        is_new_work = asked.may == "plan" and not any(isinstance(each, Planned) for each in self.events)
        if may_backport := asked.may == "backport" or (is_new_work and self._has_read_a_pull):
            kinds["BACKPORT"] = Backport
        question, shown = Entry(str(asked.actor), asked.text), Entry("diff", clip(diff, MAX_DIFF_CHARS))
        return self._run(
            "mention",
            kinds,
            objections,
            asked=asked,
            question=question,
            diff=shown,
            may_backport=may_backport,
        )

    @property
    def _has_read_a_pull(self) -> bool:
        for event in self.events:
            if isinstance(event, Background) and any(quote.key.startswith("diff:") for quote in event.quotes):
                return True
        return False

    def replan(self, task: str, last_diff: str, objections: Objections | None) -> Amendment | TakeOver:
        """Ask for a new way with a stuck package.

        Without `objections`, it is not the plan's, so the plan is not on offer.
        """
        kinds: dict[str, type[Amendment | TakeOver]] = {
            "REBIND": TakeOver,
            **({"PLAN": Amendment} if objections else {}),
        }
        diff = Entry("last attempt", clip(last_diff, 12_000))
        return self._run("replan", kinds, objections, task=task, diff=diff, may_split=bool(objections))

    def amend(
        self,
        task: Task,
        last_diff: str,
        outside: Sequence[str],
        barred: Sequence[str],
        objections: Objections,
    ) -> Amendment | Approach | Question | Drop:
        """Ask how to go on.

        `outside` is what the attempt changed beyond its scope, and `barred` what no plan can give it.
        """
        kinds: dict[str, type[Amendment | Approach | Question | Drop]] = {
            "PLAN": Amendment,
            "REBIND": Approach,
            "QUESTION": Question,
        }
        if may_drop := bool(task.fix and task.fix.cause in DROPPABLE):
            kinds["DROP"] = Drop
        values = {
            "may_drop": may_drop,
            "is_blocked": task.last_failure and task.last_failure.check.check == BLOCKED,
            "diff": Entry("last attempt", clip(last_diff, 20_000)),
            "repair": task.fix and Entry("the repair", task.package.model_dump_json(exclude_defaults=True)),
        }
        return self._run("amend", kinds, objections, task=task.id, outside=outside, barred=barred, **values)

    def answer(self, asked: Asked, diff: str) -> str:
        question, shown = Entry(str(asked.actor), asked.text), Entry("diff", clip(diff, MAX_DIFF_CHARS))
        return self._run("ask", {"ANSWER": Answer}, None, asked=asked, question=question, diff=shown).answer

    def _run(
        self, prompt: str, kinds: Mapping[str, type[M]], objections: Objections | None, **values: object
    ) -> M:
        def accept(result: M) -> None:
            if objections and isinstance(result, Plan):
                refuse(result, objections)

        task = render(
            f"agents/prompts/{prompt}.md",
            config=self.config,
            files=_listing(self.files),
            notes=note_entries(self.notes),
            commit=self.agent.toolbox.commit,
            **values,
        )
        view = user_view(
            render("agents/prompts/planner.md", config=self.config, may_run=Run in self.agent.toolbox.tools),
            task,
            as_turns(planner_entries(self.events)),
        )
        result = self.agent.run(view, kinds, accept)
        if isinstance(result, Plan):
            # Where and when a plan runs is a person's choice.
            return result.model_copy(update={"autorun": False, "base_branch": None})
        return result


def refuse(plan: Plan, objections: Objections) -> None:
    """Send a plan back for repair, if anything is wrong with it."""
    if found := list(structure(plan)) or list(objections(plan)):
        raise BadBlock("\n".join(f"{dotted(where)}: {message}" for where, message in found[:20]))


def _listing(files: Sequence[str]) -> str:
    """List every file of a small repository, or the folders of a large one as deep as fits."""
    # Such as one catalogue for each language.
    namesakes = Counter((path.count("/"), basename(path)) for path in files if not language_of(path))
    many = [key for key, number in namesakes.most_common(5) if number >= MANY_NAMESAKES]
    patterns = []
    for key in many:
        paths = [path.split("/") for path in files if (path.count("/"), basename(path)) == key]
        pattern = "/".join(parts[0] if len(set(parts)) == 1 else "*" for parts in zip(*paths, strict=True))
        patterns.append(f"{pattern} ({len(paths)} files)")
    files = [path for path in files if (path.count("/"), basename(path)) not in many]
    for depth in (99, 3, 2, 1):
        groups = Counter(
            "/".join(path.split("/")[:depth]) + ("/" if path.count("/") >= depth else "") for path in files
        )
        if len(groups) <= MAX_LISTED_FILES:
            break
    names = [f"{name} ({size} files)" if name.endswith("/") else name for name, size in groups.items()]
    return ", ".join(" ".join(name.split()) for name in [*names[:MAX_LISTED_FILES], *patterns])
