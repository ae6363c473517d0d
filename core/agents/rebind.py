"""REBIND: a small call for what plain code cannot do. It may change paths and guidance, and never acceptance."""

from collections.abc import Callable, Sequence

from pydantic import Field

from gitbeat.core.agents.blocks import BadBlock
from gitbeat.core.agents.entries import Entry
from gitbeat.core.agents.loop import Agent, user_view
from gitbeat.core.authored import Authored
from gitbeat.core.paths import RepoPath, is_glob
from gitbeat.core.templates import render

LESSON = "Rarely: one line that all later work in this repository should know, learned from the failure."
START_CLEAN = "True to throw the last attempt's changes away."


class PathMove(Authored):
    old: str
    new: RepoPath


class Rebind(Authored):
    paths: list[PathMove] = Field([], description="Where each lost path is today, or should be created.")
    guidance: str = Field("", max_length=2000, description="For the executor, in a few sentences.")
    start_clean: bool = Field(False, description=START_CLEAN)
    lesson: str = Field("", description=LESSON)


def rebind(
    agent: Agent, packet: str, lost: Sequence[str], protected: Callable[[list[str]], list[str]]
) -> Rebind:
    """Ask where the lost files went or, with none lost, what the next attempt should do differently."""

    def accept(result: Rebind) -> None:
        if sorted(move.old for move in result.paths) != sorted(lost):
            raise BadBlock(
                f"`paths` needs one entry for each of: {', '.join(lost)}." if lost else "Leave `paths` empty."
            )
        new = [move.new for move in result.paths]
        if refused := protected(new) + [path for path in new if is_glob(path)]:
            raise BadBlock(f"{refused[0]} is protected or is a glob. Give a plain path.")

    task = render("agents/prompts/rebind.md", packet=Entry("packet", packet), lost=lost)
    return agent.run(user_view(render("agents/prompts/rebinder.md"), task), {"REBIND": Rebind}, accept)
