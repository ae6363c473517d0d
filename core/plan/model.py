"""`wps.yaml`: the one authored form of a plan. Runtime state is never in it."""

import hashlib
import heapq
import json
import re
import shlex
from collections.abc import Sequence
from graphlib import TopologicalSorter
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from gitbeat.core.authored import Authored
from gitbeat.core.config import Commands
from gitbeat.core.paths import RepoPath, Scope

MAX_PACKAGES = 500

Risk = Literal["L0", "L1", "L2"]


class ForPeople:
    """Marks a field that the planner is not told about."""


def _usable_as_file_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,39}", name) or ".." in name:
        raise ValueError(f"`{name}` cannot be an id. Use letters, digits and dashes, such as WP01 or AC-01.")
    return name


Id = Annotated[str, AfterValidator(_usable_as_file_name)]


class Criterion(Authored):
    id: Id = Field(description="Such as AC-01.")
    statement: str = Field(min_length=1, description="What must be true.")
    verify: str | None = Field(
        None, description='A test id, a shell command, or "manual: …". Without it, a model judges the diff.'
    )
    holds_already: bool = Field(False, description="True if it guards what works today, as in a refactoring.")

    @property
    def kind(self) -> Literal["judged", "manual", "test", "command"]:
        if not self.verify:
            return "judged"
        if self.verify.lower().startswith("manual:"):
            return "manual"
        first, *rest = self.verify.split()
        is_program = first.startswith("./") or first.endswith(".sh") or first in ("pytest", "ctest", "rspec")
        names_a_test = not rest and not is_program and re.search("(?i)test|spec", first)
        return "test" if "::" in first or names_a_test else "command"

    def command(self, commands: Commands) -> str | None:
        """The shell line that checks it, if there is one."""
        if self.kind == "test" and commands.test_one:
            # The id is quoted here, so quotes that a person put around `{id}` would undo that.
            quoted = shlex.quote(_as_taken_by(commands.test_one, self.verify or ""))
            return re.sub(r"""(["']?)\{id\}\1""", lambda _: quoted, commands.test_one)
        return self.verify if self.kind == "command" else None


def _as_taken_by(line: str, test: str) -> str:
    """gitbeat prints ids with `::`, where unittest and Django take only dotted names."""
    path, is_inside, rest = test.partition(".py::")
    takes_dots = re.search(r"-m (?:unittest|django test)\b|(?:manage\.py|django-admin) test\b", line)
    return re.sub("/|::", ".", f"{path.removeprefix('./')}.{rest}") if is_inside and takes_dots else test


class Step(Authored):
    id: Id = Field(description="Such as T001.")
    description: str = Field(min_length=1, description="What to do.")
    guidance: str | None = Field(None, description="What helps in doing it.")


class Prompt(Authored):
    objective: str = Field(min_length=1, description="The result, in one sentence.")
    context: str | None = Field(None, description="What the executor cannot learn from the code.")
    scope_note: Annotated[str | None, ForPeople] = Field(None, description="The scope, in words.")
    non_goals: list[str] = Field([], description="What to leave alone, each as a noun phrase.")
    steps: Annotated[list[Step], ForPeople] = Field([], description="Steps, where their order matters.")
    acceptance: list[Criterion] = Field([], description="With none, the objective is judged.")
    risks: list[str] = Field([], description="Invariants and failure cases. L2 states them.")
    test_strategy: str | None = Field(None, description="How the work is to be tested.")
    review_guidance: str | None = Field(None, description="What the review should look for.")
    references: Annotated[list[str], ForPeople] = Field([], description="Files or addresses worth reading.")


