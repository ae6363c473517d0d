"""The recipes of a Makefile."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gitbeat.core.project.steps.shell import SECRET_NAME, parse
from gitbeat.core.project.steps.step import SECRET, UNKNOWN, Step
from gitbeat.core.project.tracked import Project

NAMES = ("GNUmakefile", "makefile", "Makefile")
_REFERENCE = re.compile(r"\$\$|\$[({]((?:[^(){}]|[({][^(){}]*[)}])*+)[)}]|\$[@<^*]")
_MAX_TEXT = 10_000  # variables that name each other can grow without bound


@dataclass
class Rule:
    prerequisites: list[str] = field(default_factory=list)
    recipe: list[str] = field(default_factory=list)


def read(text: str) -> tuple[dict[str, Rule], dict[str, str]]:
    """The rules and the variables. Of two values, as in the branches of an `ifeq`, the first is taken."""
    rules: dict[str, Rule] = {}
    variables = {"MAKE": "make", "CURDIR": ".", "PWD": "."}
    current: list[Rule] = []
    for line in re.sub(r"\\\r?\n\s*", " ", text).splitlines():
        if line.startswith("\t"):
            for rule in current:
                rule.recipe.append(line.strip())
        elif found := re.match(r"\s*(?:export |override )?([\w.-]+)\s*([:?+]*)=([^#]*)", line):
            if found[2] == "+":
                variables[found[1]] = f"{variables.get(found[1], '')} {found[3].strip()}"
            variables.setdefault(found[1], found[3].strip())
        elif found := re.match(r"([^\s#:=][^#:=]*)::?([^#;=]*)(?:;(.*)|#.*)?$", line):
            current = [rules.setdefault(name, Rule()) for name in found[1].split()]
            for rule in current:
                rule.prerequisites += _filled(found[2], variables).split()
                rule.recipe += filter(None, [found[3]])
    return rules, variables


def recipes(project: Project, step: Step) -> list[Step] | None:
    if step.program != "make":
        return None
    folder = posixpath.normpath("/".join(step.values("-C", "--directory")) or ".")
    project = project.below(folder)
    named = [posixpath.normpath(each) for each in step.values("-f", "--file", "--makefile")]
    if not (path := project.first(*named or NAMES)):
        return []
    rules, variables = read("\n".join(map(project.text, named or [path])))
    words = step.without(r"-.*|\d+", "-C|--directory|-f|--file|--makefile").argv[1:]
    variables |= dict(word.split("=", 1) for word in words if "=" in word)
    targets = [word for word in words if "=" not in word] or [n for n in rules if not n.startswith(".")][:1]
    done: set[str] = set()

    def steps(target: str, caller: Step) -> Iterator[Step]:
        if target in done or target not in rules or len(caller.names) > 20:
            return
        done.add(target)
        place = caller.inside(project.path(path), target)
        for each in rules[target].prerequisites:
            yield from steps(each, place)
        for line in rules[target].recipe:
            # After `-`, a failure is ignored, so that line is no check.
            is_ignored = re.match(r"[@+]*-", line)
            text = _filled(line, variables | {"@": target}).lstrip("@+- ")
            yield from parse(f"{text} || true" if is_ignored else text, place)

    return [each for target in targets for each in steps(target, step.moved(folder))]


def _filled(text: str, variables: dict[str, str], depth: int = 0) -> str:
    def value(match: re.Match[str]) -> str:
        name = match[1] or match[0][1]
        if match[0] == "$$":
            return "$"
        if name in variables and depth < 4:
            return _filled(variables[name], variables, depth + 1)
        if program := re.fullmatch(r"shell (?:which|command -v) (\w+).*", name):
            return program[1]
        if name.startswith("shell go list"):
            return f"$({name.removeprefix('shell ')})"
        return SECRET if SECRET_NAME.search(name) else "" if re.fullmatch(r"\w+", name) else UNKNOWN

    filled = _REFERENCE.sub(value, text, count=20)
    return filled if len(filled) < _MAX_TEXT else UNKNOWN
