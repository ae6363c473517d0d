"""Joins every toolchain's guesses into one set of settings."""

import shutil
from dataclasses import dataclass, replace

from gitbeat.core.config import Commands, Config
from gitbeat.core.languages import is_a, patterns
from gitbeat.core.languages.project import Project
from gitbeat.core.languages.steps.step import ShellStep
from gitbeat.core.languages.toolchain import Guess, Toolchain
from gitbeat.core.project.choice import Choice, Chooser, read
from gitbeat.core.project.commands import commands, sources
from gitbeat.core.project.services import LocalServers
from gitbeat.core.project.toolchains import MakeToolchain, toolchains_in
from gitbeat.core.project.workflows.jobs import usual_jobs
from gitbeat.core.text import one_line
from gitbeat.core.workspace.checkout import Checkout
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


def survey_checkout(checkout: Checkout) -> Survey:
    tracked = checkout.git.records("ls-files", "-z")
    others = checkout.git.records("ls-files", "-z", "--others", "--exclude-standard", "--directory")
    files = [path for path in tracked if (checkout.root / path).is_file()]
    return survey(Project(checkout.root, files, others))


def inferred_config(worktree: Worktree, commit: str) -> Config:
    """Return what `init` would write for that commit."""
    worktree.reset(commit)
    root = worktree.path
    files = [path for path in worktree.store.files(commit) if (root / path).is_file()]
    files = [path for path in files if not (root / path).is_symlink()]
    guesses = survey(Project(root, files, [])).commands
    return Config(commands=Commands.model_validate({key: guess.line for key, guess in guesses.items()}))


def survey(project: Project) -> Survey:
    choices = _choices(project)
    with_services = [choice.job for choice in choices.values() if choice.job and choice.job.services]
    by_image = {service.image: service for job in with_services for service in job.services}
    servers = LocalServers(list(by_image.values()))
    lines = {toolchain: commands(toolchain, choice, servers) for toolchain, choice in choices.items()}
    found = _joined(list(lines.values()))
    if servers.line and servers.can_start:
        found["services"] = Guess(servers.line, sources(job.steps[0].trail[0] for job in with_services))
    tested = [toolchain for toolchain in lines if "test" in lines[toolchain]]
    if len(tested) == 1 and tested[0].test_report:
        in_root = tested[0].project.path
        found["test_report"] = Guess(in_root(tested[0].test_report), sources([in_root(tested[0].manifest)]))
    left_out = (text for choice in choices.values() for text in dict.fromkeys(choice.left_out))
    return Survey(
        toolchains=list(choices),
        commands=found,
        test_id=next((toolchain.test_id for toolchain in lines if "test_one" in lines[toolchain]), ""),
        services=None if servers.can_start else Guess(servers.line, sources(servers.images)),
        left_out=[sources([one_line(text)]) for text in left_out],
        always_owned=[path for path in _ALWAYS_OWNED if path in project],
        untracked=[path for path in project.untracked if is_a(path, "manifests", "locks", "settings")],
        unreadable={sources([path]): sources([one_line(why)]) for path, why in project.unreadable.items()},
        missing=sorted({toolchain.program for toolchain in choices if not shutil.which(toolchain.program)}),
    )


def _joined(toolchains_lines: list[dict[str, Guess]]) -> dict[str, Guess]:
    found = {}
    for key in _KEYS:
        guesses = [lines[key] for lines in toolchains_lines if key in lines]
        if key == "test_one":
            del guesses[1:]  # A test id belongs to one runner.
        line = " && ".join(guess.line for guess in guesses)
        # A line that cannot be shown as it is would not be the line that a person checked.
        if line and line.isprintable():
            found[key] = Guess(line, sources(guess.source for guess in guesses))
    return found


def _choices(project: Project) -> dict[Toolchain, Choice]:
    toolchains = toolchains_in(project)
    ci = [replace(job, steps=read(project, job.steps)) for job in usual_jobs(project)]

    def owner(step: ShellStep) -> Toolchain | None:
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
    languages = in_ci or {toolchain.language for toolchain in toolchains}
    tested = [each for each in toolchains if choices[each].steps["test"] and each.language in languages]
    if tested:
        return {each: choices[each] for each in tested}
    if not toolchains and (make := MakeToolchain(project)).manifest:
        return {make: Chooser(project, make, ci).choice()}
    return choices
