"""Which of a log's entries were written on this disk. The others may be anyone's, and are checked."""

import hashlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from gitbeat.core.log import events as ev
from gitbeat.core.shape import Shape

# What lets work go on, or be called good.
_WEIGHTY = (ev.Located, ev.Planned, ev.Approved, ev.Waived, ev.Gated, ev.ReleaseGated, ev.PullGated)


class Witness:
    def __init__(self, root: Path, item: str) -> None:
        self._path = root / "witnessed" / item

    def __contains__(self, entry: Shape) -> bool:
        return _digest(entry) in self._digests

    def add(self, events: Iterable[ev.Event]) -> None:
        entries = (
            each.verdict if isinstance(each, ev.Gated) else each
            for each in events
            if isinstance(each, _WEIGHTY)
        )
        if new := set(map(_digest, entries)):
            self._path.parent.mkdir(exist_ok=True)
            with self._path.open("a") as file:
                file.write("".join(f"\n{digest}" for digest in new))
            self._digests.update(new)

    @cached_property
    def _digests(self) -> set[str]:
        return set(self._path.read_text().split()) if self._path.exists() else set()


def _digest(entry: Shape) -> str:
    # A lost race renumbers events.
    return hashlib.sha256(entry.model_dump_json(exclude={"seq"}, exclude_defaults=True).encode()).hexdigest()
