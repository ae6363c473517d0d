"""Shares the pack's bytes, so that no file crowds out the others."""

from collections.abc import Sequence

from gitbeat.core.packet.pack.selection import Role

_WEIGHT = {Role.OWNED: 14, Role.SIBLING: 4, Role.TEST: 3, Role.CALLER: 2}
# Room that is left over is not spent: the executor pays for the pack on every turn.
_CEILING = {Role.TEST: 3000, Role.CALLER: 1200, Role.ENTRY_POINT: 600, Role.CONFIGURATION: 700}
_NAMED_SHARE = 0.7


def shares(wants: Sequence[tuple[Role, int, int]], total: int) -> list[int]:
    """Return the bytes for each (role, size, size of its named definitions). Those definitions come first."""
    first, reserve = [], int(total * _NAMED_SHARE)
    for _, size, named in wants:
        first.append(min(size, named, reserve))
        reserve -= first[-1]
    rest = [(role, size - taken) for (role, size, _), taken in zip(wants, first, strict=True)]
    return [a + b for a, b in zip(first, _by_weight(rest, total - sum(first)), strict=True)]


def _by_weight(wants: Sequence[tuple[Role, int]], total: int) -> list[int]:
    """Share by weight. What a small file leaves goes to the rest."""
    needs = [min(size, _CEILING.get(role, size)) for role, size in wants]
    weights = [_WEIGHT.get(role, 1) for role, _ in wants]
    given, weight_left = [0] * len(wants), sum(weights)
    for index in sorted(range(len(wants)), key=lambda index: needs[index] / weights[index]):
        given[index] = min(needs[index], max(total, 0) * weights[index] // weight_left)
        total -= given[index]
        weight_left -= weights[index]
    return given
