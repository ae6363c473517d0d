"""What the source imports is what pyproject.toml declares, and requirements.lock pins."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
# These run inside a repository's own tests, with the repository's libraries.
INJECTED = ROOT / "core/languages/runners/reporters"


def declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    return {canonicalize_name(each.name): each for each in map(Requirement, project["dependencies"] + extras)}


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_library_that_is_imported_is_declared():
    providers, known = packages_distributions(), declared()
    paths = [path for folder in ("core", "bot", "hooks") for path in (ROOT / folder).rglob("*.py")]
    tops = {
        name.partition(".")[0] for path in paths if INJECTED not in path.parents for name in imports(path)
    }
    libraries = tops - sys.stdlib_module_names - {"gitbeat"}
    assert "pydantic" in libraries
    assert [
        top for top in libraries if not known.keys() & map(canonicalize_name, providers.get(top, []))
    ] == []


def test_the_lock_pins_each_declared_library_within_its_range():
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    pins = (line.split("==") for line in lines if "==" in line)
    pinned = {canonicalize_name(name): version for name, version in pins}
    assert [name for name, each in declared().items() if pinned.get(name, "0") not in each.specifier] == []
