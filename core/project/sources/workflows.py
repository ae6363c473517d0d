"""The jobs that GitHub Actions runs for a push or a pull request."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from gitbeat.core.project.sources import actions
from gitbeat.core.project.sources.expressions import Context, filled, may_hold
from gitbeat.core.project.sources.matrix import combinations, oddness
from gitbeat.core.project.steps.shell import parse
from gitbeat.core.project.steps.step import SECRET, Step
from gitbeat.core.project.tracked import Project, items, string, strings, table

_ASIDE = re.compile(
    r"(?i)(?<![a-z])(?:legacy|old|nightly|downstream|upstream|e2e|(?<!continuous.)integration|bench\w*|codspeed|windows|mac(?:os)?|pypy"
    r"|min(?!itest)\w*|msrv|multiple|browsers?|release|publish|deploy|docs?|fuzz\w*|wasm|bun|deno|autofix|examples?|smoke|dist"
    r"|miri|compat\w*|canary|preview|website|size|cross|ecosystem|conformance|sanitizers?|lowest)(?![a-z])"
)
_MAIN = re.compile(r"(?i)(?:run[-_]?)?(?:unit[-_]?)?(?:tests?|ci|main|build|unit|check|linux|pytest|full)")
_MAX_VARIANTS = 12
_MAX_DEPTH = 3


@dataclass(frozen=True)
class Service:
    name: str
    image: str
    env: dict[str, str]
    port: int  # where the job finds it, or 0 for the server's usual one


@dataclass(frozen=True)
class Job:
    """One combination of a job's matrix."""

    steps: list[Step]
    services: list[Service]
    is_aside: bool  # it is there for some rarer case
    rank: tuple[int, ...]  # the main job has the lowest


def jobs(project: Project) -> list[Job]:
    found: list[Job] = []
    for path in project.matching(".github/workflows/*.yml", ".github/workflows/*.yaml"):
        on = project.data(path).get("on")
        events = on if isinstance(on, dict) else dict.fromkeys(strings(on))
        push = table(events, "push")
        only_tags = "tags" in push and "branches" not in push
        if "pull_request" in events or "merge_group" in events or ("push" in events and not only_tags):
            found += _jobs(project, path, {}, "pull_request" not in events)
    return sorted(found, key=lambda job: (job.is_aside, job.rank))


def _jobs(
    project: Project, path: str, inputs: Context, is_late: bool, above: tuple[str, ...] = ()
) -> Iterator[Job]:
    workflow = project.data(path)
    stem = posixpath.splitext(posixpath.basename(path))[0]
    inputs = _defaults(table(workflow, "on", "workflow_call")) | dict(inputs)
    for name, job in ((name, table(job)) for name, job in table(workflow, "jobs").items()):
        seen: list[object] = []
        for combination in combinations(table(job, "strategy").get("matrix")):
            context = {**inputs, **combination}
            runner = filled(" ".join(strings(job.get("runs-on"))), context)
            if re.search("(?i)windows|macos", runner) or not may_hold(string(job.get("if")), context):
                continue
            if (uses := string(job.get("uses"))).startswith("./") and len(above) < _MAX_DEPTH and not seen:
                seen.append(uses)
                given = _named("inputs", job.get("with"), context)
                yield from _jobs(project, uses[2:], given, is_late, (*above, name))
            env = _named("env", workflow.get("env"), context)
            env |= _named("env", job.get("env"), context | env)
            defaults = table(workflow, "defaults", "run") | table(job, "defaults", "run")
            place = Step(trail=(f"{path} (job {name})",))
            steps = list(
                _steps(project, job, context | env, place, string(defaults.get("working-directory")))
            )
            if steps and (key := [step.words for step in steps] + [env.get("env.TOXENV")]) not in seen:
                seen.append(key)
                listed = [_service(key, table(each), context) for key, each in table(job, "services").items()]
                services = [service for service in listed if service.image]
                may_fail = filled(string(job.get("continue-on-error")), context) == "true"
                # A workflow such as `test-and-release` is there for both.
                labels = [
                    name,
                    *above,
                    "" if re.search(r"^(?:tests?|ci|build)[-_](?:and|deploy|release)", stem) else stem,
                ]
                is_aside = may_fail or "environment" in job or bool(_ASIDE.search(" ".join(labels)))
                rank = (is_late, oddness(combination), SECRET in env.values(), not _MAIN.fullmatch(name))
                yield Job(steps, services, is_aside, (*rank, not _MAIN.fullmatch(stem), len(seen)))
            if len(seen) >= _MAX_VARIANTS:
                break


def _steps(
    project: Project, job: dict[str, Any], context: Context, place: Step, folder: str
) -> Iterator[Step]:
    checkout = "."
    for step in map(table, items(job.get("steps"))[:100]):
        own = _named("env", step.get("env"), context)
        seen = {**context, **own}
        if not may_hold(string(step.get("if")), seen) or step.get("continue-on-error") == "true":
            continue
        given = _named("inputs", step.get("with"), seen)
        env = tuple((key[4:], value) for key, value in seen.items() if key.startswith("env."))
        # A step that is handed a secret is marked, so that no part of it is taken.
        here = replace(place, env=env, assignments=(SECRET,) * any(SECRET in value for value in own.values()))
        uses = string(step.get("uses"))
        if uses.startswith("./") and len(place.trail) < _MAX_DEPTH:
            path = (
                project.first(*(posixpath.normpath(f"{uses}/action.{end}") for end in ("yml", "yaml"))) or ""
            )
            action = project.data(path)
            inner = seen | _defaults(action) | given
            yield from _steps(
                project, table(action, "runs"), inner, replace(here, trail=(*here.trail, path)), ""
            )
        elif uses.startswith("actions/checkout@") and "inputs.repository" not in given:
            # Only the first is surely of the change.
            checkout = posixpath.normpath(given.get("inputs.path", ".")) if checkout == "." else checkout
        elif uses:
            yield from parse(actions.script(uses, {key[7:]: value for key, value in given.items()}), here)
        elif not re.match("python|node|cmd", string(step.get("shell"))):
            where = filled(string(step.get("working-directory")) or folder, seen)
            if f"{posixpath.normpath(where)}/".startswith(f"{checkout}/"):
                where = posixpath.normpath(where).removeprefix(checkout).lstrip("/")
            yield from parse(filled(string(step.get("run")), seen), here.moved(where))


def _service(name: str, settings: dict[str, Any], context: Context) -> Service:
    port = re.match(r"(\d{1,5}):", "".join(strings(settings.get("ports"))[:1]))
    env = {key: filled(string(value), context) for key, value in table(settings, "env").items()}
    return Service(name, filled(string(settings.get("image")), context), env, int(port[1]) if port else 0)


def _named(prefix: str, values: object, context: Context) -> dict[str, str]:
    return {f"{prefix}.{key}": filled(string(value), context) for key, value in table(values).items()}


def _defaults(holder: dict[str, Any]) -> dict[str, str]:
    return _named(
        "inputs", {key: table(each).get("default") for key, each in table(holder, "inputs").items()}, {}
    )
