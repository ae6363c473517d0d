"""The files in which a project says what it runs. Each is read into plain steps, and none is run."""

import re
from dataclasses import replace

from gitbeat.core.project.sources import make, nox, pre_commit, python_tasks, scripts, tox
from gitbeat.core.project.steps.launchers import is_replaced, launched
from gitbeat.core.project.steps.needs import installed_by
from gitbeat.core.project.steps.shell import branches
from gitbeat.core.project.steps.step import UNREAD, Call, Need, Step
from gitbeat.core.project.tracked import Project

# These work offline, so a line that calls one can be kept.
_CALLABLE = (scripts.package_scripts, scripts.composer_scripts, make.recipes, scripts.shell_script)
# These make environments of their own, so only the commands in them are of use.
_UNWRAPPED = (tox.commands, nox.commands, pre_commit.hooks, python_tasks.commands)
# No caller beyond this can stand for a step, since its size is never reached.
_BARRIER = Call(Step(), -1)
_MAX_DEPTH = 12
_MAX_STEPS = 2000


def expanded(project: Project, steps: list[Step]) -> list[Step]:
    """The commands that these come to in the end, each with what was installed before it."""
    found: list[Step] = []
    needs: list[Need] = []
    budget = [_MAX_STEPS]  # scripts can call each other without end
    for step in (leaf for each in steps for leaf in _leaves(project, each, 0, budget)):
        if (installed := installed_by(step)) is None:
            found.append(step.needing(needs))
        else:
            needs += installed
    return found


def _leaves(project: Project, step: Step, depth: int, budget: list[int]) -> list[Step]:
    budget[0] -= 1
    if depth > _MAX_DEPTH or budget[0] < 0:
        return [replace(step, words=(UNREAD,), opaque=True, names=())]
    if step.opaque:
        parts = [leaf for each in branches(step) for leaf in _leaves(project, each, depth + 1, budget)]
        return [replace(step, inner=tuple(parts))]
    if step.feed or not step.words:
        return [step]
    if inner := launched(step):
        leaves = _leaves(project, inner, depth + 1, budget)
        return (
            [replace(leaf, calls=(*leaf.calls, _BARRIER)) for leaf in leaves] if is_replaced(step) else leaves
        )
    step = scripts.with_its_shell(project.below(step.folder), step)
    for source in (*_CALLABLE, *_UNWRAPPED):
        if (inside := source(project.below(step.folder), step)) is None:
            continue
        leaves = [leaf for each in inside for leaf in _leaves(project, each, depth + 1, budget)]
        # Turborepo would replay a cached result in place of running the tests.
        is_callable = source in _CALLABLE and not re.match("turbo .*test", step.command)
        call = Call(step, len(leaves)) if is_callable else _BARRIER
        return [
            leaf if _BARRIER in leaf.calls else replace(leaf, calls=(call, *leaf.calls)) for leaf in leaves
        ]
    return [step]
