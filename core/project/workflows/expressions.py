"""GitHub's `${{ }}`, as far as it can be known before a run."""

import re
from collections.abc import Mapping

from gitbeat.core.languages.steps.step import SECRET, UNKNOWN

_TOKEN = re.compile(r"'(?:[^']|'')*'|[\w.*-]+|[=!<>]=|&&|\|\||\S")
_FALSE = ("", "false", "0", "null")
_KNOWN = {
    **{"runner.os": "Linux", "github.workspace": ".", "github.event_name": "pull_request"},
    **{"github.token": SECRET, "true": "true", "false": "false", "null": ""},
}
_LEVELS = (("||",), ("&&",), ("==", "!=", "<", ">", "<=", ">="))
Context = Mapping[str, str]  # by dotted name, such as `matrix.os`


def filled(text: str, context: Context) -> str:
    return re.sub(r"(?s)\$\{\{(.*?)\}\}", lambda match: _value(match[1], context), text)


def may_hold(condition: str, context: Context) -> bool:
    """Return whether the condition may hold for a pull request or for a push."""
    expression = re.sub(r"\$\{\{|\}\}", "", condition or "true")
    for_a_push = {**context, "github.event_name": "push"}
    return any(_value(expression, each) not in _FALSE for each in (context, for_a_push))


def _value(expression: str, context: Context) -> str:
    if re.search(r"\bsecrets\b", expression):
        return SECRET
    if port := re.fullmatch(r"\s*job\.services\.[\w-]+\.ports\['?(\d+)'?\]\s*", expression):
        return port[1]
    tokens = _TOKEN.findall(expression)[::-1]
    return _binary(tokens, context, 0) if len(tokens) < 150 else UNKNOWN


def _binary(tokens: list[str], context: Context, level: int) -> str:
    if level == len(_LEVELS):
        return _operand(tokens, context)
    left = _binary(tokens, context, level + 1)
    while tokens and tokens[-1] in _LEVELS[level]:
        left = _applied(left, tokens.pop(), _binary(tokens, context, level + 1))
    return left


def _applied(left: str, operator: str, right: str) -> str:
    if operator == "||":
        return right if left in _FALSE else left
    if operator == "&&":
        is_decided_by_left = left in _FALSE or (left == UNKNOWN and right not in _FALSE)
        return left if is_decided_by_left else right
    if UNKNOWN in left + right or operator[0] in "<>":
        return UNKNOWN
    same = left.lower() == right.lower() or {left, right} == {"", "false"}
    return str(same == (operator == "==")).lower()


def _operand(tokens: list[str], context: Context) -> str:
    token = tokens.pop() if tokens else ""
    if token == "!":
        value = _operand(tokens, context)
        return value if UNKNOWN in value else str(value in _FALSE).lower()
    if token == "(":
        return "".join(_arguments(tokens, context))
    if tokens[-1:] == ["("]:
        tokens.pop()
        return _call(token.lower(), _arguments(tokens, context))
    if token.startswith("'") or token[:1].isdigit():
        return token.strip("'")
    # A matrix that only a run can tell has the entry `matrix.*`.
    is_listed = token.startswith("inputs.") or (token.startswith("matrix.") and "matrix.*" not in context)
    return context.get(token, _KNOWN.get(token, "" if is_listed else UNKNOWN))


def _arguments(tokens: list[str], context: Context) -> list[str]:
    found = []
    while tokens and tokens[-1] != ")":
        found.append(_binary(tokens, context, 0))
        if tokens[-1:] == [","]:
            tokens.pop()
    del tokens[-1:]
    return found


def _call(function: str, arguments: list[str]) -> str:
    if function == "format" and arguments:
        values = {f"{{{at}}}": value for at, value in enumerate(arguments[1:])}
        return re.sub(r"\{\d\}", lambda match: values.get(match[0], ""), arguments[0])
    tests = {"contains": str.__contains__, "startswith": str.startswith, "endswith": str.endswith}
    if function in tests and len(arguments) == 2 and UNKNOWN not in "".join(arguments):
        return str(tests[function](arguments[0].lower(), arguments[1].lower())).lower()
    return "false" if function in ("failure", "cancelled") else UNKNOWN
