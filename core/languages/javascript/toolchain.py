"""The commands of JavaScript and TypeScript projects, with npm, pnpm, Yarn or Bun."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitbeat.core.languages import is_test
from gitbeat.core.languages.data import table
from gitbeat.core.languages.javascript.installation import installation, is_modern_yarn, manager
from gitbeat.core.languages.javascript.scripts import scripts_of, workspaces
from gitbeat.core.languages.project import Project
from gitbeat.core.languages.shell import within
from gitbeat.core.languages.steps.step import ShellStep
from gitbeat.core.languages.toolchain import TOOLS, Convention, Guess, Toolchain

# Some projects start a tool through a script of their own, or by its path to give Node an option.
_THROUGH_NODE = r"(?:node (?:\S+ )*?(?:\S*/)?)?"
_TAKES_FILES = r"_?mocha|jest|vitest(?! (?:bench|typecheck))|ava|tape?|jasmine|bnt|borp|qunit|lab"
_BUILT_IN = r"(?:node|tsx) (?:\S+ )*--test|bun test"
_IMPORTS_DIST = re.compile(r"""(?:from |require\()['"](?:\.\./)+dist[/'"]""")
_TEST_FILES = [f"{start}*.{end}" for start in ("test/**/", "**/*.test") for end in ("js", "mjs", "cjs", "ts")]
_SCRIPTS = {
    "test": ["test test:unit unit tests"],
    # One of each line is taken.
    "lint": [
        "lint:check check:lint lint:ci test:lint lint check",
        "typecheck type-check check:types check:type test:types types:check check-types lint:types",
        "format:check check:format fmt:check test:format prettier:check",
        "test",
    ],
    "format": ["format fmt fix:format format:fix format:write prettier:write"],
}


class NodeToolchain(Toolchain):
    language = "node"
    program = "npm"
    manifests = "package.json"
    runners = rf"{_THROUGH_NODE}(?:{_TAKES_FILES})(?:\.[cm]?js)?|{_BUILT_IN}|uvu|(?:react-scripts|vp|ng) test"
    linters = (
        rf"{_THROUGH_NODE}eslint|xo|(?:ts-|semi|neo)?standard|biome|oxlint|oxfmt|prettier|jshint|tslint|stylelint"
        r"|tsd|tstyche|check-dts|(?:vue-)?tsc|tsgo|svelte-check|next lint|flow check|dprint check"
    )
    builders = r"rollup|tsup|tsdown|unbuild|obuild|esbuild|webpack|babel|swc|vite build|microbundle|zshy|tshy"

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._manager = manager(project)
        self.name = f"Node with {self._manager}"
        data = project.data(self.manifest)
        self._scripts = scripts_of(project)
        self._installed = {*table(data, "dependencies"), *table(data, "devDependencies")}
        formats_our_files = "prettier" in self._installed and ".gitbeat" not in project.text(
            ".prettierignore"
        )
        if formats_our_files and project.folder == ".":
            self.advice = (
                "Add `.gitbeat/` to .prettierignore, so that prettier leaves generated files alone.",
            )

    def covers(self, folder: str) -> bool:
        below = posixpath.relpath(folder, self.project.folder)
        return "test" in self._scripts or below in workspaces(self.project)

    def scripts(self, kind: str) -> Iterator[str]:
        for names in self._builds() if kind == "build" else _SCRIPTS[kind]:
            if name := next((name for name in names.split() if name in self._scripts), None):
                yield f"{self._manager} run {name}"
        if kind in ("test", "lint") and kind not in self._scripts:
            folders = (
                each for each in workspaces(self.project) if kind in scripts_of(self.project.below(each))
            )
            yield " && ".join(within(folder, f"{self._manager} run {kind}") for folder in folders)

    def _builds(self) -> list[str]:
        """Return the scripts whose output would go stale: those of an install, and a `build` that tests import."""
        tests = (path for path in self.project.files if re.search(r"\.[cm]?[jt]sx?$", path) and is_test(path))
        is_imported = any(_IMPORTS_DIST.search(self.project.text(path)) for path in tests)
        return ["prepare", "postinstall", "build"] if is_imported else ["prepare", "postinstall"]

    def conventions(self) -> Iterator[Convention]:
        project = self.project
        if not self._scripts.get("test"):
            for line in ("vitest run", "jest", "mocha", "ava"):
                if line.split()[0] in self._installed:
                    yield "test", line, self.manifest
            yield "test", "node --test", project.mentioning("node:test", *_TEST_FILES)
            yield "test", "bun test", project.mentioning("bun:test", *_TEST_FILES)
        if "prettier" in self._installed:
            is_set_inside = "prettier" in project.data(self.manifest)
            settings = self.manifest if is_set_inside else project.first(".prettierrc*", "prettier.config.*")
            yield "format", "prettier --write .", settings

    def fitted(self, step: ShellStep) -> ShellStep | None:
        settings = ("package.json", "jest.config.*", "vitest.config.*", "vite.config.*")
        if step.program == "jest" and self.project.mentioning("coverageThreshold", *settings):
            return step.plus("--coverage=false")
        # Elsewhere than in CI it would wait for changes.
        if step.program == "vitest" and not {"run", "--run"} & set(step.argv):
            step = step.running(step.words[0], "run", *step.words[1:])
        if step.program == "vitest" and self.project.mentioning(r"\bthresholds\b", *settings):
            return step.plus("--coverage.enabled=false")
        # `npx` would fetch a program that is no dependency.
        package = {"tsc": "typescript"}.get(step.program, step.program)
        if step.is_fetched and not any(package in name for name in self._installed):
            return None
        return step

    def spelt(self, step: ShellStep) -> ShellStep:
        if step.program in (self._manager, "npm"):
            return step
        if is_modern_yarn(self.project):  # It may have no node_modules.
            return replace(step, words=("yarn", "exec", *step.words))
        if step.folder != self.project.folder:
            return replace(step, assignments=('PATH="$PWD/node_modules/.bin:$PATH"', *step.assignments))
        return step

    def path(self, steps: Sequence[ShellStep]) -> list[str]:
        is_bare = any(step.program not in (self._manager, "npm") for step in steps)
        folders = ["$PWD/node_modules/.bin"] if is_bare else []
        return folders if self._manager == "npm" else [*folders, f"{TOOLS}/bin"]

    def setup(self, steps: Sequence[ShellStep]) -> Guess | None:
        return installation(self.project)

    def test_one(self, test: ShellStep) -> ShellStep | None:
        if not (found := re.match(rf"{_THROUGH_NODE}(?:{_TAKES_FILES})\S*|{_BUILT_IN}", test.command)):
            return None
        self.test_id = "a test file, such as `test/slug.test.js`"
        return self.on_one_file(test, len(found[0].split()))
