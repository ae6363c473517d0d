"""The jobs that GitHub Actions runs for a push or a pull request, as plain steps."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from gitbeat.core.languages.data import items, string, strings, table
from gitbeat.core.languages.project import Project
from gitbeat.core.languages.steps.script import parse
from gitbeat.core.languages.steps.step import SECRET, ShellStep
from gitbeat.core.project.workflows import actions
from gitbeat.core.project.workflows.expressions import Context, filled, may_hold
from gitbeat.core.project.workflows.file import (
    MAX_DEPTH,
    JobVariant,
    WorkflowFile,
    default_inputs,
    in_context,
    is_workflow,
)
from gitbeat.core.project.workflows.matrix import oddness

_RARE = re.compile(
    r"(?i)(?<![a-z])(?:legacy|old|nightly|downstream|upstream|e2e|(?<!continuous.)integration|bench\w*|codspeed|windows|mac(?:os)?|pypy"
    r"|min(?!itest)\w*|msrv|multiple|browsers?|release|publish|deploy|docs?|fuzz\w*|wasm|bun|deno|autofix|examples?|smoke|dist"
    r"|miri|compat\w*|canary|preview|website|size|cross|ecosystem|conformance|sanitizers?|lowest)(?![a-z])"
)
_MAIN = re.compile(r"(?i)(?:run[-_]?)?(?:unit[-_]?)?(?:tests?|ci|main|build|unit|check|linux|pytest|full)")
_MAX_VARIANTS = 12


@dataclass(frozen=True)
class CiService:
    name: str
    image: str
    env: dict[str, str]
    port: int  # The job finds it there. 0 stands for the server's usual port.


@dataclass(frozen=True)
class CiJob:
    steps: list[ShellStep]
    services: list[CiService]
    rank: tuple[bool | int, ...]  # The main job has the lowest.
    variant: int  # Its place among the combinations of its matrix.


def usual_jobs(project: Project) -> list[CiJob]:
    """Return the jobs that check an ordinary change on Linux, with the main one first."""
    found: list[CiJob] = []
    for path in sorted(filter(is_workflow, project.files)):
        workflow = WorkflowFile(path, project.data(path))
        if workflow.events.keys() & {"pull_request", "merge_group"} or workflow.starts_for_some_branch():
            found += _jobs(project, workflow, {}, (), is_late="pull_request" not in workflow.events)
    return sorted(found, key=lambda job: (job.rank, job.variant))


def _jobs(
    project: Project, workflow: WorkflowFile, given: Context, callers: tuple[str, ...], *, is_late: bool
) -> Iterator[CiJob]:
    stem = posixpath.splitext(posixpath.basename(workflow.path))[0]
    for job_id in workflow.job_ids:
        seen: list[object] = []
        for job in filter(_runs_on_linux, workflow.variants(job_id, given)):
            if job.called_path and len(callers) < MAX_DEPTH:
                called = WorkflowFile(job.called_path, project.data(job.called_path))
                yield from _jobs(project, called, job.given_inputs, (*callers, job_id), is_late=is_late)
                break
            place = ShellStep(trail=(f"{workflow.path} (job {job_id})",))
            folder = string(job.step_defaults.get("working-directory"))
            steps = list(_steps(project, job.settings, job.context, place, folder))
            commands = ([step.words for step in steps], job.context.get("env.TOXENV"))
            if not steps or commands in seen:
                continue
            seen.append(commands)
            if not _is_rare(job, stem, callers):
                has_secret = any(key.startswith("env.") and job.context[key] == SECRET for key in job.context)
                is_minor = (not _MAIN.fullmatch(job_id), not _MAIN.fullmatch(stem))
                rank = (is_late, oddness(job.combination), has_secret, *is_minor)
                yield CiJob(steps, list(_services(job)), rank, len(seen))
            if len(seen) == _MAX_VARIANTS:
                break


def _runs_on_linux(job: JobVariant) -> bool:
    runner = filled(" ".join(strings(job.settings.get("runs-on"))), job.context)
    return not re.search("(?i)windows|macos", runner) and may_hold(
        string(job.settings.get("if")), job.context
    )


def _is_rare(job: JobVariant, stem: str, callers: tuple[str, ...]) -> bool:
    """Return whether the job is there for some rarer case. `stem` is the name of its workflow's file."""
    may_fail = filled(string(job.settings.get("continue-on-error")), job.context) == "true"
    labels = [job.id, *callers]
    # A workflow such as `test-and-release` is there for both.
    if not re.match(r"(?:tests?|ci|build)[-_](?:and|deploy|release)", stem):
        labels.append(stem)
    return may_fail or "environment" in job.settings or bool(_RARE.search(" ".join(labels)))


def _steps(
    project: Project, job: dict[str, Any], outer: Context, place: ShellStep, folder: str
) -> Iterator[ShellStep]:
    checkout = "."
    for step in map(table, items(job.get("steps"))[:100]):
        own_env = in_context("env", step.get("env"), outer)
        context = {**outer, **own_env}
        if not may_hold(string(step.get("if")), context) or step.get("continue-on-error") == "true":
            continue
        given = in_context("inputs", step.get("with"), context)
        here = replace(place, env=tuple(_under("env.", context).items()), assignments=())
        if any(SECRET in value for value in own_env.values()):
            # The mark keeps every part of the step from being taken.
            here = replace(here, assignments=(SECRET,))
        uses = string(step.get("uses"))
        if uses.startswith("./") and len(place.trail) < MAX_DEPTH:
            yield from _local_action(project, uses, context, given, here)
        elif uses.startswith("actions/checkout@") and "inputs.repository" not in given:
            # Only the first checkout is surely of the change.
            if checkout == ".":
                checkout = posixpath.normpath(given.get("inputs.path", "."))
        elif uses:
            yield from parse(actions.script(uses, _under("inputs.", given)), here)
        elif not re.match("python|node|cmd", string(step.get("shell"))):
            where = posixpath.normpath(filled(string(step.get("working-directory")) or folder, context))
            if f"{where}/".startswith(f"{checkout}/"):
                where = where.removeprefix(checkout).lstrip("/")
            yield from parse(filled(string(step.get("run")), context), here.moved(where))


def _local_action(
    project: Project, uses: str, outer: Context, given: Context, place: ShellStep
) -> Iterator[ShellStep]:
    folder = posixpath.normpath(uses)
    path = project.first(*(posixpath.normpath(f"{folder}/action.{end}") for end in ("yml", "yaml"))) or ""
    action = project.data(path)
    context = {**outer, **default_inputs(action), **given}
    return _steps(project, table(action, "runs"), context, replace(place, trail=(*place.trail, path)), "")


def _services(job: JobVariant) -> Iterator[CiService]:
    for name, service in table(job.settings, "services").items():
        settings = table(service)
        if image := filled(string(settings.get("image")), job.context):
            port = re.match(r"(\d{1,5}):", "".join(strings(settings.get("ports"))[:1]))
            env = _under("env.", in_context("env", settings.get("env"), job.context))
            yield CiService(name, image, env, int(port[1]) if port else 0)


def _under(prefix: str, context: Context) -> dict[str, str]:
    return {key.removeprefix(prefix): value for key, value in context.items() if key.startswith(prefix)}
