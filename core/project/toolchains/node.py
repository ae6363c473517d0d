"""JavaScript and TypeScript: npm, pnpm, Yarn or Bun, and the scripts of package.json."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitbeat.core.languages import is_test
from gitbeat.core.languages.data import table
from gitbeat.core.project.sources.scripts import workspaces
from gitbeat.core.project.steps.step import Step
from gitbeat.core.project.toolchains.base import TOOLS, Guess, Toolchain
from gitbeat.core.project.toolchains.node_setup import installation, is_modern_yarn, manager
from gitbeat.core.project.tracked import Project

# Some projects start a tool through a script of their own, or by its path to give Node an option.
_THROUGH_NODE = r"(?:node (?:\S+ )*?(?:\S*/)?)?"
_TAKES_FILES = r"_?mocha|jest|vitest(?! (?:bench|typecheck))|ava|tape?|jasmine|bnt|borp|qunit|lab"
_BUILT_IN = r"(?:node|tsx) (?:\S+ )*--test|bun test"
_IMPORTS_DIST = re.compile(r"""(?:from |require\()['"](?:\.\./)+dist[/'"]""")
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


class Node(Toolchain):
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
        self.manager = manager(project)
        self.name = f"Node with {self.manager}"
        data = project.data(self.manifest)
        self._scripts = table(data, "scripts")
        self._installed = {*table(data, "dependencies"), *table(data, "devDependencies")}
        if (
            "prettier" in self._installed
            and ".gitbeat" not in project.text(".prettierignore")
            and project.folder == "."
        ):
            self.advice = (
                "Add `.gitbeat/` to .prettierignore, so that prettier leaves generated files alone.",
            )

    def covers(self, folder: str) -> bool:
        return "test" in self._scripts or posixpath.relpath(folder, self.project.folder) in workspaces(
            self.project
        )

    def scripts(self, kind: str) -> Iterator[Guess]:
        if kind == "build":
            yield from self._builds()
            return
        for names in _SCRIPTS[kind]:
            if name := next((name for name in names.split() if name in self._scripts), None):
                yield Guess(f"{self.manager} run {name}", "")
        if kind != "format" and kind not in self._scripts and (folders := workspaces(self.project)):
            lines = (
                f"(cd {shlex.quote(folder)} && {self.manager} run {kind})"
                for folder in folders
                if kind in table(self.project.below(folder).data("package.json"), "scripts")
            )
            yield Guess(" && ".join(lines), "")

    def _builds(self) -> Iterator[Guess]:
        """What is built on installing would go stale, and so would a `dist/` that the tests import."""
        tests = (path for path in self.project.files if re.search(r"\.[cm]?[jt]sx?$", path) and is_test(path))
        is_imported = any(_IMPORTS_DIST.search(self.project.text(path)) for path in tests)
        names = ["prepare", "postinstall", *["build"] * is_imported]
        return (Guess(f"{self.manager} run {name}", "") for name in names if name in self._scripts)

    def conventions(self, kind: str) -> Iterator[Guess]:
        project = self.project
        if kind == "test" and not self._scripts.get("test"):
            for name, line in {
                "vitest": "vitest run",
                "jest": "jest",
                "mocha": "mocha",
                "ava": "ava",
            }.items():
                if name in self._installed:
                    yield Guess(line, self.manifest)
            files = [
                f"{folder}*.{end}"
                for folder in ("test/**/", "**/*.test")
                for end in ("js", "mjs", "cjs", "ts")
            ]
            for module, line in {"node:test": "node --test", "bun:test": "bun test"}.items():
                if source := project.mentioning(module, *files):
                    yield Guess(line, source)
        elif kind == "format" and "prettier" in self._installed:
            is_inside = "prettier" in project.data(self.manifest)
            if source := self.manifest if is_inside else project.first(".prettierrc*", "prettier.config.*"):
                yield Guess("prettier --write .", source)

    def fitted(self, step: Step) -> Step | None:
        settings = ("package.json", "jest.config.*", "vitest.config.*", "vite.config.*")
        if step.program == "jest" and self.project.mentioning("coverageThreshold", *settings):
            return step.running([*step.words, "--coverage=false"])
        # Elsewhere than in CI it would wait for changes.
        if step.program == "vitest" and not {"run", "--run"} & set(step.argv):
            step = step.running([step.words[0], "run", *step.words[1:]])
        if step.program == "vitest" and self.project.mentioning(r"\bthresholds\b", *settings):
            return step.running([*step.words, "--coverage.enabled=false"])
        # `npx` would fetch a program that is no dependency.
        package = {"tsc": "typescript"}.get(step.program, step.program)
        if step.is_fetched and not any(package in name for name in self._installed):
            return None
        return step

    def spelt(self, step: Step) -> Step:
        if step.program in (self.manager, "npm"):
            return step
        if is_modern_yarn(self.project):  # which may have no node_modules
            return replace(step, words=("yarn", "exec", *step.words))
        if step.folder != self.project.folder:
            return replace(step, assignments=('PATH="$PWD/node_modules/.bin:$PATH"', *step.assignments))
        return step

    def path(self, steps: Sequence[Step]) -> list[str]:
        is_bare = any(step.program not in (self.manager, "npm") for step in steps)
        return ["$PWD/node_modules/.bin"] * is_bare + [f"{TOOLS}/bin"] * (self.manager != "npm")

    def setup(self, steps: Sequence[Step]) -> Guess | None:
        return installation(self.project)

    def test_one(self, test: Step) -> Step | None:
        if not (found := re.match(rf"{_THROUGH_NODE}(?:{_TAKES_FILES})\S*|{_BUILT_IN}", test.command)):
            return None
        self.test_id = "a test file, such as `test/slug.test.js`"
        return self.on_one_file(test, len(found[0].split()))
