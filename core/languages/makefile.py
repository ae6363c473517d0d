"""The one reader of Makefiles. It finds the rules and the variables, and runs none of it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")  # make looks for them in this order.

_ASSIGNMENT = re.compile(r"\s*(?:export |override )?([\w.-]+)\s*([:?+]*)=([^#]*)")
_RULE = re.compile(r"([^\s#:=][^#:=]*)::?([^#;=]*)(?:;(.*)|#.*)?$")
_REFERENCE = re.compile(r"\$\$|\$[({]((?:[^(){}]|[({][^(){}]*[)}])*+)[)}]|\$[@<^*]")
_BUILT_IN = {"MAKE": "make", "CURDIR": ".", "PWD": "."}
# Variables that name each other can grow without bound.
_MAX_DEPTH = 4
_MAX_TEXT = 10_000
_TOO_LONG = "too long"  # No variable can have this name.


@dataclass
class MakeRule:
    prerequisites: list[str] = field(default_factory=list)
    recipe: list[str] = field(default_factory=list)


def _as_written(name: str) -> str:
    return f"$({name})"


class Makefile:
    """Conditions are not decided: every recipe line is kept, and a variable keeps the value from before them."""

    def __init__(self, text: str, given: Mapping[str, str] = {}) -> None:
        """`given` holds the variables of the command line, which no assignment changes."""
        self.rules: dict[str, MakeRule] = {}
        self.assignments: list[str] = []
        self._variables = {**_BUILT_IN, **given}
        current: list[MakeRule] = []
        open_conditions = 0
        for line in re.sub(r"\\\r?\n\s*", " ", text).splitlines():
            if line.startswith("\t"):
                for rule in current:
                    rule.recipe.append(line.strip())
            elif condition := re.match(r" *(?:(ifn?eq|ifn?def)|endif)\b", line):
                open_conditions += 1 if condition[1] else -1
            elif assignment := _ASSIGNMENT.match(line):
                self.assignments.append(line)
                name, operator, value = assignment.groups()
                if name not in given:
                    self._assign(name, operator, value.strip(), is_sure=open_conditions <= 0)
            elif heading := _RULE.match(line):
                current = [self.rules.setdefault(name, MakeRule()) for name in heading[1].split()]
                for rule in current:
                    rule.prerequisites += self.filled(heading[2]).split()
                    rule.recipe += filter(None, [heading[3]])

    @property
    def default_target(self) -> str:
        first = next((name for name in self.rules if not name.startswith(".")), "")
        return self._variables.get(".DEFAULT_GOAL", first)

    def filled(self, text: str, unknown: Callable[[str], str] = _as_written) -> str:
        """Return text with its variables filled in. `unknown` gives what stands for any other reference."""
        return self._filled(text, unknown, depth=0).replace("$$", "$")

    def _assign(self, name: str, operator: str, value: str, *, is_sure: bool) -> None:
        if operator == "+":
            self._variables[name] = f"{self._variables.get(name, '')} {value}"
        elif name not in self._variables or (is_sure and operator != "?"):
            is_filled_now = operator.startswith(":")
            self._variables[name] = self._filled(value, _as_written, depth=0) if is_filled_now else value

    def _filled(self, text: str, unknown: Callable[[str], str], depth: int) -> str:
        def value(reference: re.Match[str]) -> str:
            name = reference[1] or reference[0][1]
            if reference[0] == "$$":
                return "$$"
            if name in self._variables and depth < _MAX_DEPTH:
                return self._filled(self._variables[name], unknown, depth + 1)
            return unknown(name)

        filled = _REFERENCE.sub(value, text, count=20)
        return filled if len(filled) < _MAX_TEXT else unknown(_TOO_LONG)
