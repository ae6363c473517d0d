"""The combinations of a job's matrix."""

import re
from itertools import islice, product

from gitbeat.core.languages.data import items, table
from gitbeat.core.project.steps.step import UNKNOWN

_UNUSUAL = re.compile(
    r"(?i)windows|macos|^(?:win|mac|osx)|pypy|graal|jruby|truffle|nightly|beta|head$|main$|dev$|\dt$|arm|musl|min|lowest"
    r"|oldest|msrv|canary|next|experimental"
)
_MAX = 300


def combinations(matrix: object) -> list[dict[str, str]]:
    """Each by dotted names such as `matrix.os`, with the most ordinary first."""
    if isinstance(matrix, str):
        return [{"matrix.*": UNKNOWN}]
    axes = {
        key: [_flat(f"matrix.{key}", each) for each in values]
        if isinstance(values, list)
        else [{f"matrix.{key}": UNKNOWN}]
        for key, values in table(matrix).items()
        if key not in ("include", "exclude")
    }
    ordered = (sorted(values, key=oddness) for values in axes.values())
    found = [
        {k: v for part in parts for k, v in part.items()}
        for parts in islice(product(*ordered), _MAX)
        if parts
    ]
    for excluded in (_flat("matrix", each) for each in items(table(matrix).get("exclude"))):
        found = [each for each in found if not excluded.items() <= each.items()]
    original = list(found)
    for included in (_flat("matrix", each) for each in items(table(matrix).get("include"))):
        fixed = {key: value for key, value in included.items() if key.split(".")[-1] in axes}
        matching = [each for each in original if fixed.items() <= each.items()]
        for each in matching:
            each |= included
        found += [] if matching else [included]
    return sorted(found, key=oddness) or [{}]


def oddness(combination: dict[str, str]) -> int:
    return sum(bool(_UNUSUAL.search(value)) for value in combination.values())


def _flat(name: str, value: object, depth: int = 0) -> dict[str, str]:
    if isinstance(value, dict) and depth < 2:
        return {
            k: v for key, each in value.items() for k, v in _flat(f"{name}.{key}", each, depth + 1).items()
        }
    return {name: value if isinstance(value, str) and "${{" not in value else UNKNOWN}
