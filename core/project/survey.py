"""Joins every toolchain's guesses into one set of settings."""

import shutil
from dataclasses import dataclass, replace

from gitbeat.core.config import Commands, Config
from gitbeat.core.languages import is_a, patterns
from gitbeat.core.project.choice import Choice, Chooser, read
from gitbeat.core.project.commands import commands, sources
from gitbeat.core.project.services import Services
from gitbeat.core.project.steps.step import Step
from gitbeat.core.project.toolchains import toolchains_in
from gitbeat.core.project.toolchains.base import Guess, Toolchain
from gitbeat.core.project.toolchains.make import Make
from gitbeat.core.project.tracked import Project
from gitbeat.core.project.workflows.jobs import usual_jobs
from gitbeat.core.text import one_line
from gitbeat.core.workspace.worktree import Worktree

_KEYS = ("setup", "build", "format", "lint", "test", "test_one")
_ALWAYS_OWNED = (
    *patterns("locks").split(),
    *(
        folder + name + suffix
        for folder in ("", "docs/")
        for name in ("CHANGELOG", "Changelog", "ChangeLog", "changelog", "CHANGES", "HISTORY", "NEWS")
        for suffix in ("", ".md", ".rst", ".txt")
    ),
)


@dataclass(frozen=True)
class Survey:
    toolchains: list[Toolchain]
    commands: dict[str, Guess]
    test_id: str
    services: Guess | None  # those that cannot start here: the line may be empty
    left_out: list[str]  # what the project runs and the gate cannot, each with the reason
    always_owned: list[str]
    untracked: list[str]  # manifests that were not read
    unreadable: dict[str, str]  # why, by path
    missing: list[str]  # programs that are not on PATH


def inferred_config(worktree: Worktree, commit: str) -> Config:
    """What `init` would write for that commit."""
    worktree.reset(commit)
    root = worktree.path
    files = [
        path
        for path in worktree.store.files(commit)
        if (root / path).is_file() and not (root / path).is_symlink()
    ]
    guesses = survey(Project(root, files, [])).commands
    return Config(commands=Commands.model_validate({key: guess.line for key, guess in guesses.items()}))


def survey(project: Project) -> Survey:
    choices = _choices(project)
    with_services = [choice.job for choice in choices.values() if choice.job and choice.job.services]
    services = Services(list({each.image: each for job in with_services for each in job.services}.values()))
    each = {toolchain: commands(toolchain, choice, services) for toolchain, choice in choices.items()}
    found = {}
    for key in _KEYS:
        guesses = [lines[key] for lines in each.values() if key in lines]
        # A test id belongs to one runner.
        if guesses := guesses[:1] if key == "test_one" else guesses:
            line = " && ".join(guess.line for guess in guesses)
            # A line that cannot be shown as it is would not be the line that a person checked.
            if line.isprintable():
                found[key] = Guess(line, sources(guess.source for guess in guesses))
    if services.line and services.can_start:
        found["services"] = Guess(services.line, sources(job.steps[0].trail[0] for job in with_services))
    tested = [toolchain for toolchain, lines in each.items() if "test" in lines]
    if len(tested) == 1 and (report := tested[0].test_report):
        found["test_report"] = Guess(
            tested[0].project.path(report), sources([tested[0].project.path(tested[0].manifest)])
        )
    return Survey(
        list(choices),
        found,
        next((toolchain.test_id for toolchain, lines in each.items() if "test_one" in lines), ""),
        None if services.can_start else Guess(services.line, sources(services.images)),
        [sources([one_line(text)]) for choice in choices.values() for text in dict.fromkeys(choice.left_out)],
        [path for path in _ALWAYS_OWNED if path in project],
        [path for path in project.untracked if is_a(path, "manifests", "locks", "settings")],
        {sources([path]): sources([one_line(why)]) for path, why in project.unreadable.items()},
        sorted({toolchain.program for toolchain in choices if not shutil.which(toolchain.program)}),
    )


def _choices(project: Project) -> dict[Toolchain, Choice]:
    toolchains = toolchains_in(project)
    ci = [replace(job, steps=read(project, job.steps)) for job in usual_jobs(project)]

    def owner(step: Step) -> Toolchain | None:
        fitting = [
            each for each in toolchains if each.holds(step.folder) and step.language in ("", each.language)
        ]
        return max(fitting, key=lambda each: len(each.project.folder), default=None)

    choices = {}
    for toolchain in toolchains:
        own = [replace(job, steps=[step for step in job.steps if owner(step) is toolchain]) for job in ci]
        choices[toolchain] = Chooser(project, toolchain, own).choice()
    # A manifest may be there only for the documents or the packaging, beside the language that CI tests.
    in_ci = {toolchain.language for toolchain, choice in choices.items() if choice.job}
    tested = {
        key: each
        for key, each in choices.items()
        if each.steps["test"] and (key.language in in_ci or not in_ci)
    }
    if tested:
        return tested
    if not toolchains and (make := Make(project)).manifest:
        toolchains.append(make)
        choices[make] = Chooser(project, make, ci).choice()
    return choices
