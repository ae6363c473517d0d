"""Python: pytest or unittest, and ruff."""

import shlex
from pathlib import PurePosixPath

from gitbeat.bot.setup.guess import Toolchain
from gitbeat.bot.setup.project import Project
from gitbeat.bot.setup.python_setup import REQUIREMENTS, environment, is_installable
from gitbeat.core.languages import is_collected, is_test
from gitbeat.core.languages.python import Python

_MANIFESTS = (*Python.manifests.split(), *REQUIREMENTS)


def detect(project: Project) -> Toolchain | None:
    source = project.first(*_MANIFESTS, "test_*.py", "tests/test_*.py", "test/test_*.py")
    if not source:
        return None
    pyproject = project.data("pyproject.toml")
    tests = [path for path in project.matching("**/*.py") if is_collected(path) and is_test(path)]
    pytest = project.first("pytest.ini", "**/conftest.py") or project.mentioning(
        r"\bpytest\b", *_MANIFESTS, "tox.ini"
    )
    discovery = None if pytest else _unittest_discovery(project, tests)
    if tests and not pytest and not discovery:
        pytest = tests[0]
    formats = project.mentioning(r"^\[tool\.ruff\.format", "pyproject.toml")
    formats = formats or project.mentioning(r"^\[format\]", "ruff.toml", ".ruff.toml")
    formats = formats or project.running(r"\bruff[ -]format\b")
    ruff = project.first("ruff.toml", ".ruff.toml") or project.mentioning(r"\bruff\b", *_MANIFESTS)
    ruff = ruff or project.running(r"\bruff check\b|id: ruff(-check)?\s*$")
    tools = [name for name, used in (("pytest", pytest), ("ruff", ruff or formats)) if used]
    found, run = environment(project, pyproject, tools, source)
    # ruff also formats code in Markdown, which would edit a plan's generated files.
    found.guess("format", f"""{run}ruff format --config 'extend-exclude=[".gitbeat"]' .""", formats)
    found.guess("lint", f"{run}ruff check .", ruff)
    # `python -m` puts the root on the path, which a project that is not installed relies on.
    uninstalled = project.first("src/**/*.py") and not is_installable(project, pyproject)
    python = f"{'PYTHONPATH=src ' if uninstalled else ''}{run}python -m"
    if pytest:
        found.guess("test", f"{python} pytest -q", pytest)
        found.guess("test_one", f"{python} pytest -q {{id}}", pytest)
        found.test_id = "a file or one test in it, such as `tests/test_slug.py::test_accents`"
    elif discovery:
        found.guess("test", f"{python} unittest {discovery}", tests[0])
        found.guess("test_one", f"{python} unittest {{id}}", tests[0])
        found.test_id = "a file or a dotted name, such as `tests.test_slug.SlugTest.test_accents`"
    return found


def _unittest_discovery(project: Project, tests: list[str]) -> str | None:
    """None where unittest would skip some of the tests without a word. pytest runs those."""
    if not tests or project.mentioning(r"^(async )?def test_|^(import|from) pytest", *tests):
        return None
    paths = [PurePosixPath(path) for path in tests]
    if not project.mentioning("TestCase", *tests) or not all(path.name.startswith("test") for path in paths):
        return None
    folders = {str(folder) for path in paths for folder in path.parents[:-1]}
    plain = [folder for folder in folders if f"{folder}/__init__.py" not in project.files]
    if not plain:
        return "discover"
    start = max(plain, key=len)
    return f"discover -s {shlex.quote(start)}" if all(path.is_relative_to(start) for path in paths) else None
