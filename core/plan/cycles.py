"""Keeps cycles out of a graph of dependencies that is built one link at a time."""

from collections.abc import Iterable, Mapping


def closes_a_cycle(graph: Mapping[str, Iterable[str]], name: str, dependency: str) -> bool:
    """Return whether `dependency` already leads to `name`."""
    seen: set[str] = set()
    edge = {dependency}
    while edge and name not in edge:
        seen |= edge
        edge = {target for each in edge for target in graph.get(each, ())} - seen
    return bool(edge)
