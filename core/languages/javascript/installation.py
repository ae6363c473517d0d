"""How a Node project is installed. A package manager other than npm is fetched, at the project's version."""

import re

from gitbeat.core.languages.data import string, table
from gitbeat.core.languages.javascript import JavaScript
from gitbeat.core.languages.javascript.scripts import MANAGERS
from gitbeat.core.languages.project import Project
from gitbeat.core.languages.toolchain import TOOLS, Guess
from gitbeat.core.paths import WORKFLOWS

_PNPM_BY_LOCK = {"5": "7", "6": "8"}


def manager(project: Project) -> str:
    declared = _declared(project)[0]
    lock = project.first(*JavaScript.locks.split(), "pnpm-workspace.yaml") or ""
    return declared if declared in MANAGERS else next(filter(lock.startswith, MANAGERS), "npm")


def is_modern_yarn(project: Project) -> bool:
    return manager(project) == "yarn" and not _version(project).startswith("1")


def installation(project: Project) -> Guess:
    """Return the line that installs. It is never frozen, since a new dependency must update the lock file."""
    name, lock = manager(project), project.first(*JavaScript.locks.split())
    if name == "npm":
        line = "npm install --no-audit --no-fund"
        if not lock:
            line += " --no-package-lock"
        if project.mentioning(r"npm (?:ci|i|install) .*--legacy-peer-deps", WORKFLOWS):
            line += " --legacy-peer-deps"
        return Guess(line, lock or "package.json")
    package, option = name, ""
    if name == "pnpm":
        option = " --no-frozen-lockfile"
    elif is_modern_yarn(project):
        package, option = "@yarnpkg/cli-dist", " --no-immutable"
    elif name == "yarn" and not lock:
        option = " --no-lockfile"
    fetch = f'npm install --global --prefix "{TOOLS}" --no-audit --no-fund {package}@{_version(project)}'
    return Guess(f'{fetch} && PATH="{TOOLS}/bin:$PATH" {name} install{option}', lock or "package.json")


def _declared(project: Project) -> tuple[str, str]:
    data = project.data("package.json")
    engine = table(data, "devEngines", "packageManager")
    name, _, version = string(data.get("packageManager")).partition("@")
    number = re.search(r"\d+(?:\.\d+)*(?:-[\w.]+)?", version or string(engine.get("version")))
    return name or string(engine.get("name")), number[0] if number else ""


def _version(project: Project) -> str:
    """Return the package manager's version as it is declared, or else one that reads the lock file."""
    name = manager(project)
    if version := _declared(project)[1]:
        return version
    if name == "pnpm":
        found = re.search(r"lockfileVersion: '?(\d+)", project.text("pnpm-lock.yaml")[:200])
        return _PNPM_BY_LOCK.get(found[1] if found else "", "10")
    if name == "yarn":
        return "4" if ".yarnrc.yml" in project or "\n__metadata" in project.text("yarn.lock")[:500] else "1"
    return "1"
