"""Joins every toolchain's guesses into one set of settings."""

import shutil
from dataclasses import dataclass

from gitbeat.bot.setup import go, make, node, python, rust
from gitbeat.bot.setup.guess import Guess, Toolchain
from gitbeat.bot.setup.project import Project
from gitbeat.core.config import Commands, Config
from gitbeat.core.languages import is_a, patterns
from gitbeat.core.workspace.worktree import Worktree

_KEYS = ("setup", "format", "lint", "test", "test_one")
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
    always_owned: list[str]
    untracked: list[str]  # manifests that were not read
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
    toolchains = [found for kind in (python, go, rust, node) if (found := kind.detect(project))]
    commands = {}
    for key in _KEYS:
        guesses = [found.commands[key] for found in toolchains if key in found.commands]
        # A test id belongs to one runner.
        if guesses := guesses[:1] if key == "test_one" else guesses:
            lines, sources = (guess.line for guess in guesses), (guess.source for guess in guesses)
            commands[key] = Guess(" && ".join(lines), ", ".join(sources))
    # make only fills gaps: its recipes often count on tools from a person's own environment.
    targets = make.detect(project, "".join(found.activate for found in toolchains))
    if targets and targets.commands.keys() - commands.keys():
        toolchains.append(targets)
        commands = targets.commands | commands
    return Survey(
        toolchains,
        {key: commands[key] for key in _KEYS if key in commands},
        next((found.test_id for found in toolchains if "test_one" in found.commands), ""),
        [path for path in _ALWAYS_OWNED if path in project.files],
        [path for path in project.untracked if is_a(path, "manifests", "locks", "settings")],
        [found.program for found in toolchains if not shutil.which(found.program)],
    )
