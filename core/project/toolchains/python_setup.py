"""How a Python project's .venv is made, by uv, Poetry, PDM or pip, and how its extensions are compiled."""

import re
import shlex
from collections.abc import Iterator, Sequence

from gitbeat.core.languages.data import string, strings, table
from gitbeat.core.project.sources.pre_commit import HOOKS
from gitbeat.core.project.steps.step import Need, Step
from gitbeat.core.project.toolchains.base import TOOLS, Guess
from gitbeat.core.project.toolchains.python_needs import needed
from gitbeat.core.project.tracked import Project

_VENV = "python3 -m venv .venv"
_PIP = ".venv/bin/python -m pip install -q"
_COMPILED = (".c", ".cc", ".cpp", ".pyx", ".rs")


def manager(project: Project) -> str:
    pyproject = project.data("pyproject.toml")
    tool = table(pyproject, "tool")
    is_locked = "project" in pyproject and "uv.lock" in project
    if is_locked or table(tool, "uv").keys() & {"workspace", "sources", "dev-dependencies"}:
        return "uv"
    if pyproject and ("poetry.lock" in project or "poetry" in tool):
        return "Poetry"
    return "PDM" if pyproject and ("pdm.lock" in project or table(tool, "pdm", "dev-dependencies")) else "pip"


def installation(project: Project, steps: Sequence[Step], manifest: str) -> Guess | None:
    """None where there is nothing to install."""
    tool = manager(project)
    needs = needed(project, steps, [] if tool == "pip" else [Need("group", "dev")])
    if build := extension_build(project):
        # The build has no network, so it cannot fetch what it compiles with.
        requires = strings(table(project.data("pyproject.toml"), "build-system").get("requires")) or [
            "setuptools"
        ]
        needs += [Need("package", name) for name in [*requires, *["pip"] * ("-m pip" in build.line)]]
    extras, groups, files, packages, hooks = (
        list(dict.fromkeys(need.name for need in needs if need.kind == kind))
        for kind in ("extra", "group", "requirements", "package", "hook")
    )
    if tool == "pip":
        lines = list(_with_pip(project, extras, groups, files, packages))
    else:
        program = f'"{TOOLS}"/bin/{tool.lower()}'
        pip = f"{program} pip install -q --no-cache" if tool == "uv" else _PIP
        lines = [
            *_fetch(f'"{TOOLS}"', [tool.lower() + _version(project, tool)]),
            *{"uv": _with_uv, "Poetry": _with_poetry, "PDM": _with_pdm}[tool](
                project, program, extras, groups
            ),
            *(f"{pip} -r {shlex.quote(path)}" for path in files),
            *_run(pip, packages),
        ]
    # It fetches the rest of itself when it first runs.
    lines += [".venv/bin/pyright --version"] * any(
        step.program == "pyright" and not step.feed for step in steps
    )
    # So does this, with the stubs that it lacks. Whether it then complains is for `lint` to say.
    stubs = (
        step
        for step in steps
        if "--install-types" in step.argv and not step.feed and step.folder == project.folder
    )
    lines += [f"(.venv/bin/{' '.join(step.words)} || true)" for step in stubs]
    lines += _fetch(HOOKS, hooks)
    lock = None if tool == "pip" else project.first(f"{tool.lower()}.lock")
    sources = [lock or manifest, *files, *[".pre-commit-config.yaml"] * bool(hooks)]
    return None if lines == [_VENV] else Guess(" && ".join(lines), ", ".join(dict.fromkeys(sources)))


def _with_pip(
    project: Project, extras: list[str], groups: list[str], files: list[str], packages: list[str]
) -> Iterator[str]:
    yield _VENV
    # The pip that comes with Python may be older than `--group`.
    yield from _run(_PIP, ["pip>=25.1"] if groups else [])
    # One at a time, since files that are pinned apart may disagree.
    yield from (f"{_PIP} -r {shlex.quote(path)}" for path in files)
    if is_installable(project):
        own = ["-e", f".[{','.join(extras)}]" if extras else "."]
    else:
        declared = table(project.data("pyproject.toml"), "project")
        lists = [declared.get("dependencies"), *map(table(declared, "optional-dependencies").get, extras)]
        own = [entry for entries in lists for entry in strings(entries)]
    yield from _run(_PIP, [*own, *_each("--group", groups), *packages])


