"""tox's environments, from tox.ini, setup.cfg, tox.toml or pyproject.toml."""

import posixpath
import re
import shlex
from dataclasses import replace
from typing import Any

from gitbeat.core.languages.data import items, string, strings, table
from gitbeat.core.languages.project import Project
from gitbeat.core.languages.shell import alternatives, joined_lines
from gitbeat.core.languages.steps.installers import requirements
from gitbeat.core.languages.steps.script import parse
from gitbeat.core.languages.steps.step import UNKNOWN, Need, ShellStep

_PYTHON = re.compile(rf"(?:py|pypy)?[\d.]*t?|pypy\S*|.*{UNKNOWN}.*")
_CONDITION = re.compile(r"([\w.!{},-]+): +(.*)")
_SUBSTITUTION = re.compile(r"\{([^{}]*)\}")
_ROOT, _INSTALLED = "\ue010", "\ue011"  # folders, whose paths depend on where the commands run
_PLACES = {
    "toxinidir": _ROOT,
    "toxroot": _ROOT,
    "envsitepackagesdir": _INSTALLED,
    "envpython": "python",
    "/": "/",
    ":": ":",
}
Sections = dict[str, dict[str, Any]]  # by the environment's name, with "" for what they share


def _settings(project: Project) -> tuple[str, list[str], Sections] | None:
    """Return the file, its list of environments, and their settings."""
    for path in ("tox.ini", "setup.cfg"):
        data = project.data(path)
        if any(name.startswith("testenv") for name in data):
            core = table(data, "tox") or table(data, "tox:tox")
            listed = re.sub(r"#.*", "", core.get("envlist") or core.get("env_list") or "")
            sections = {f"[{name}]": section for name, section in data.items()} | {"": table(data, "testenv")}
            for name in (name for name in data if name.startswith("testenv:")):
                sections |= dict.fromkeys(_names(name.partition(":")[2]), data[name])
            return path, _names(listed), sections
    for path, keys in (("tox.toml", ()), ("pyproject.toml", ("tool", "tox"))):
        if data := table(project.data(path), *keys):
            named = {name: table(section) for name, section in table(data, "env").items()}
            return path, strings(data.get("env_list")), {"": table(data, "env_run_base"), **named}
    return None


def commands(project: Project, step: ShellStep) -> list[ShellStep] | None:
    if step.program != "tox":
        return None
    if "--notest" in step.argv or not (found := _settings(project)):
        return []
    path, listed, sections = found
    variables = dict(step.env) | dict(each.partition("=")[::2] for each in step.assignments)
    asked = step.values("-e") + [word[2:] for word in step.argv if re.match(r"-e\w", word)]
    names = _names(",".join(asked) or variables.get("TOXENV") or variables.get("TOX_ENV") or "")
    for factor in step.values("-f"):
        names += ["py"] if _PYTHON.fullmatch(factor) else [n for n in listed if factor in n.split("-")]
    if not names:
        names = ["py", *(name for name in listed if not _names_a_python(name))]
    return [each for name in names[:20] for each in _steps(project, step, path, name, listed, sections)]


