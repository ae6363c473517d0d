"""The scripts of package.json and composer.json, and shell scripts in the repository."""

import posixpath
import re
from dataclasses import replace
from fnmatch import fnmatchcase

from gitbeat.core.languages.data import string, strings, table
from gitbeat.core.project.steps.shell import parse
from gitbeat.core.project.steps.step import Step, quoted
from gitbeat.core.project.tracked import Project

MANAGERS = ("npm", "pnpm", "yarn", "bun")
_SELECTS = "--filter|-F|--workspace|--scope"
_MOVES = "-C|--dir|--prefix|--cwd"
_EVERY = {"-r", "--recursive", "--workspaces", "-ws", "--ws", "workspaces"}
_OWN_COMMANDS = re.compile(
    r"i|install|ci|add|remove|publish|pack|audit|dedupe|dlx|config|link|update|version|x"
)


def package_scripts(project: Project, step: Step) -> list[Step] | None:
    scripts = table(project.data("package.json"), "scripts")
    if step.program in ("run-s", "run-p", "npm-run-all", "npm-run-all2"):
        names = [name for each in step.argv[1:] for name in scripts if _is_selected(name, each)]
        return [replace(step, words=quoted(["npm", "run", name])) for name in names]
    if step.program in ("concurrently", "conc"):
        lines = step.without("-.*", "-[ncm]|--names|--prefix-colors").argv[1:]
        return [each for line in lines for each in parse(re.sub(r"^\w+:(\S+)$", r"run-s '\1'", line), step)]
    if step.command.startswith("node --run "):
        return _script(project, step, step.argv[2], step.words[4:])
    is_monorepo_tool = step.program in ("turbo", "lerna")
    if not (step.program in MANAGERS or is_monorepo_tool) or step.command.startswith("bun test"):
        return None
    selects = _SELECTS + "|-w" * (step.program == "npm")
    bare = step.without(valued=f"{selects}|{_MOVES}|--concurrency|--workspace-concurrency")
    skipped = r"-.*|run|run-script|workspaces|foreach"
    at = next((at for at, word in enumerate(bare.argv) if at and not re.fullmatch(skipped, word)), 0)
    name, rest = bare.argv[at], bare.words[at + 1 :]
    filters = step.values(*selects.split("|"))
    if name == "workspace" and len(rest) > 1:
        at += 2 + (rest[1] == "run" and len(rest) > 2)
        filters, name, rest = [rest[0].strip("'\"")], bare.argv[at], bare.words[at + 1 :]
    elif not at or (_OWN_COMMANDS.fullmatch(name) and "run" not in step.argv):
        return None
    if step.program == "npm":  # which keeps every option before `--` for itself
        own = rest.index("--") if "--" in rest else len(rest)
        rest = (*(word for word in rest[:own] if not word.startswith("-")), *rest[own:])
    rest = tuple(word for word in rest if word != "--" and word not in {*_EVERY, "--if-present"})
    name = "test" if name == "t" else name
    if (
        filters
        or is_monorepo_tool
        or _EVERY & set(step.argv[: at + 1] if step.program != "npm" else step.argv)
    ):
        folders = [each for each in workspaces(project) if _is_wanted(project, each, filters)]
        return [each for folder in folders for each in _script(project, step, name, rest, folder)]
    if folder := "".join(step.values(*_MOVES.split("|"))[:1]):
        return _script(project, step, name, rest, posixpath.normpath(folder))
    if name.startswith("/") and name.endswith("/"):
        # The pattern is the repository's, so only its plain part is used.
        start = re.match(r"[\w:-]*", name.strip("/^").replace("(", ""))
        names = [each for each in scripts if start and each.startswith(start[0]) and each not in step.names]
        return [replace(step, words=quoted([step.program, "run", each])) for each in names]
    if name in scripts:
        return _script(project, step, name, rest)
    # All but npm run a dependency's program where no script has the name.
    return [] if step.program == "npm" else [replace(step, words=(bare.words[at], *rest), language="node")]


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
    found = {each: any(fnmatchcase(name, each.strip("!./{}^")) for name in names) for each in filters}
    wanted = [hit for each, hit in found.items() if not each.startswith("!")]
    return (not wanted or any(wanted)) and not any(hit for each, hit in found.items() if each.startswith("!"))


def _script(project: Project, step: Step, name: str, rest: tuple[str, ...], folder: str = ".") -> list[Step]:
    package = project.below(folder)
    scripts = table(package.data("package.json"), "scripts")
    found = []
    for each in (f"pre{name}", name, f"post{name}") if name in scripts else ():
        text = " ".join([string(scripts.get(each)), *(rest if each == name else ())])
        # `npm init` writes a test script that only fails.
        if "no test specified" not in text:
            place = step.moved(folder).inside(package.path("package.json"), each, "node")
            found += parse(text, place, literal=True)
    return found


def composer_scripts(project: Project, step: Step) -> list[Step] | None:
    words = [word for word in step.argv[1:] if not re.fullmatch(r"-.*|run|run-script", word)]
    scripts = table(project.data("composer.json"), "scripts") if step.program == "composer" else {}
    if not words or words[0] not in scripts:
        return None
    lines = [
        re.sub(r"^@(?!php )", "composer ", line).removeprefix("@php ") for line in strings(scripts[words[0]])
    ]
    place = step.inside(project.path("composer.json"), words[0], "php")
    return [each for line in lines if "::" not in line for each in parse(line, place)]


def with_its_shell(project: Project, step: Step) -> Step:
    """A script that names no shell is run by its caller's. That is bash in CI, and sh in the gate."""
    path = posixpath.normpath(step.argv[0])
    is_bare = path.endswith(".sh") and path in project and not project.text(path).startswith("#!")
    return replace(step, words=("bash", *step.words)) if is_bare else step


def shell_script(project: Project, step: Step) -> list[Step] | None:
    is_named = step.program in ("sh", "bash")
    words = step.without("-[a-z]+").words[1:] if is_named else step.words
    path = posixpath.normpath(words[0]) if words and (is_named or "/" in words[0]) else ""
    text = project.text(path)
    if (
        not text
        or not (path.endswith(".sh") or re.match(r"#!.*\b(?:ba)?sh\b", text))
        or path.endswith(("mvnw", "gradlew"))
    ):
        return None
    # Scripts often start by going to the repository's root, where they are already.
    text = re.sub(r"(?m)^cd .*(?:dirname|rev-parse).*$", "", text)
    return parse(text, step.inside(project.path(path), posixpath.basename(path)), words[1:])
