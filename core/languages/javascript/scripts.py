"""The scripts of package.json, and the workspaces that they run in."""

import posixpath
import re
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from gitbeat.core.languages.data import string, strings, table
from gitbeat.core.languages.project import Project
from gitbeat.core.languages.shell import quoted
from gitbeat.core.languages.steps.script import parse
from gitbeat.core.languages.steps.step import ShellStep

MANAGERS = ("npm", "pnpm", "yarn", "bun")
_MONOREPO_TOOLS = ("turbo", "lerna")
_SELECTS = ("--filter", "-F", "--workspace", "--scope")
_MOVES = ("-C", "--dir", "--prefix", "--cwd")
_BEFORE_THE_NAME = re.compile(r"-.*|run|run-script|workspaces|foreach")
_EVERY = {"-r", "--recursive", "--workspaces", "-ws", "--ws", "workspaces"}
_OWN_COMMANDS = re.compile(
    r"i|install|ci|add|remove|publish|pack|audit|dedupe|dlx|config|link|update|version|x"
)


def package_scripts(project: Project, step: ShellStep) -> list[ShellStep] | None:
    """Return the steps that a package manager or a runner of scripts starts, or None for any other step."""
    if step.program in ("run-s", "run-p", "npm-run-all", "npm-run-all2"):
        names = [name for each in step.argv[1:] for name in scripts_of(project) if _is_selected(name, each)]
        return [replace(step, words=quoted(["npm", "run", name])) for name in names]
    if step.program in ("concurrently", "conc"):
        lines = step.without("-.*", "-[ncm]|--names|--prefix-colors").argv[1:]
        return [each for line in lines for each in parse(re.sub(r"^\w+:(\S+)$", r"run-s '\1'", line), step)]
    if step.command.startswith("node --run "):
        return _script(project, step, step.argv[2], step.words[4:])
    if step.program in (*MANAGERS, *_MONOREPO_TOOLS) and not step.command.startswith("bun test"):
        return _managed(project, step)
    return None


def scripts_of(project: Project) -> dict[str, Any]:
    return table(project.data("package.json"), "scripts")


def _managed(project: Project, step: ShellStep) -> list[ShellStep] | None:
    is_npm = step.program == "npm"
    selects = (*_SELECTS, "-w") if is_npm else _SELECTS
    filters = step.values(*selects)
    bare = step.without(valued="|".join([*selects, *_MOVES, "--concurrency", "--workspace-concurrency"]))
    at = next((at for at, word in enumerate(bare.argv) if at and not _BEFORE_THE_NAME.fullmatch(word)), 0)
    if bare.argv[at] == "workspace" and bare.argv[at + 2 :]:
        filters = [bare.argv[at + 1]]
        at += 3 if bare.argv[at + 2] == "run" and bare.argv[at + 3 :] else 2
    elif not at or (_OWN_COMMANDS.fullmatch(bare.argv[at]) and "run" not in step.argv):
        return None
    name = "test" if bare.argv[at] == "t" else bare.argv[at]
    rest = _arguments(bare.words[at + 1 :], is_npm)
    own_words = step.argv if is_npm else step.argv[: at + 1]
    if filters or step.program in _MONOREPO_TOOLS or _EVERY.intersection(own_words):
        folders = [each for each in workspaces(project) if _is_wanted(project, each, filters)]
        return [each for folder in folders for each in _script(project, step, name, rest, folder)]
    if folder := step.value(*_MOVES):
        return _script(project, step, name, rest, posixpath.normpath(folder))
    if name.startswith("/") and name.endswith("/"):
        # The pattern is the repository's, so only its plain part is used.
        start = re.split(r"[^\w:-]", name.strip("/^").replace("(", ""))[0]
        names = [each for each in scripts_of(project) if each.startswith(start) and each not in step.names]
        return [replace(step, words=quoted([step.program, "run", each])) for each in names]
    if is_npm or name in scripts_of(project):
        return _script(project, step, name, rest)
    # All but npm run a dependency's program where no script has the name.
    return [replace(step, words=(bare.words[at], *rest), language="node")]


def _arguments(words: tuple[str, ...], is_npm: bool) -> tuple[str, ...]:
    """Return those of the words after a script's name that reach the script."""
    if is_npm:
        # npm keeps every option before `--` for itself.
        end = words.index("--") if "--" in words else len(words)
        words = (*(word for word in words[:end] if not word.startswith("-")), *words[end:])
    return tuple(word for word in words if word not in {"--", "--if-present", *_EVERY})


def workspaces(project: Project) -> list[str]:
    listed = project.data("package.json").get("workspaces")
    patterns = strings(table(listed).get("packages") or listed)
    patterns += strings(project.data("pnpm-workspace.yaml").get("packages"))
    folders = [posixpath.dirname(path) for path in project.files if path.endswith("/package.json")]
    return [
        folder
        for folder in folders
        if any(_is_selected(folder, posixpath.normpath(each), "/") for each in patterns)
        and not any(fnmatchcase(folder, each[1:]) for each in patterns if each.startswith("!"))
    ]


def _is_selected(name: str, pattern: str, separator: str = ":") -> bool:
    return fnmatchcase(name, pattern) and (
        "**" in pattern or name.count(separator) == pattern.count(separator)
    )


def _is_wanted(project: Project, folder: str, filters: list[str]) -> bool:
    names = (folder, string(project.below(folder).data("package.json").get("name")))
    hits = [each for each in filters if any(fnmatchcase(name, each.strip("!./{}^")) for name in names)]
    if any(each.startswith("!") for each in hits):
        return False
    return bool(hits) or all(each.startswith("!") for each in filters)


def _script(
    project: Project, step: ShellStep, name: str, rest: tuple[str, ...], folder: str = "."
) -> list[ShellStep]:
    package = project.below(folder)
    scripts = scripts_of(package)
    found = []
    for each in (f"pre{name}", name, f"post{name}") if name in scripts else ():
        text = " ".join([string(scripts.get(each)), *(rest if each == name else ())])
        # `npm init` writes a test script that only fails.
        if "no test specified" not in text:
            place = step.moved(folder).inside(package.path("package.json"), each, "node")
            found += parse(text, place, literal=True)
    return found
