"""The commands of Python projects: pytest, unittest or Django's runner, and the usual linters."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from gitbeat.core.languages import is_collected, is_test
from gitbeat.core.languages.data import table
from gitbeat.core.languages.project import Project
from gitbeat.core.languages.python.installation import (
    extension_build,
    installation,
    is_installable,
    manager,
)
from gitbeat.core.languages.python.needs import REQUIREMENTS
from gitbeat.core.languages.python.pre_commit import HOOKS
from gitbeat.core.languages.python.tasks import hatch_envs
from gitbeat.core.languages.steps.step import ShellStep
from gitbeat.core.languages.toolchain import Convention, Guess, Toolchain

_DECLARATIONS = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", *REQUIREMENTS)
_SCRIPTS = {"test": ("test", "tests"), "lint": ("lint", "typecheck", "typing", "check")}
_RUFF = ("ruff.toml", ".ruff.toml")
_DJANGO = r"(?:python \S*manage\.py|django|django-admin) test"


class PythonToolchain(Toolchain):
    language = "python"
    program = "python3"
    manifests = "pyproject.toml setup.py setup.cfg requirements.txt manage.py Pipfile"
    runners = (
        rf"pytest|py\.test|unittest|nose2|trial|stestr run|{_DJANGO}|python (?:-\S+ )*\S*run_?tests?\.py"
    )
    linters = (
        r"ruff(?! (?:--version|clean))|flake8|black|isort|mypy|(?:based)?pyright|pylint|pycodestyle|pyflakes|pydocstyle"
        r"|(?:ty|pyrefly) check|codespell"
    )
    _has_venv = False

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.manifest = self.manifest or project.first(*REQUIREMENTS, "test_*.py", "test*/test_*.py") or ""
        self.name = f"Python with {manager(project)}"

    @classmethod
    def is_loose(cls, project: Project) -> bool:
        return bool(project.first(*REQUIREMENTS, "test_*.py", "tests/test_*.py", "test/test_*.py"))

    def covers(self, folder: str) -> bool:
        project = self.project
        is_workspace = table(project.data("pyproject.toml"), "tool", "uv", "workspace")
        return bool(is_workspace or is_installable(project) or project.first("manage.py", "test*/**/*.py"))

    def scripts(self, kind: str) -> Iterator[str]:
        if kind not in _SCRIPTS:
            return
        yield from ("tox", "nox")
        tool = table(self.project.data("pyproject.toml"), "tool")
        for name in _SCRIPTS[kind]:
            for env, settings in hatch_envs(self.project).items():
                for each in table(settings, "scripts"):
                    if each == name or (env == name and each in ("run", "all")):
                        yield f"hatch run {shlex.quote(f'{env}:{each}')}"
            if name in table(tool, "pdm", "scripts"):
                yield f"pdm run {name}"
            if name in table(tool, "poe", "tasks"):
                yield f"poe {name}"

    def other_linters(self) -> Iterator[Guess]:
        yield Guess("pre-commit run", "")

    def conventions(self) -> Iterator[Convention]:
        first, mentioning = self.project.first, self.project.mentioning
        yield self._suite()
        yield "lint", "ruff check .", first(*_RUFF) or mentioning(r"\bruff\b", *_DECLARATIONS)
        yield "lint", "flake8", first(".flake8") or mentioning(r"^\[flake8\]", *_DECLARATIONS)
        typed = mentioning(r"^\[(?:tool\.)?mypy\]", "mypy.ini", ".mypy.ini", *_DECLARATIONS)
        if typed and mentioning(r"^(?:files|packages) *=", typed):
            yield "lint", "mypy", typed
        else:
            yield "lint", "mypy src" if self.project.below("src").files else "mypy .", typed
        yield "format", "ruff format .", mentioning(r"^\[(?:tool\.ruff\.)?format", "pyproject.toml", *_RUFF)
        yield "format", "black .", mentioning(r"^\[tool\.black", "pyproject.toml")

    def _suite(self) -> Convention:
        project = self.project
        tests = [
            path for path in project.files if path.endswith(".py") and is_collected(path) and is_test(path)
        ]
        settings = project.first("pytest.ini", "**/conftest.py")
        if source := settings or project.mentioning(r"\bpytest\b", *_DECLARATIONS):
            return "test", "python -m pytest -q", source
        if "manage.py" in project:
            return "test", "python manage.py test", "manage.py"
        if discovery := _unittest_discovery(project, tests):
            return "test", f"python -m unittest {discovery}", tests[0]
        return "test", "python -m pytest -q", next(iter(tests), None)

    def fitted(self, step: ShellStep) -> ShellStep | None:
        project = self.project
        # A path such as `venv/bin/pytest`, or a name such as `python3.12`, is of another environment.
        if not step.by_name and not step.words[0].startswith(HOOKS) and step.argv[0] not in project:
            name = re.sub(r"^python[\d.]+$", "python", PurePosixPath(step.argv[0]).name)
            step = step.running(name.replace("py.test", "pytest"), *step.words[1:])
        settings = "\n[".join(map(project.text, ("pytest.ini", "pytest.toml", *_DECLARATIONS)))
        if step.program == "pytest" and re.search(r"(?s)addopts(?:(?!\n\w+ *=|\n\[).)*--cov\b", settings):
            step = step.plus("--no-cov")
        if step.program in ("flake8", "pycodestyle") and not step.feed:
            step = self._sparing_the_venv(step)
        if step.program == "codespell" and not step.feed:
            step = step.plus("--skip=./.venv,./.gitbeat")
        if step.command.startswith("ruff check") and project.mentioning(
            r"^fix *= *true", "pyproject.toml", *_RUFF
        ):
            step = step.plus("--no-fix")
        if step.kind == "test" and project.first("src/**/*.py") and not is_installable(project):
            step = replace(step, env=(("PYTHONPATH", "src"), *step.env))
        return step

    def _sparing_the_venv(self, step: ShellStep) -> ShellStep:
        """Leave `.venv` out. The option replaces the setting, so it repeats what that left out."""
        option = "extend-exclude" if step.program == "flake8" else "exclude"
        texts = "\n".join(map(self.project.text, (".flake8", "setup.cfg", "tox.ini")))
        own = re.findall(rf"(?ms)^\[{step.program}\](.*?)(?=^\[|\Z)", texts)
        settings = re.findall(rf"(?m)^{option.replace('-', '.')} *=(.*(?:\n[ \t]+.*)*)", "".join(own))
        listed = re.sub("#.*", "", "\n".join(step.values(f"--{option}") or settings))
        excluded = ",".join([".venv", *re.findall(r"[^\s,]+", listed)])
        step = step.without(valued=f"--{option}")
        return step.plus(shlex.quote(f"--{option}={excluded}"))

    def spelt(self, step: ShellStep) -> ShellStep:
        is_system = not self._has_venv and step.words[0] == "python"
        return replace(step, words=("python3", *step.words[1:])) if is_system else step

    def path(self, steps: Sequence[ShellStep]) -> list[str]:
        only_hooks = all(step.words[0].startswith(HOOKS) for step in steps)
        return ["$PWD/.venv/bin"] if self._has_venv and not only_hooks else []

    def setup(self, steps: Sequence[ShellStep]) -> Guess | None:
        found = installation(self.project, steps, self.manifest)
        if found:
            self._has_venv = True
            self.traps = ("Nothing activates `.venv`: run Python and its tools as `.venv/bin/NAME`.",)
        return found

    def build(self) -> Iterator[Guess]:
        return filter(None, [extension_build(self.project)])

    def test_one(self, test: ShellStep) -> ShellStep | None:
        if test.program == "pytest":
            self.test_id = "a file or one test in it, such as `tests/test_slug.py::test_accents`"
            test = test.without(valued="-n|--numprocesses|--dist|--pyargs")
            return self.on_one_file(test, _after(test, "pytest"))
        self.test_id = "a dotted name, such as `tests.test_slug.SlugTest.test_accents`"
        if test.program == "unittest":
            return test.running(*test.words[: _after(test, "unittest")], "{id}")
        return self.on_one_file(test, _after(test, "test")) if re.match(_DJANGO, test.command) else None


def _after(step: ShellStep, name: str) -> int:
    """Return where the words that follow a program or verb begin, even if it was given by its path."""
    return next((at for at, word in enumerate(step.argv) if PurePosixPath(word).name == name), 0) + 1


def _unittest_discovery(project: Project, tests: list[str]) -> str | None:
    """Return unittest's arguments, or None where it would skip some of the tests without a word."""
    if not tests or project.mentioning(r"^(async )?def test_|^(import|from) pytest", *tests):
        return None
    paths = [PurePosixPath(path) for path in tests]
    if not project.mentioning("TestCase", *tests) or not all(path.name.startswith("test") for path in paths):
        return None
    folders = {str(folder) for path in paths for folder in path.parents[:-1]}
    plain = [folder for folder in folders if f"{folder}/__init__.py" not in project]
    if not plain:
        return "discover"
    start = max(plain, key=len)
    return f"discover -s {shlex.quote(start)}" if all(path.is_relative_to(start) for path in paths) else None
