"""Decides which of a Python project's extras, groups and requirements files its steps need."""

import posixpath
import re
from collections.abc import Sequence

from gitbeat.core.languages.data import items, strings, table
from gitbeat.core.languages.project import Project
from gitbeat.core.languages.python.pre_commit import pinned
from gitbeat.core.languages.steps.step import Need, ShellStep

_FOR_TESTS = ("test", "tests", "testing")
_FOR_DEVELOPMENT = (*_FOR_TESTS, "dev", "develop", "development", "lint")
REQUIREMENTS = (
    *("requirements.txt", "requirements/base.txt"),
    *(
        layout.format(name)
        for name in _FOR_DEVELOPMENT
        for layout in (
            *("requirements-{}.txt", "requirements_{}.txt", "{}-requirements.txt"),
            *("requirements/{}.txt", "{}/requirements.txt"),
        )
    ),
)
_INSTALLED = re.compile(
    r"pytest|nose2|ruff|flake8|black|isort|mypy|(?:based)?pyright|pylint|py(?:code|doc)style|pyflakes|ty|pyrefly|codespell"
)


def offered(project: Project) -> dict[Need, str]:
    """Return all that the project declares, each with the text of what it installs."""
    pyproject = project.data("pyproject.toml")
    poetry, groups = table(pyproject, "tool", "poetry"), table(pyproject, "dependency-groups")
    found = {}
    for path in project.matching("*requirements*.txt", "*/*requirements*.txt", "requirements/*.txt"):
        found[Need("requirements", path)] = _requirements(project, path)
    # setup.py is code, so it is searched and not run.
    text = project.text("setup.py").partition("extras_require")[2]
    extras: dict[str, object] = dict.fromkeys(re.findall(r"""['"]([\w-]+)['"]\s*:""", text), text)
    extras |= table(project.data("setup.cfg"), "options.extras_require") | table(poetry, "extras")
    extras |= table(pyproject, "project", "optional-dependencies")
    found |= {Need("extra", name): str(listed) for name, listed in extras.items()}
    for name in groups:
        included = [table(each).get("include-group") for each in items(groups[name])]
        found[Need("group", name)] = str([groups.get(each) for each in strings([name, *included])])
    for name in table(poetry, "group"):
        found[Need("group", name)] = str(list(table(poetry, "group", name, "dependencies")))
    for name, listed in table(pyproject, "tool", "pdm", "dev-dependencies").items():
        found[Need("group", name)] = str(listed)
    if older := table(pyproject, "tool", "uv").get("dev-dependencies") or table(poetry, "dev-dependencies"):
        found[Need("group", "dev")] = found.get(Need("group", "dev"), "") + str(older)
    return found


def needed(project: Project, steps: Sequence[ShellStep], by_default: Sequence[Need]) -> list[Need]:
    """Return what to install besides `by_default`. What the tests need comes last, so that their pins win."""
    known = offered(project)
    found: list[Need] = []

    def text(*needs: Need) -> str:
        return "\n".join(need.name if need.kind == "package" else known.get(need, "") for need in needs)

    for step in sorted(steps, key=lambda step: step.kind != "test"):
        own = [each for need in step.needs for each in _meant(project, need, known)]
        if step.kind == "test" and all(need.kind == "package" for need in own):
            own += [need for need in known if need.name in _FOR_DEVELOPMENT or need.name in REQUIREMENTS]
        is_hook = any(need.kind == "hook" for need in own)
        for tool in [] if is_hook else _tools(step):
            if not _brings(text(*by_default, *found, *own), tool):
                holders = (need for need in known if _brings(known[need], tool))
                alone = Need("package", tool + _locked(project, tool))
                own.append(min(holders, key=lambda need: len(known[need]), default=alone))
            own += _as_its_hook(project, tool, text(*found, *own))
        found[:0] = [need for need in dict.fromkeys(own) if need not in found]
    return found


def _brings(requirements: str, tool: str) -> bool:
    # A plugin of pytest brings pytest.
    end = r"(?!\w)" if tool == "pytest" else r"(?![\w-])"
    return bool(re.search(rf"(?i)(?<![\w-]){tool}{end}", requirements))


def _as_its_hook(project: Project, tool: str, declared: str) -> list[Need]:
    """Return the linter at its hook's version, which the code was written for, if no bound speaks against it."""
    version = "" if _locked(project, tool) else pinned(project, tool)
    bounds = re.findall(rf"(?i)(?<![\w-]){tool}(?:\[\w+\])? *([<>=~][<>=~, \d.]+)", declared)

    def numbers(text: str) -> list[int]:
        return list(map(int, re.findall(r"\d+", text)))

    fits = all(re.fullmatch(r">= *[\d.]+ *", each) and numbers(each) <= numbers(version) for each in bounds)
    return [Need("package", tool + version)] if version and fits else []


def _tools(step: ShellStep) -> list[str]:
    if step.program == "pytest" and step.values("-n", "--numprocesses"):
        return ["pytest", "pytest-xdist"]
    return [step.program] if _INSTALLED.fullmatch(step.program) else []


def _meant(project: Project, need: Need, known: dict[Need, str]) -> list[Need]:
    if need.name == "*":
        return [each for each in known if each.kind == need.kind]
    if need.kind == "requirements":
        return [need] if need.name in project else []
    # pip only warns of an extra that does not exist, and setup.py may make them in any way.
    is_possible = need.kind == "extra" and "setup.py" in project and re.fullmatch(r"[\w-]+", need.name)
    if need.kind in ("package", "hook") or need in known or is_possible:
        return [need]
    return [each for each in known if each.name == need.name][:1]  # PDM calls an extra a group.


def _requirements(project: Project, path: str) -> str:
    """Return the text of a requirements file and of those that it includes, without comments."""
    names = re.findall(r"(?m)^-r *([^\s#]+)", project.text(path))
    included = (posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in names)
    return re.sub("#.*", "", "\n".join(map(project.text, [path, *included])))


def _locked(project: Project, tool: str) -> str:
    locks = "".join(map(project.text, ("uv.lock", "poetry.lock", "pdm.lock")))
    found = re.search(rf'(?m)^name = "{tool}"\nversion = "([\w.]+)"', locks)
    return f"=={found[1]}" if found else ""
