"""The tools that need the repository's setup: the planner's `run`, and the executor's `setup`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from pydantic import BaseModel

from gitbeat.core.agents.tools import EDITING, READING, Run, Toolbox, ToolError, told
from gitbeat.core.markdown import code
from gitbeat.core.text import one_line
from gitbeat.core.workspace.preparation import is_installed_for, prepare
from gitbeat.core.workspace.sandbox import Ran

PLANNERS_SECONDS = 120


class Setup(BaseModel):
    """Install the dependencies again, after editing a manifest."""


@dataclass(frozen=True)
class PlannersToolbox(Toolbox):
    """Its worktree is reset before anyone else uses it, so nothing that a command does lasts."""

    tools: Sequence[type[BaseModel]] = (*READING, Run)
    ran: list[str] = field(default_factory=list)  # Each command is here with how it ended.
    _prepared: list[Ran | None] = field(default_factory=list)

    def _run(self, given: Run) -> str:
        if not self._prepared:  # a planner that only reads never waits for setup
            self._prepared.append(prepare(self.shell, self.commit))
        if (failure := self._prepared[0]) and failure.step == "setup":
            raise _failed(failure)
        seconds = min(self.shell.commands.timeout, PLANNERS_SECONDS)
        ran = self.shell.run(given.command, timeout=seconds, with_services=True)
        self.ran.append(f"{code(one_line(given.command, 300))} {'exited with 0' if ran.ok else ran.ending}")
        return told(ran)


@dataclass(frozen=True)
class ExecutorsToolbox(Toolbox):
    tools: Sequence[type[BaseModel]] = (*EDITING, Setup)
    # Takes the worktree as it stands, and then with only the changes that the package may make.
    trees: Callable[[], tuple[str, str]] = field(kw_only=True)

    def _setup(self, given: Setup) -> str:
        whole, allowed = self.trees()
        if is_installed_for(self.shell, allowed):
            raise ToolError(
                "No manifest that the task owns has changed. If it needs another, report that you are blocked."
            )
        failure = set_up_for(self, allowed, whole)
        if failure:
            raise _failed(failure)
        return "Installed. The gate commits a lock file that setup wrote. Edit by hand the pins that it only reads."


def set_up_for(toolbox: Toolbox, allowed: str, whole: str) -> Ran | None:
    """Run setup for `allowed`, or else for the base, and leave `whole` checked out."""
    shell = toolbox.shell
    # Its own scope: what an unfinished tree installs must never reach the gate.
    failure = prepare(replace(shell, scope=unfinished(shell.scope)), toolbox.commit, allowed)
    if failure and failure.step == "setup":
        prepare(shell, toolbox.commit)
    shell.worktree.reset(toolbox.commit, whole)
    return failure


def unfinished(scope: str) -> str:
    return f"{scope}, unfinished"


def _failed(ran: Ran) -> ToolError:
    return ToolError(f"{ran.output}\n[`commands.{ran.step}` {ran.ending}.]")
