"""The planner: plans, replans what is stuck, and answers questions, always from the item's one view."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from posixpath import basename
from typing import TypeVar

from pydantic import BaseModel, Field

from gitbeat.core.agents.blocks import BadBlock
from gitbeat.core.agents.entries import Entry, as_turns, note_entries
from gitbeat.core.agents.judge import MAX_DIFF_CHARS
from gitbeat.core.agents.loop import Agent, user_view
from gitbeat.core.agents.rebind import LESSON, START_CLEAN
from gitbeat.core.agents.tools import Run
from gitbeat.core.agents.view import planner_entries
from gitbeat.core.authored import Authored, dotted
from gitbeat.core.config import Config
from gitbeat.core.languages import language_of
from gitbeat.core.log.events import Asked, Event
from gitbeat.core.log.task import BLOCKED, Task
from gitbeat.core.plan.model import Plan
from gitbeat.core.plan.outline import Outline
from gitbeat.core.plan.validate import Objection, structure
from gitbeat.core.templates import render
from gitbeat.core.text import clip

MANY_NAMESAKES = 10
MAX_LISTED_FILES = 150

M = TypeVar("M", bound=BaseModel)
Objections = Callable[[Plan], Iterable[Objection]]


class Question(Authored):
    question: str = Field(
        min_length=1, description="Everything that you need to ask, with the answer you expect."
    )


class Answer(Authored):
    answer: str = Field(min_length=1, description="Markdown, for a maintainer.")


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


@dataclass(frozen=True)
class Planner:
    agent: Agent
    events: Sequence[Event]
    config: Config
    files: Sequence[str]
    notes: Mapping[str, str]  # by path

    def plan(self, objections: Objections, *, may_keep: bool = False) -> Plan | Outline | Question | Answer:
        kinds: dict[str, type[Plan | Outline | Question | Answer]] = {
            "PLAN": Plan,
            "OUTLINE": Outline,
            "QUESTION": Question,
            **({"ANSWER": Answer} if may_keep else {}),
        }
        return self._run("plan", kinds, objections, may_keep=may_keep)

    def replan(self, task: str, last_diff: str, objections: Objections | None) -> Amendment | TakeOver:
        """Without `objections`, the package is not the plan's, so the plan is not on offer."""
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
    ) -> Amendment | Approach | Question:
        """`outside` is what the attempt changed beyond its scope, and `barred` what no plan can give it."""
        kinds: dict[str, type[Amendment | Approach | Question]] = {
            "PLAN": Amendment,
            "REBIND": Approach,
            "QUESTION": Question,
        }
        values = {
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
    """Every file of a small repository. Of a large one, the folders as deep as fits."""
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
            "/".join(path.split("/")[:depth]) + "/" * (path.count("/") >= depth) for path in files
        )
        if len(groups) <= MAX_LISTED_FILES:
            break
    names = [f"{name} ({size} files)" if name.endswith("/") else name for name, size in groups.items()]
    return ", ".join(" ".join(name.split()) for name in [*names[:MAX_LISTED_FILES], *patterns])
