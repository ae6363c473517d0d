"""The sessions of noxfile.py. It is code, so it is parsed, and only its literal arguments are read."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from gitbeat.core.languages.project import Project
from gitbeat.core.languages.shell import quoted
from gitbeat.core.languages.steps.step import UNKNOWN, ShellStep

PATH = "noxfile.py"
_PARAMETERS = re.compile(rf"-(?:py|[\d{UNKNOWN}]).*|\(.*")  # as in `tests-3.12(django=5)`
Values = dict[str, ast.expr]


def commands(project: Project, step: ShellStep) -> list[ShellStep] | None:
    if step.program != "nox" and not re.match(r"(?:python[\d.]* )?noxfile.py", step.command):
        return None
    try:
        module = ast.parse(project.text(PATH))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        project.pass_over(PATH, error)
        return []
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    sessions = {_name(node): node for node in functions.values() if _name(node)}
    listed = re.search(r" (?:-s|-e|--sessions?)[ =]((?:[^-\s]\S* ?)+)", step.command)
    asked = [_PARAMETERS.sub("", each) for each in listed[1].split()] if listed else []
    if not asked or UNKNOWN in asked:
        asked = [name for name in sessions if re.fullmatch("tests?|unit|lint|mypy|typ(?:ing|echeck)", name)]
    found = []
    for name in (name for name in asked if name in sessions):
        place = step.inside(project.path(PATH), name, "python")
        for words in _commands(sessions[name], _values(module.body), functions):
            found.append(replace(place, words=quoted(words)))
    return found


def _name(function: ast.FunctionDef) -> str:
    for decorator in function.decorator_list:
        call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
        if getattr(call.func, "attr", getattr(call.func, "id", "")) == "session":
            named = [word for each in call.keywords if each.arg == "name" for word in _words(each.value, {})]
            return named[0] if named else function.name
    return ""


def _values(nodes: list[ast.stmt]) -> Values:
    """Return the first value of each name."""
    assignments = (node for node in reversed(nodes) if isinstance(node, ast.Assign))
    return {node.targets[0].id: node.value for node in assignments if isinstance(node.targets[0], ast.Name)}


def _commands(
    function: ast.FunctionDef, values: Values, helpers: dict[str, ast.FunctionDef]
) -> Iterator[list[str]]:
    values = values | _values([node for node in ast.walk(function) if isinstance(node, ast.stmt)])
    calls = (node for node in ast.walk(function) if isinstance(node, ast.Call))
    for call in sorted(calls, key=lambda call: call.lineno):
        method = call.func.attr if isinstance(call.func, ast.Attribute) else ""
        words = [word for argument in call.args for word in _words(argument, values)]
        if method == "install":
            yield ["pip", "install", *words]
        elif method in ("run", "run_install", "run_always") and words:
            yield words
        elif method == "dependency_groups":
            yield ["pip", "install", *(f"--group={word}" for word in words)]
        elif isinstance(call.func, ast.Name) and call.func.id in helpers:
            yield from _commands(helpers[call.func.id], values, {})


def _words(node: ast.expr, values: Values) -> list[str]:
    match node:
        case ast.Constant(value=str(text)):
            return [text]
        case ast.Starred(value=inner):
            return [word for word in _words(inner, values) if word != UNKNOWN or isinstance(inner, ast.List)]
        case ast.List(elts=parts) | ast.Tuple(elts=parts):
            return [word for part in parts for word in _words(part, values)]
        case ast.BoolOp(values=[*_, default]) | ast.IfExp(orelse=default):
            return _words(default, values)
        case ast.Name(id=name) if name in values:
            return _words(values[name], {key: value for key, value in values.items() if key != name})
        case ast.Call(func=ast.Attribute(attr="dependency_groups"), args=[_, *groups]):
            return [f"--group={word}" for group in groups for word in _words(group, values)]
        case ast.JoinedStr(values=parts):
            return ["".join(str(part.value) if isinstance(part, ast.Constant) else UNKNOWN for part in parts)]
    return [UNKNOWN]
