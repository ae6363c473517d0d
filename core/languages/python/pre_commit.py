"""The linters and formatters among pre-commit's hooks, at their pinned versions."""

import posixpath
import re
import shlex
from dataclasses import replace
from typing import Any

from gitbeat.core.languages.data import items, string, strings, table
from gitbeat.core.languages.project import Project
from gitbeat.core.languages.shell import quoted
from gitbeat.core.languages.steps.installers import requirements
from gitbeat.core.languages.steps.launchers import launched
from gitbeat.core.languages.steps.script import parse
from gitbeat.core.languages.steps.step import Need, ShellStep
from gitbeat.core.paths import with_folders

PATH = ".pre-commit-config.yaml"
HOOKS = '"$HOME"/.hooks'
# Each id has its command and the files that it takes. Other hooks mostly fix in place, and cannot only check.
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


def hooks(project: Project, step: ShellStep) -> list[ShellStep] | None:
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
    """Return a bound such as `==0.15.4` if a hook runs that tool, or else nothing."""
    for repo in map(table, items(project.data(PATH).get("repos"))):
        commands = (_HOOKS.get(string(table(hook).get("id")), ("",))[0] for hook in items(repo.get("hooks")))
        if tool in (command.partition(" ")[0] for command in commands):
            return _version(project, string(repo.get("rev")))
    return ""


def _known(
    project: Project, config: dict[str, Any], hook: dict[str, Any], place: ShellStep, version: str
) -> list[ShellStep]:
    command, endings = _HOOKS[hook["id"]]
    program, *words = command.split()
    words += strings(hook.get("args", _MYPY_DEFAULTS if program == "mypy" else []))
    # A type checker needs even a task runner, if a checked file imports it.
    extra = requirements(strings(hook.get("additional_dependencies")), with_tools=True)
    names = [program + version, *(need.name for need in extra if need.kind == "package")]
    # Hooks get an environment of their own, as under pre-commit: black must not import the project's own `click`.
    step = replace(place, words=(f"{HOOKS}/bin/{program}", *quoted(words)))
    return _fed(project, config, hook, step.needing(Need("hook", name) for name in names), endings)


def _local(
    project: Project, config: dict[str, Any], hook: dict[str, Any], place: ShellStep
) -> list[ShellStep]:
    if hook.get("language") not in ("system", "unsupported"):
        return []
    steps = parse(" ".join([string(hook.get("entry")), *quoted(strings(hook.get("args")))]), place)
    if hook.get("pass_filenames") == "false":
        return steps
    is_python = "python" in strings(hook.get("types")) + strings(hook.get("types_or"))
    bare = [launched(step) or step for step in steps if is_python]
    return [each for step in bare for each in _fed(project, config, hook, step, ".py")]


def _fed(
    project: Project, config: dict[str, Any], hook: dict[str, Any], step: ShellStep, endings: str
) -> list[ShellStep]:
    """Give the step the files that pre-commit would. Its patterns are Python's, so they become paths for git."""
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
    # Of the folders and files that hold nothing to check, the outermost are left out.
    unused = with_folders(files) - with_folders(taken)
    left = sorted(path for path in unused if posixpath.dirname(path) not in unused)
    if not taken or len(left) > _MAX_PATHS or not all(map(str.isprintable, left)):
        return []
    present = [end for end in endings.split() if end == ".py" or any(path.endswith(end) for path in taken)]
    paths = [*(f"*{end}" for end in present), *(f":!:{each}" for each in left)]
    return [step.fed_by(f"git ls-files -z {shlex.join(paths)} | xargs -0")]


def _version(project: Project, rev: str) -> str:
    """Return the bound that a `rev` stands for. `autoupdate --freeze` leaves a commit, with its tag in a comment."""
    frozen = re.search(rf"{re.escape(rev)}['\"]? +# *(?:frozen: *)?(v?\d\S*)", project.text(PATH))
    found = re.fullmatch(r"v?(\d+(?:\.\w+)+)", frozen[1] if frozen else rev)
    return f"=={found[1]}" if found else ""
