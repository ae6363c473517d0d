"""Writes one toolchain's chosen steps as the lines of a config."""

from collections.abc import Iterable, Sequence

from gitbeat.core.languages.shell import within
from gitbeat.core.languages.steps.step import ShellStep
from gitbeat.core.languages.toolchain import Guess, Toolchain
from gitbeat.core.project.choice import Choice
from gitbeat.core.project.lines import folded, line
from gitbeat.core.project.services import LocalServers


def commands(toolchain: Toolchain, choice: Choice, services: LocalServers) -> dict[str, Guess]:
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
        ShellStep((each.line,), project.folder, trail=(project.path(each.source),))
        for each in toolchain.build()
    ]
    found = {key: _guess(toolchain, steps) for key, steps in chosen.items() if steps}
    if setup:
        paths = (project.path(each) for each in setup.source.split(", "))
        found["setup"] = Guess(within(project.folder, setup.line), ", ".join(paths))
    return found


def _guess(toolchain: Toolchain, steps: Sequence[ShellStep]) -> Guess:
    shown = folded(steps)
    text = line([toolchain.spelt(step) for step in shown], toolchain.project.folder, toolchain.path(shown))
    return Guess(
        within(toolchain.project.folder, text), sources(each for step in steps for each in step.trail)
    )


def sources(paths: Iterable[str]) -> str:
    """Return the paths for a comment: on one line, whatever a file or a job is called."""
    named = list(dict.fromkeys(paths))
    text = ", ".join(named if len(named) <= 5 else [*named[:5], "and more"])
    return "".join(char if char.isprintable() else "?" for char in text)
