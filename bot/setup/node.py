"""Node: npm, pnpm or Yarn, and the scripts of package.json."""

import re

from gitbeat.bot.setup.guess import Toolchain
from gitbeat.bot.setup.project import Project, table
from gitbeat.core.languages.javascript import JavaScript

_MANIFEST = JavaScript.manifests
_EXEC = {"npm": "npx --no-install", "pnpm": "pnpm exec", "yarn": "yarn run"}
_RUNNERS = {"vitest": "vitest run", "jest": "jest"}


def detect(project: Project) -> Toolchain | None:
    if _MANIFEST not in project.files:
        return None
    manifest, lock = project.data(_MANIFEST), project.first(*JavaScript.locks.split())
    declared = str(manifest.get("packageManager")).partition("@")[0]
    manager = declared if declared in _EXEC else next(filter((lock or "").startswith, _EXEC), "npm")
    scripts = {name: str(line) for name, line in table(manifest, "scripts").items()}
    installed = {*table(manifest, "dependencies"), *table(manifest, "devDependencies")}
    found = Toolchain(f"Node with {manager}", manager)
    # Only where a version is declared: elsewhere Corepack may write one into package.json.
    if declared in ("pnpm", "yarn"):
        found.install = "corepack enable"
    elif manager == "pnpm":
        found.install = "npm install --global pnpm"
    found.guess("setup", _install(project, manager, lock), lock or _MANIFEST)
    writers = (name for name in ("format", "fmt") if name in scripts)
    if writer := next((name for name in writers if not re.search(r"--check|--list-d", scripts[name])), None):
        found.guess("format", f"{manager} run {writer}", _MANIFEST)
    elif "prettier" in installed:
        source = _MANIFEST if "prettier" in manifest else project.first(".prettierrc*", "prettier.config.*")
        # .gitbeat/ is protected, and holds generated files.
        found.guess("format", f"{_EXEC[manager]} prettier --write . '!.gitbeat'", source)
    if "prettier" in installed and ".gitbeat" not in project.text(".prettierignore"):
        found.advice.append(
            "Add `.gitbeat/` to .prettierignore, so that prettier leaves generated files alone."
        )
    if "lint" in scripts:
        found.guess("lint", f"{manager} run lint", _MANIFEST)
    # `npm init` writes a test script that only fails.
    script = "" if "no test specified" in scripts.get("test", "") else scripts.get("test", "")
    if script:
        found.guess("test", f"{manager} run test", _MANIFEST)
    if runner := _runner(project, manager, script, installed):
        if not script:
            found.guess("test", runner, _MANIFEST)
        found.guess("test_one", f"{runner} {{id}}", _MANIFEST)
        found.test_id = "a test file, such as `test/slug.test.js`"
    return found


def _install(project: Project, manager: str, lock: str | None) -> str:
    """Never frozen, though CI=1 asks for that: a package that adds a dependency must update the lock file."""
    if manager == "pnpm":
        return "pnpm install --no-frozen-lockfile"
    if manager == "yarn":
        modern = ".yarnrc.yml" in project.files or project.mentioning("^__metadata", "yarn.lock")
        return "yarn install --no-immutable" if modern else "yarn install"
    return "npm install --no-audit --no-fund" + ("" if lock else " --no-package-lock")


def _runner(project: Project, manager: str, script: str, installed: set[str]) -> str | None:
    """A line that runs the test files named after it."""
    if built_in := re.search(r"\b(node|tsx) [^&|;]*?(?<=\s)--test(?![\w-])", script):
        return built_in[0] if built_in[1] == "node" else f"{_EXEC[manager]} {built_in[0]}"
    for name, line in _RUNNERS.items():
        # The script's own variables and options may be what makes the tests load.
        if own := re.fullmatch(
            rf"((?:\w+=\S+ )*){name}(?: run)?((?: (?:--config|-c)[ =]\S+)?)(?: -.*)?", script
        ):
            return f"{own[1]}{_EXEC[manager]} {line}{own[2]}"
        if re.search(rf"\b{name}\b", script) or (not script and name in installed):
            return f"{_EXEC[manager]} {line}"
    files = [f"{folder}*.{kind}" for folder in ("test/**/", "**/*.test") for kind in ("js", "mjs", "cjs")]
    return "node --test" if not script and project.mentioning("node:test", *files) else None