class WorkPackage(Authored):
    id: Id = Field(description="Such as WP01.")
    title: str = Field(min_length=1, description="The commit's subject.")
    dependencies: list[str] = Field([], description="Ids of the packages that come first.")
    owned_files: list[RepoPath] = Field([], description="The scope: paths, folders or globs, tests included.")
    create_intent: list[RepoPath] = Field([], description="Owned paths that do not exist yet.")
    changes_tests: list[str] = Field(
        [], description="Ids, files or globs of existing tests, or of check settings, whose old form may go."
    )
    update: str | None = Field(
        None,
        description="To bump a locked dependency: one command, run first and with the network. Own the lock file.",
    )
    scope: Literal["codebase-wide"] | None = Field(None, description="In place of owned_files.")
    risk: Risk = Field("L1", description="L0 is mechanical, L1 ordinary, L2 hard to undo.")
    risk_reason: str | None = Field(None, description="Why, for L2.")
    estimated_diff: int | None = Field(None, gt=0, description="Lines added and removed.")
    priority: Annotated[int | None, ForPeople] = Field(
        None, description="Breaks ties in order: lowest first."
    )
    phase: Annotated[str | None, ForPeople] = Field(None, description="Only rendered.")
    requirement_refs: Annotated[list[str], ForPeople] = Field([], description="Only rendered.")
    plan_concern_refs: Annotated[list[str], ForPeople] = Field([], description="Only rendered.")
    tracker_refs: Annotated[list[str], ForPeople] = Field([], description="Only rendered.")
    authoritative_surface: Annotated[str | None, ForPeople] = Field(None, description="Only rendered.")
    task_type: Annotated[str | None, ForPeople] = Field(None, description="Only rendered.")
    agent_profile: Annotated[str | None, ForPeople] = Field(None, description="Only rendered.")
    prompt: Prompt = Field(description="What must be true, and how that is shown.")

    @model_validator(mode="after")
    def _has_a_scope(self) -> Self:
        if not self.owned_files and not self.scope:
            raise ValueError(
                f"{self.id} has no scope. Add `owned_files: [a/path]`, or `scope: codebase-wide`."
            )
        return self

    @property
    def owned(self) -> Scope:
        return Scope(["**"] if self.scope else self.owned_files)

    @property
    def criteria(self) -> list[Criterion]:
        return self.prompt.acceptance or [Criterion(id="objective", statement=self.prompt.objective)]


class Plan(Authored):
    """A gitbeat plan."""

    version: Annotated[int, ForPeople] = Field(1, ge=1, le=1, description="The version of this format.")
    title: str | None = Field(None, description="The pull request's title.")
    base_branch: Annotated[str | None, ForPeople] = Field(None, description="The branch to start from.")
    autorun: Annotated[bool, ForPeople] = Field(
        False, description="Start when it reaches the default branch."
    )
    work_packages: list[WorkPackage] = Field(
        min_length=1, max_length=MAX_PACKAGES, description="Each becomes one gated commit."
    )

    @property
    def headline(self) -> str:
        return self.title or self.work_packages[0].title

    def canonical(self) -> dict[str, object]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def hash(self) -> str:
        return digest(self)


def digest(model: Authored) -> str:
    """Without defaults, so that a field added by a later release changes no hash."""
    text = json.dumps(
        model.model_dump(mode="json", exclude_defaults=True), sort_keys=True, separators=(",", ":")
    )
    return hashlib.sha256(text.encode()).hexdigest()


def in_order(packages: Sequence[WorkPackage]) -> list[WorkPackage]:
    """Dependencies first, then by priority, then as written. Raises graphlib.CycleError."""
    rank = {p.id: (p.priority is None, p.priority or 0, index) for index, p in enumerate(packages)}
    sorter = TopologicalSorter({p.id: [name for name in p.dependencies if name in rank] for p in packages})
    sorter.prepare()
    ready: list[tuple[bool, int, int]] = []
    ordered = []
    while sorter.is_active():
        for name in sorter.get_ready():
            heapq.heappush(ready, rank[name])
        ordered.append(packages[heapq.heappop(ready)[2]])
        sorter.done(ordered[-1].id)
    return ordered
