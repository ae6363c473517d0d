"""Follows steps through scripts and task runners, down to the programs that they start. Nothing is run."""

import re
from collections.abc import Iterable
from dataclasses import replace

from gitbeat.core.languages.javascript.scripts import package_scripts
from gitbeat.core.languages.php.toolchain import composer_scripts
from gitbeat.core.languages.project import Project
from gitbeat.core.languages.python import nox, pre_commit, tasks, tox
from gitbeat.core.languages.steps.installers import installed_by
from gitbeat.core.languages.steps.launchers import is_replaced, launched
from gitbeat.core.languages.steps.make import recipes
from gitbeat.core.languages.steps.script import branches, shell_script, with_its_shell
from gitbeat.core.languages.steps.step import UNREAD, Caller, Need, ShellStep

# Each reader returns the steps that a step runs, or None for a step that is not its own.
# These work offline, so a line that calls one can be kept.
_CALLABLE = (package_scripts, composer_scripts, recipes, shell_script)
# These make environments of their own, so only the commands in them are of use.
_UNWRAPPED = (tox.commands, nox.commands, pre_commit.hooks, tasks.commands)
# No caller beyond this can stand for a step, since its size is never reached.
_BARRIER = Caller(ShellStep(), -1)
# Scripts can call each other without end.
_MAX_DEPTH = 13
_MAX_STEPS = 2000


def expanded(project: Project, steps: list[ShellStep]) -> list[ShellStep]:
    """Return the commands that these come to in the end, each with what was installed before it."""
    found: list[ShellStep] = []
    needs: list[Need] = []
    for step in _Walk(project).leaves(steps, depth=0):
        if (installed := installed_by(step)) is None:
            found.append(step.needing(needs))
        else:
            needs += installed
    return found


class _Walk:
    def __init__(self, project: Project) -> None:
        self._project, self._visited = project, 0

    def leaves(self, steps: Iterable[ShellStep], depth: int) -> list[ShellStep]:
        return [leaf for step in steps for leaf in self._below(step, depth + 1)]

    def _below(self, step: ShellStep, depth: int) -> list[ShellStep]:
        self._visited += 1
        if depth > _MAX_DEPTH or self._visited > _MAX_STEPS:
            return [replace(step, words=(UNREAD,), opaque=True, names=())]
        if step.opaque:
            return [replace(step, inner=tuple(self.leaves(branches(step), depth)))]
        if step.feed or not step.words:
            return [step]
        if inner := launched(step):
            leaves = self.leaves([inner], depth)
            if is_replaced(step):
                return [replace(leaf, callers=(*leaf.callers, _BARRIER)) for leaf in leaves]
            return leaves
        here = self._project.below(step.folder)
        step = with_its_shell(here, step)
        for reader in (*_CALLABLE, *_UNWRAPPED):
            if (inside := reader(here, step)) is not None:
                leaves = self.leaves(inside, depth)
                # Turborepo would replay a cached result in place of running the tests.
                is_callable = reader in _CALLABLE and not re.match("turbo .*test", step.command)
                caller = Caller(step, len(leaves)) if is_callable else _BARRIER
                return [_called_by(caller, leaf) for leaf in leaves]
        return [step]


def _called_by(caller: Caller, leaf: ShellStep) -> ShellStep:
    return leaf if _BARRIER in leaf.callers else replace(leaf, callers=(caller, *leaf.callers))
