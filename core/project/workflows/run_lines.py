"""Finds what a step runs, from the names that GitHub shows for it and for its job."""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from gitbeat.core.languages.data import items, string, table
from gitbeat.core.languages.steps.step import SECRET, UNKNOWN
from gitbeat.core.project.workflows.expressions import Context, filled
from gitbeat.core.project.workflows.file import MAX_DEPTH, JobVariant, WorkflowFile, in_context


def run_line(
    workflows: Sequence[WorkflowFile], job_name: str, step_name: str, workflow_name: str = ""
) -> str | None:
    """Return a step's `run` with its expressions filled in, after a `cd` if it has a folder of its own.

    It may have several lines, which GitHub runs with `bash -e`. The result is None if no step or several
    different ones have these names, or if the step is no shell line or holds what only a run could tell.
    """
    callers = [each for each in workflows if workflow_name in ("", each.name)]
    by_path = {each.path: each for each in workflows}
    scripts = set()
    for workflow in callers:
        for job in _jobs_named(job_name, workflow, {}, by_path, depth=0):
            for step in map(table, items(job.settings.get("steps"))):
                context = job.context | in_context("env", step.get("env"), job.context)
                if _shows_as(_step_name(step, context), step_name):
                    scripts.add(_script(job.step_defaults | step, context))
    return scripts.pop() if len(scripts) == 1 else None


def _jobs_named(
    shown: str, workflow: WorkflowFile, given: Context, by_path: dict[str, WorkflowFile], depth: int
) -> Iterator[JobVariant]:
    # A job of a called workflow shows as "caller / job".
    caller, _, rest = shown.partition(" / ")
    for job_id in workflow.job_ids:
        for job in workflow.variants(job_id, given):
            called = by_path.get(job.called_path)
            if not called and _is_named(job, shown):
                yield job
            elif called and depth < MAX_DEPTH and _is_named(job, caller):
                yield from _jobs_named(rest, called, job.given_inputs, by_path, depth + 1)


def _is_named(job: JobVariant, shown: str) -> bool:
    written = string(job.settings.get("name")) or job.id
    name = filled(written, job.context)
    values = list(job.combination.values())
    # GitHub adds the values of the matrix to a name that uses none, and leaves out some that `include` added.
    with_values = (f"{name} ({', '.join(values[: count + 1])})" for count in range(len(values)))
    return any(_shows_as(each, shown) for each in (name, *with_values))


def _step_name(step: dict[str, Any], context: Context) -> str:
    first_line = string(step.get("run")).strip().partition("\n")[0]
    return filled(string(step.get("name")) or f"Run {first_line}", context)


def _shows_as(name: str, shown: str) -> bool:
    """Return whether GitHub could show this name so. What only a run could tell stands for any text."""
    parts = name.strip().split(UNKNOWN, maxsplit=3)
    return bool(re.fullmatch(".*".join(map(re.escape, parts)), shown.strip()))


def _script(step: dict[str, Any], context: Context) -> str | None:
    script = filled(string(step.get("run")), context).strip()
    if not script or not re.match(r"(?:ba)?sh\b", string(step.get("shell")) or "bash"):
        return None
    if folder := filled(string(step.get("working-directory")), context):
        script = f"cd {shlex.quote(folder)}\n{script}"
    return None if UNKNOWN in script or SECRET in script else script