def _steps(
    project: Project, step: ShellStep, path: str, name: str, listed: list[str], sections: Sections
) -> list[ShellStep]:
    factors, own = _factors(name), sections.get(name, {})
    if _names_a_python(name):
        # The version of Python is the machine's. The other factors are those of the first listed environment.
        usual = (each for each in listed if not re.search("pypy|lint|mypy|typ|doc", each))
        like = next((each for each in usual if _names_a_python(each) and factors <= _factors(each)), "py")
        factors |= {*_factors(like), "py"}
        own = {} if sections[""].get("commands") else own or sections.get(like, {})
    section = sections[""] | own

    def lines(*keys: str, root: str = ".") -> list[str]:
        # The project is installed in place, so its own folder stands for site-packages.
        installed = f"{root}/src" if project.below("src").files else root
        found = (line for key in keys for line in _lines(section.get(key), factors, sections))
        return [line.replace(_ROOT, root).replace(_INSTALLED, installed) for line in found]

    needs = [
        *requirements(lines("deps")),
        *(Need("extra", each) for line in lines("extras") for each in re.split("[, ]+", line)),
        *(Need("group", each) for line in lines("dependency_groups") for each in re.split("[, ]+", line)),
    ]
    pairs = (line.partition("=") for line in lines("setenv", "set_env"))
    env = [(key.strip(), value.strip()) for key, _, value in pairs]
    # What was installed for tox itself is not in its environments.
    place = replace(
        step.inside(project.path(path), name, "python"), env=(*step.env, *env), needs=tuple(needs)
    )
    # A folder with no files only keeps the tests from importing the source, which here is what is installed.
    folder = posixpath.normpath("".join(lines("changedir", "change_dir")))
    folder = folder if project.below(folder).files else "."
    place, root = place.moved(folder), posixpath.relpath(".", folder)
    checks = [line for line in lines("commands_pre", "commands", root=root) if not line.startswith("-")]
    # tox has no shell, so its words are quoted for one.
    return [each for line in checks for each in parse(re.sub(r"(?<=\w)([<>]=?[\d.]+)", r"'\1'", line), place)]


def _names_a_python(name: str) -> bool:
    return any(map(_PYTHON.fullmatch, name.split("-")))


def _factors(name: str) -> set[str]:
    """Return the parts of an environment's name, without the version of Python."""
    return {each for each in name.split("-") if not _PYTHON.fullmatch(each)}


def _lines(value: object, factors: set[str], sections: Sections, depth: int = 0) -> list[str]:
    def substituted(match: re.Match[str]) -> str:
        kind, _, rest = match[1].partition(":")
        if (other := re.fullmatch(r"(\[.*\])(\w+)", match[1])) and depth < 3:
            return "\n".join(_lines(sections.get(other[1], {}).get(other[2]), factors, sections, depth + 1))
        if kind in ("posargs", "env", "tty"):
            return rest if kind == "posargs" else rest.partition(":")[2]
        return _PLACES.get(match[1].replace("_", ""), UNKNOWN)

    if isinstance(value, dict):
        value = [f"{key}={each}" for key, each in value.items() if isinstance(each, str)]
    found: list[str] = []
    for entry in items(value):
        text = shlex.join(_arguments(entry)) if isinstance(entry, list) else string(entry)
        for line in joined_lines(text).splitlines():
            line = re.sub(r"(?:^|\s)#.*", "", line).strip()
            if conditional := _CONDITION.fullmatch(line):
                line = conditional[2] if any(_holds(each, factors) for each in _names(conditional[1])) else ""
            for _ in range(3):
                line = _SUBSTITUTION.sub(substituted, line, count=10)
            found += filter(None, line.replace("[]", "").splitlines())
    return found[:200]


def _arguments(command: list[object]) -> list[str]:
    """Return a command's words. A table among them is a substitution, for which its default stands."""
    words = [each for word in command for each in strings(table(word).get("default") or word)]
    return [each for word in words for each in _posargs(word)]


def _posargs(word: str) -> list[str]:
    found = re.fullmatch(r"\{posargs:?(.*)\}", word)
    return found[1].split() if found else [word]


def _holds(condition: str, factors: set[str]) -> bool:
    return all((each.lstrip("!") in factors) != each.startswith("!") for each in condition.split("-"))


def _names(text: str) -> list[str]:
    """Return the names in a list, where `py{310,311}-{a,b}` is four."""
    # Of a range such as `{10-13}`, the first stands for all.
    text = re.sub(r"(?<=[{,]) *(\d+)-\d* *(?=[,}])", r"\1", text)
    text = re.sub(r"\{([^{},]*)\}", r"\1", text)
    return [name for each in re.findall(r"(?:\{[^{}]*\}|[^\s,{}])+", text) for name in alternatives(each)]
