"""Writes one toolchain's chosen steps as the lines of a config."""

from collections.abc import Iterable, Sequence

from gitbeat.core.project.choice import Choice
from gitbeat.core.project.services import Services
from gitbeat.core.project.steps.lines import folded, line, within
from gitbeat.core.project.steps.step import Step
from gitbeat.core.project.toolchains.base import Guess, Toolchain


def commands(toolchain: Toolchain, choice: Choice, services: Services) -> dict[str, Guess]:
    project = toolchain.project
    setup = toolchain.setup([step for steps in choice.steps.values() for step in steps])
    chosen = {key: [services.fitted(step) for step in steps] for key, steps in choice.steps.items()}
    # An id is a path from one folder.
    known = [step for step in chosen["test"] if not step.by_name]
    is_clear = len({step.folder for step in known}) == 1 or (known and known[0].folder == project.folder)
    if is_clear and (one := toolchain.test_one(known[0])):
        chosen["test_one"] = [one]
        if one.folder != ".":
            toolchain.test_id += f", from {one.folder}/"
    chosen["build"][:0] = [
        Step((each.line,), project.folder, trail=(project.path(each.source),)) for each in toolchain.build()
    ]
    found = {key: _guess(toolchain, steps) for key, steps in chosen.items() if steps}
    if setup:
        sources = (project.path(each) for each in setup.source.split(", "))
        found["setup"] = Guess(within(project.folder, setup.line), ", ".join(sources))
    return found


def _guess(toolchain: Toolchain, steps: Sequence[Step]) -> Guess:
    shown = folded(steps)
    text = line([toolchain.spelt(step) for step in shown], toolchain.project.folder, toolchain.path(shown))
    return Guess(
        within(toolchain.project.folder, text), sources(each for step in steps for each in step.trail)
    )


def sources(paths: Iterable[str]) -> str:
    """For a comment, so on one line whatever a file or a job is called."""
    named = list(dict.fromkeys(paths))
    text = ", ".join(named[:5]) + ", and more" * (len(named) > 5)
    return "".join(char if char.isprintable() else "?" for char in text)