def _with_uv(project: Project, uv: str, extras: list[str], groups: list[str]) -> list[str]:
    pyproject = project.data("pyproject.toml")
    options = [*_each("--extra", extras), *_each("--group", [name for name in groups if name != "dev"])]
    options += ["--all-packages"] * bool(table(pyproject, "tool", "uv", "workspace"))
    # Any Python that fits will do, where uv would download the one that this file names.
    if ".python-version" in project:
        options += ["--python", string(table(pyproject, "project").get("requires-python")) or "python3"]
    return [f"{uv} {shlex.join(['sync', '-q', '--no-cache', *options])}"]


def _with_poetry(project: Project, poetry: str, extras: list[str], groups: list[str]) -> list[str]:
    own = table(project.data("pyproject.toml"), "tool", "poetry", "group")
    options = [
        *_each("--extras", extras),
        *_each("--with", [g for g in groups if table(own, g).get("optional")]),
    ]
    # It refuses to install from a lock file that lacks a new dependency.
    relock = [f"({poetry} check -q --lock || {poetry} lock)"] * ("poetry.lock" in project)
    return [_VENV, *relock, f"{poetry} {shlex.join(['install', *options])}"]


def _with_pdm(project: Project, pdm: str, extras: list[str], groups: list[str]) -> list[str]:
    return [_VENV, f"{pdm} {shlex.join(['install', *_each('-G', [*extras, *groups])])}"]


def _version(project: Project, tool: str) -> str:
    """As the project declares it, or as wrote its lock file."""
    if tool == "Poetry" and (
        found := re.search(r"@generated by Poetry (1\.[5-9]|[2-9]\.\d+)\.", project.text("poetry.lock")[:200])
    ):
        return f"~={found[1]}"
    settings = table(project.data("pyproject.toml"), "tool", tool.lower())
    declared = string(settings.get("required-version") or settings.get("requires-poetry"))
    return f"=={declared}" if declared[:1].isdigit() else declared


def extension_build(project: Project) -> Guess | None:
    if not is_installable(project) or not any(path.endswith(_COMPILED) for path in project.files):
        return None
    if project.mentioning(r"ext_modules|Extension\(|cythonize", "setup.py"):
        # A setup.py may fall back to pure Python when the compiler fails, and then the old library would be tested.
        clear = [] if project.first("**/*.so") else ["find . -name '*.so' ! -path './.*' -delete"]
        strict = "CIBUILDWHEEL=1 " * bool(project.mentioning("CIBUILDWHEEL", "setup.py"))
        return Guess(
            " && ".join([*clear, f"{strict}python setup.py -q build_ext --inplace --force"]), "setup.py"
        )
    if project.mentioning(r"maturin|mesonpy|scikit.build|setuptools.rust|ext-modules", "pyproject.toml"):
        return Guess("python -m pip install -q --no-build-isolation --no-deps -e .", "pyproject.toml")
    return None


def is_installable(project: Project) -> bool:
    """A `[project]` table alone is often an application's, whose folders setuptools refuses to package."""
    if "setup.py" in project or "options" in project.data("setup.cfg"):
        return True
    pyproject = project.data("pyproject.toml")
    has_layout = (
        "build-system" in pyproject or "setuptools" in table(pyproject, "tool") or project.below("src").files
    )
    declares = "project" in pyproject or table(pyproject, "tool").keys() & {"poetry", "flit"}
    return bool(has_layout and declares)


def _fetch(folder: str, packages: list[str]) -> list[str]:
    return [f"python3 -m venv {folder}", *_run(f"{folder}/bin/pip install -q", packages)] if packages else []


def _each(option: str, values: list[str]) -> list[str]:
    return [word for value in values for word in (option, value)]


def _run(command: str, arguments: list[str]) -> list[str]:
    return [f"{command} {shlex.join(' '.join(each.split()) for each in arguments)}"] if arguments else []
