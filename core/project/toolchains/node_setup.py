"""How a Node project is installed. A package manager other than npm is fetched, at the project's version."""

import re

from gitbeat.core.languages.data import string, table
from gitbeat.core.languages.javascript import JavaScript
from gitbeat.core.paths import WORKFLOWS
from gitbeat.core.project.sources.scripts import MANAGERS
from gitbeat.core.project.toolchains.base import TOOLS, Guess
from gitbeat.core.project.tracked import Project

_PNPM_BY_LOCK = {"5": "7", "6": "8"}


def manager(project: Project) -> str:
    declared = _declared(project)[0]
    lock = project.first(*JavaScript.locks.split(), "pnpm-workspace.yaml") or ""
    return declared if declared in MANAGERS else next(filter(lock.startswith, MANAGERS), "npm")


def is_modern_yarn(project: Project) -> bool:
    return manager(project) == "yarn" and not _version(project).startswith("1")


def installation(project: Project) -> Guess:
    """Never frozen, though CI=true asks for that: a change that adds a dependency must update the lock file."""
    name, version = manager(project), _version(project)
    lock = project.first(*JavaScript.locks.split())
    if name == "npm":
        options = ["--no-package-lock"] * (not lock)
        options += ["--legacy-peer-deps"] * bool(
            project.mentioning(r"npm (?:ci|i|install) .*--legacy-peer-deps", WORKFLOWS)
        )
        return Guess(" ".join(["npm install --no-audit --no-fund", *options]), lock or "package.json")
    package, options = name, ["--no-frozen-lockfile"] * (name == "pnpm")
    if is_modern_yarn(project):
        package, options = "@yarnpkg/cli-dist", ["--no-immutable"]
    elif name == "yarn" and not lock:
        options = ["--no-lockfile"]
    fetch = f'npm install --global --prefix "{TOOLS}" --no-audit --no-fund {package}@{version}'
    install = " ".join([f'PATH="{TOOLS}/bin:$PATH" {name} install', *options])
    return Guess(f"{fetch} && {install}", lock or "package.json")


def _declared(project: Project) -> tuple[str, str]:
    data = project.data("package.json")
    engine = table(data, "devEngines", "packageManager")
    name, _, version = string(data.get("packageManager")).partition("@")
    number = re.search(r"\d+(?:\.\d+)*(?:-[\w.]+)?", version or string(engine.get("version")))
    return name or string(engine.get("name")), number[0] if number else ""


def _version(project: Project) -> str:
    """As declared, or else one that reads the lock file."""
    name = manager(project)
    if version := _declared(project)[1]:
        return version
    if name == "pnpm":
        found = re.search(r"lockfileVersion: '?(\d+)", project.text("pnpm-lock.yaml")[:200])
        return _PNPM_BY_LOCK.get(found[1] if found else "", "10")
    if name == "yarn":
        return "4" if ".yarnrc.yml" in project or "\n__metadata" in project.text("yarn.lock")[:500] else "1"
    return "1"
