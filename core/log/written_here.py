"""Remembers which of a log's entries this disk wrote or has checked. The others may be anyone's."""

import hashlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from gitbeat.core.log import events as ev
from gitbeat.core.shape import Shape

# These have work done, let it go on, or call it good.
_REMEMBERED = (
    *(ev.Requested, ev.Replied, ev.Relayed, ev.Retried, ev.Asked, ev.BackportRequested, ev.GateRequested),
    *(ev.FixRequested, ev.FixAdded, ev.Amended, ev.PacketGenerated, ev.Budgeted, ev.Located, ev.Planned),
    *(ev.Approved, ev.Waived, ev.Gated, ev.ReleaseGated, ev.PullGated),
)


class WrittenHere:
    def __init__(self, root: Path, item: str) -> None:
        self._path = root / "witnessed" / item

    def __contains__(self, entry: Shape) -> bool:
        return entry_digest(entry) in self._digests

    def add(self, events: Iterable[ev.Event]) -> None:
        remembered = (each for each in events if isinstance(each, _REMEMBERED))
        new = {entry_digest(each.verdict if isinstance(each, ev.Gated) else each) for each in remembered}
        if new:
            self._path.parent.mkdir(exist_ok=True)
            with self._path.open("a") as file:
                file.write("".join(f"\n{digest}" for digest in new))
            self._digests.update(new)

    @cached_property
    def _digests(self) -> set[str]:
        return set(self._path.read_text().split()) if self._path.exists() else set()


def entry_digest(entry: Shape) -> str:
    # A lost race renumbers events, and a terminal names one before it is dated.
    content = entry.model_dump_json(exclude={"seq", "at"}, exclude_defaults=True)
    return hashlib.sha256(content.encode()).hexdigest()[:32]
