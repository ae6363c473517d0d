"""How a Python project's .venv is made, by uv, Poetry, PDM or pip, and how its extensions are compiled."""

import re
import shlex
from collections.abc import Iterator, Sequence

from gitbeat.core.languages.data import string, strings, table
from gitbeat.core.languages.project import Project
from gitbeat.core.languages.python.needs import needed
from gitbeat.core.languages.python.pre_commit import HOOKS
from gitbeat.core.languages.steps.step import Need, ShellStep
from gitbeat.core.languages.toolchain import TOOLS, Guess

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


def installation(project: Project, steps: Sequence[ShellStep], manifest: str) -> Guess | None:
    """Return the line that installs all that these steps need, or None where that is nothing."""
    tool = manager(project)
    needs = needed(project, steps, [] if tool == "pip" else [Need("group", "dev")])
    needs += _build_needs(project)
    extras, groups, files, packages, hooks = (
        _names(needs, kind) for kind in ("extra", "group", "requirements", "package", "hook")
    )
    if tool == "pip":
        lines = list(_with_pip(project, extras, groups, files, packages))
        sources = [manifest, *files]
    else:
        program = f'"{TOOLS}"/bin/{tool.lower()}'
        sync = {"uv": _with_uv, "Poetry": _with_poetry, "PDM": _with_pdm}[tool]
        pip = f"{program} pip install -q --no-cache" if tool == "uv" else _PIP
        lines = [
            *_fetch(f'"{TOOLS}"', [tool.lower() + _version(project, tool)]),
            *sync(project, program, extras, groups),
            *(f"{pip} -r {shlex.quote(path)}" for path in files),
            *_run(pip, packages),
        ]
        sources = [project.first(f"{tool.lower()}.lock") or manifest, *files]
    lines += _first_runs(project, [step for step in steps if not step.feed])
    if hooks:
        lines += _fetch(HOOKS, hooks)
        sources.append(".pre-commit-config.yaml")
    return None if lines == [_VENV] else Guess(" && ".join(lines), ", ".join(dict.fromkeys(sources)))


def _names(needs: list[Need], kind: str) -> list[str]:
    return list(dict.fromkeys(need.name for need in needs if need.kind == kind))


def _build_needs(project: Project) -> list[Need]:
    """Return what an extension is compiled with, which its build cannot fetch without the network."""
    if not (build := extension_build(project)):
        return []
    names = strings(table(project.data("pyproject.toml"), "build-system").get("requires")) or ["setuptools"]
    if "-m pip" in build.line:
        names.append("pip")
    return [Need("package", name) for name in names]


def _first_runs(project: Project, steps: list[ShellStep]) -> Iterator[str]:
    """Yield a run of each tool that fetches the rest of itself, or its stubs, when it first runs."""
    if any(step.program == "pyright" for step in steps):
        yield ".venv/bin/pyright --version"
    for step in steps:
        if "--install-types" in step.argv and step.folder == project.folder:
            # Whether it then complains is for `lint` to say.
            yield f"(.venv/bin/{' '.join(step.words)} || true)"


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
    if table(pyproject, "tool", "uv", "workspace"):
        options.append("--all-packages")
    # Any Python that fits will do, where uv would download the one that this file names.
    if ".python-version" in project:
        options += ["--python", string(table(pyproject, "project").get("requires-python")) or "python3"]
    return [f"{uv} {shlex.join(['sync', '-q', '--no-cache', *options])}"]


def _with_poetry(project: Project, poetry: str, extras: list[str], groups: list[str]) -> list[str]:
    own = table(project.data("pyproject.toml"), "tool", "poetry", "group")
    optional = [name for name in groups if table(own, name).get("optional")]
    options = [*_each("--extras", extras), *_each("--with", optional)]
    # It refuses to install from a lock file that lacks a new dependency.
    relock = [f"({poetry} check -q --lock || {poetry} lock)"] if "poetry.lock" in project else []
    return [_VENV, *relock, f"{poetry} {shlex.join(['install', *options])}"]


def _with_pdm(project: Project, pdm: str, extras: list[str], groups: list[str]) -> list[str]:
    return [_VENV, f"{pdm} {shlex.join(['install', *_each('-G', [*extras, *groups])])}"]


def _version(project: Project, tool: str) -> str:
    """Return the tool's version as the project declares it, or as wrote its lock file."""
    writer = re.search(r"@generated by Poetry (1\.[5-9]|[2-9]\.\d+)\.", project.text("poetry.lock")[:200])
    if tool == "Poetry" and writer:
        return f"~={writer[1]}"
    settings = table(project.data("pyproject.toml"), "tool", tool.lower())
    declared = string(settings.get("required-version") or settings.get("requires-poetry"))
    return f"=={declared}" if declared[:1].isdigit() else declared


def extension_build(project: Project) -> Guess | None:
    if not is_installable(project) or not any(path.endswith(_COMPILED) for path in project.files):
        return None
    if project.mentioning(r"ext_modules|Extension\(|cythonize", "setup.py"):
        line = "python setup.py -q build_ext --inplace --force"
        # A setup.py may fall back to pure Python when the compiler fails, and then the old library would be tested.
        if project.mentioning("CIBUILDWHEEL", "setup.py"):
            line = f"CIBUILDWHEEL=1 {line}"
        if not project.first("**/*.so"):
            line = f"find . -name '*.so' ! -path './.*' -delete && {line}"
        return Guess(line, "setup.py")
    if project.mentioning(r"maturin|mesonpy|scikit.build|setuptools.rust|ext-modules", "pyproject.toml"):
        return Guess("python -m pip install -q --no-build-isolation --no-deps -e .", "pyproject.toml")
    return None


def is_installable(project: Project) -> bool:
    """Return whether it is a package. A `[project]` table alone is often an application's, which pip refuses."""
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
