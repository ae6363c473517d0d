"""The combinations of a job's matrix."""

import re
from collections.abc import Iterable
from itertools import islice, product

from gitbeat.core.languages.data import items, table
from gitbeat.core.languages.steps.step import UNKNOWN

_UNUSUAL = re.compile(
    r"(?i)windows|macos|^(?:win|mac|osx)|pypy|graal|jruby|truffle|nightly|beta|head$|main$|dev$|\dt$|arm|musl|min|lowest"
    r"|oldest|msrv|canary|next|experimental"
)
_MAX = 300


def combinations(matrix: object) -> list[dict[str, str]]:
    """Return each by dotted names such as `matrix.os`, with the most ordinary first."""
    if isinstance(matrix, str):
        return [{"matrix.*": UNKNOWN}]
    axes = {key: values for key, values in table(matrix).items() if key not in ("include", "exclude")}
    choices = (_choices(key, values) for key, values in axes.items())
    found = [_merged(parts) for parts in islice(product(*choices), _MAX) if parts]
    for excluded in (_flat("matrix", each) for each in items(table(matrix).get("exclude"))):
        found = [each for each in found if not excluded.items() <= each.items()]
    original = list(found)
    for included in (_flat("matrix", each) for each in items(table(matrix).get("include"))):
        fixed = {key: value for key, value in included.items() if key.split(".")[-1] in axes}
        matching = [each for each in original if fixed.items() <= each.items()]
        for each in matching:
            each |= included
        if not matching:
            found.append(included)
    return sorted(found, key=oddness) or [{}]


def oddness(combination: dict[str, str]) -> int:
    return sum(bool(_UNUSUAL.search(value)) for value in combination.values())


def _choices(axis: str, values: object) -> list[dict[str, str]]:
    listed = values if isinstance(values, list) else [UNKNOWN]
    return sorted((_flat(f"matrix.{axis}", each) for each in listed), key=oddness)


def _merged(parts: Iterable[dict[str, str]]) -> dict[str, str]:
    return {key: value for part in parts for key, value in part.items()}


def _flat(name: str, value: object, depth: int = 0) -> dict[str, str]:
    if isinstance(value, dict) and depth < 2:
        return _merged(_flat(f"{name}.{key}", each, depth + 1) for key, each in value.items())
    return {name: value if isinstance(value, str) and "${{" not in value else UNKNOWN}
