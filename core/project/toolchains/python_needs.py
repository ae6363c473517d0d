"""Decides which of a Python project's extras, groups and requirements files its steps need."""

import posixpath
import re
from collections.abc import Sequence

from gitbeat.core.languages.data import items, strings, table
from gitbeat.core.project.sources.pre_commit import pinned
from gitbeat.core.project.steps.step import Need, Step
from gitbeat.core.project.tracked import Project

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
    """All that the project declares, each with the text of what it installs."""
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


def needed(project: Project, steps: Sequence[Step], by_default: Sequence[Need]) -> list[Need]:
    """Those of the tests come last, so that their pins win. `by_default` is installed in any case."""
    known = offered(project)
    found: list[Need] = []

    def has(tool: str, needs: Sequence[Need]) -> bool:
        text = " ".join(need.name if need.kind == "package" else known.get(need, "") for need in needs)
        # A plugin brings its tool.
        return bool(re.search(rf"(?i)(?<![\w-]){tool}(?!\w)" + "(?!-)" * (tool != "pytest"), text))

    for step in sorted(steps, key=lambda step: step.kind != "test"):
        own = [each for need in step.needs for each in _meant(project, need, known)]
        if step.kind == "test" and all(need.kind == "package" for need in own):
            own += [need for need in known if need.name in _FOR_DEVELOPMENT or need.name in REQUIREMENTS]
        is_hook = any(need.kind == "hook" for need in own)
        for tool in [] if is_hook else _tools(step):
            if not has(tool, [*by_default, *found, *own]):
                holders = sorted(
                    (need for need in known if has(tool, [need])), key=lambda need: len(known[need])
                )
                own += holders[:1] or [Need("package", tool + _locked(project, tool))]
            texts = (need.name if need.kind == "package" else known.get(need, "") for need in (*found, *own))
            own += _as_its_hook(project, tool, "\n".join(texts))
        found = [*(need for need in dict.fromkeys(own) if need not in found), *found]
    return found


def _as_its_hook(project: Project, tool: str, declared: str) -> list[Need]:
    """A new release of a linter brings new complaints. The hook's is the one that the code was written for."""
    version = "" if _locked(project, tool) else pinned(project, tool)
    bounds = re.findall(rf"(?i)(?<![\w-]){tool}(?:\[\w+\])? *([<>=~][<>=~, \d.]+)", declared)

    def numbers(text: str) -> list[int]:
        return list(map(int, re.findall(r"\d+", text)))

    fits = all(re.fullmatch(r">= *[\d.]+ *", each) and numbers(each) <= numbers(version) for each in bounds)
    return [Need("package", tool + version)] if version and fits else []


def _tools(step: Step) -> list[str]:
    tools = [step.program] if _INSTALLED.fullmatch(step.program) else []
    return tools + ["pytest-xdist"] * bool(step.program == "pytest" and step.values("-n", "--numprocesses"))


def _meant(project: Project, need: Need, known: dict[Need, str]) -> list[Need]:
    if need.name == "*":
        return [each for each in known if each.kind == need.kind]
    if need.kind == "requirements":
        return [need] if need.name in project else []
    # pip only warns of an extra that does not exist, and setup.py may make them in any way.
    is_possible = need.kind == "extra" and "setup.py" in project and re.fullmatch(r"[\w-]+", need.name)
    if need.kind in ("package", "hook") or need in known or is_possible:
        return [need]
    return [each for each in known if each.name == need.name][:1]  # PDM calls an extra a group


def _requirements(project: Project, path: str) -> str:
    text = re.sub("#.*", "", project.text(path))
    included = (posixpath.join(posixpath.dirname(path), name) for name in re.findall(r"(?m)^-r *(\S+)", text))
    return "\n".join(
        [text, *(re.sub("#.*", "", project.text(posixpath.normpath(each))) for each in included)]
    )


def _locked(project: Project, tool: str) -> str:
    locks = "".join(map(project.text, ("uv.lock", "poetry.lock", "pdm.lock")))
    found = re.search(rf'(?m)^name = "{tool}"\nversion = "([\w.]+)"', locks)
    return f"=={found[1]}" if found else ""
