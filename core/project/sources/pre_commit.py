"""The linters and formatters among pre-commit's hooks, at their pinned versions."""

import posixpath
import re
import shlex
from dataclasses import replace
from typing import Any

from gitbeat.core.languages.data import items, string, strings, table
from gitbeat.core.project.steps.launchers import launched
from gitbeat.core.project.steps.needs import requirements
from gitbeat.core.project.steps.shell import parse
from gitbeat.core.project.steps.step import Need, Step, quoted
from gitbeat.core.project.tracked import Project

PATH = ".pre-commit-config.yaml"
HOOKS = '"$HOME"/.hooks'
# By id: the command, and the files that it takes. Other hooks mostly fix in place, with no way to only check.
_HOOKS = {
    "ruff": ("ruff check --force-exclude", ".py .pyi"),
    "ruff-check": ("ruff check --force-exclude", ".py .pyi"),
    "ruff-format": ("ruff format --force-exclude", ".py .pyi"),
    "black": ("black", ".py .pyi"),
    "black-jupyter": ("black", ".py .pyi"),
    "isort": ("isort --filter-files", ".py .pyi"),
    "flake8": ("flake8", ".py"),
    "mypy": ("mypy", ".py"),
}
_MYPY_DEFAULTS = ["--ignore-missing-imports", "--scripts-are-modules"]
_FILTERS = (("files", ""), ("exclude", "^$"))
_MAX_PATHS = 20


def hooks(project: Project, step: Step) -> list[Step] | None:
    if step.program not in ("pre-commit", "pre_commit", "prek"):
        return None
    config = project.data(PATH) if "run" in step.argv else {}
    only = step.without("-.*|run", "--hook-stage|--files|--from-ref|--to-ref|-c|--config|--color").argv[1:]
    found = []
    for repo in map(table, items(config.get("repos"))):
        for hook in map(table, items(repo.get("hooks"))):
            name = string(hook.get("id"))
            stages = strings(hook.get("stages")) or ["commit"]
            if not any(stage.endswith("commit") for stage in stages) and not step.values("--hook-stage"):
                continue
            if only and only[-1] not in (name, step.program):
                continue
            # What was installed for pre-commit itself is of no use to a hook.
            place = replace(step.inside(project.path(PATH), "hook", "python"), needs=(), env=())
            if repo.get("repo") == "local":
                found += _local(project, config, hook, place)
            # The newest release, in place of one that is not known, would seldom be green.
            elif name in _HOOKS and (version := _version(project, string(repo.get("rev")))):
                found += _known(project, config, hook, place, version)
    return found


def pinned(project: Project, tool: str) -> str:
    """Such as `==0.15.4`, if a hook runs that tool."""
    for repo in map(table, items(project.data(PATH).get("repos"))):
        commands = (_HOOKS.get(string(table(hook).get("id")), ("",))[0] for hook in items(repo.get("hooks")))
        if tool in (command.partition(" ")[0] for command in commands):
            return _version(project, string(repo.get("rev")))
    return ""


def _known(
    project: Project, config: dict[str, Any], hook: dict[str, Any], place: Step, version: str
) -> list[Step]:
    command, endings = _HOOKS[hook["id"]]
    program, *words = command.split()
    words += strings(hook.get("args", _MYPY_DEFAULTS if program == "mypy" else []))
    # A type checker needs even a task runner, if a checked file imports it.
    extra = requirements(strings(hook.get("additional_dependencies")), with_tools=True)
    names = [program + version, *(need.name for need in extra if need.kind == "package")]
    # In an environment of their own, as under pre-commit: black must not import the project's own `click`.
    step = replace(place, words=(f"{HOOKS}/bin/{program}", *quoted(words)))
    return _fed(project, config, hook, step.needing(Need("hook", name) for name in names), endings)


def _local(project: Project, config: dict[str, Any], hook: dict[str, Any], place: Step) -> list[Step]:
    if hook.get("language") not in ("system", "unsupported"):
        return []
    steps = parse(" ".join([string(hook.get("entry")), *quoted(strings(hook.get("args")))]), place)
    if hook.get("pass_filenames") == "false":
        return steps
    is_python = "python" in strings(hook.get("types")) + strings(hook.get("types_or"))
    bare = [launched(step) or step for step in steps if is_python]
    return [each for step in bare for each in _fed(project, config, hook, step, ".py")]


def _fed(
    project: Project, config: dict[str, Any], hook: dict[str, Any], step: Step, endings: str
) -> list[Step]:
    """Gives it the files that pre-commit would. Its patterns are Python's, so they become paths for git."""
    if hook.get("pass_filenames") == "false":
        return [step]
    files = [path for path in project.files if path.endswith(tuple(endings.split()))]
    try:
        taken = set(files)
        for level in (config, hook):
            wanted, unwanted = (re.compile(string(level.get(key)) or default) for key, default in _FILTERS)
            taken = {path for path in taken if wanted.search(path) and not unwanted.search(path)}
    except (re.error, RecursionError, OverflowError) as error:
        project.pass_over(PATH, error)
        return []
    used = {folder for path in taken for folder in _down_to(path)}
    left = sorted(
        {next(each for each in _down_to(path) if each not in used) for path in files if path not in taken}
    )
    if not taken or len(left) > _MAX_PATHS or not all(map(str.isprintable, left)):
        return []
    paths = [
        f"*{end}" for end in endings.split() if end == ".py" or any(path.endswith(end) for path in taken)
    ]
    return [
        replace(
            step, feed=f"git ls-files -z {shlex.join([*paths, *(f':!:{each}' for each in left)])} | xargs -0"
        )
    ]


def _down_to(path: str) -> list[str]:
    parts = path.split("/")
    return [posixpath.join(*parts[: at + 1]) for at in range(len(parts))]


def _version(project: Project, rev: str) -> str:
    """`autoupdate --freeze` leaves a commit, with its tag in a comment."""
    frozen = re.search(rf"{re.escape(rev)}['\"]? +# *(?:frozen: *)?(v?\d\S*)", project.text(PATH))
    found = re.fullmatch(r"v?(\d+(?:\.\w+)+)", frozen[1] if frozen else rev)
    return f"=={found[1]}" if found else ""
