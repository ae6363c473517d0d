"""The scripts of Hatch, PDM and Poe."""

import re
import shlex
from dataclasses import replace
from typing import Any

from gitbeat.core.languages.data import items, strings, table
from gitbeat.core.languages.project import Project
from gitbeat.core.languages.steps.installers import requirements
from gitbeat.core.languages.steps.script import parse
from gitbeat.core.languages.steps.step import UNKNOWN, Need, ShellStep

_BUILT_IN = {"test": ("hatch-test", "pytest"), "fmt": ("hatch-static-analysis", "ruff check\nruff format")}


def commands(project: Project, step: ShellStep) -> list[ShellStep] | None:
    if step.program not in ("hatch", "pdm", "poe"):
        return None
    tool = table(project.data("pyproject.toml"), "tool")
    place = step.inside(project.path("pyproject.toml"), language="python")
    words = list(step.words[1:])
    while words and re.match(r"[-+]|run$", words[0]):
        del words[: 2 if words[0] in ("-e", "--env") else 1]
    if not words:
        return []
    name, *rest = words
    if step.program == "hatch":
        return _hatch(hatch_envs(project), step, place, words)
    scripts = table(tool, "pdm", "scripts") if step.program == "pdm" else table(tool, "poe", "tasks")
    if name not in scripts and "run" not in step.argv:
        return None
    return _script(scripts, name, rest, place)


def hatch_envs(project: Project) -> dict[str, Any]:
    own = table(project.data("hatch.toml"), "envs")
    return own or table(project.data("pyproject.toml"), "tool", "hatch", "envs")


def _hatch(envs: dict[str, Any], step: ShellStep, place: ShellStep, words: list[str]) -> list[ShellStep]:
    name, _, script = words[0].strip("'\"").rpartition(":")
    name = step.value("-e", "--env") or name.partition(".")[0] or "default"
    if "run" not in step.argv:
        name, text = _BUILT_IN.get(script, ("", ""))
        return parse(text, place.needing(_needs(table(envs, name))))
    name = "default" if UNKNOWN in name else name
    own = table(envs, name)
    base = {} if own.get("detached") else table(envs, str(own.get("template", "default")))
    variables = table(base, "env-vars") | table(own, "env-vars")
    place = replace(place, env=(*place.env, *((key, str(value)) for key, value in variables.items())))
    scripts = table(base, "scripts") | table(own, "scripts")
    return _script(scripts, script, words[1:], place.needing(_needs(base | own)))


def _needs(env: dict[str, Any]) -> list[Need]:
    return [
        *requirements([*strings(env.get("dependencies")), *strings(env.get("extra-dependencies"))]),
        *(Need("extra", name) for name in strings(env.get("features"))),
        *(Need("group", name) for name in strings(env.get("dependency-groups"))),
    ]


def _script(scripts: dict[str, Any], name: str, rest: list[str], place: ShellStep) -> list[ShellStep]:
    """Return the steps of a script, whose lines may start with another's name. Any other name is a program's."""
    if name not in scripts:
        return [replace(place, words=(name, *rest))]
    script = scripts[name]
    if isinstance(script, dict):
        command = script.get("cmd")
        command = shlex.join(strings(command)) if isinstance(command, list) else command
        script = command or script.get("shell") or script.get("composite") or script.get("sequence")
    place = replace(place, names=(*place.names, name))
    others = {key: value for key, value in scripts.items() if key != name and len(place.names) < 6}
    found = []
    for line in strings(items(script))[:10]:
        text = re.sub(r"\{args:?([^{}]*)\}", lambda match: " ".join(rest) or match[1], line)
        text = re.sub(r"(?<!\$)\{[^{}]*\}", UNKNOWN, text.replace("{root}", "."))
        for step in parse(text if "{args" in line else " ".join([text, *rest]), place):
            found += _script(others, step.words[0], list(step.words[1:]), step)
    return found
