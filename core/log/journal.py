"""An item's log as one runner holds it: the remote's commits, and the beats that are not pushed yet."""

import time
from collections.abc import Callable, Mapping, Sequence

from gitbeat.core import clock
from gitbeat.core.errors import GitbeatError, Unreachable
from gitbeat.core.log import events as ev
from gitbeat.core.log.facts import fact
from gitbeat.core.log.fold import apply, fold
from gitbeat.core.log.ops import require_debriefs
from gitbeat.core.log.ref import events_file, log_ref, read_events, write_commit
from gitbeat.core.log.summary import state_file
from gitbeat.core.log.written_here import WrittenHere
from gitbeat.core.secrets import Redactor
from gitbeat.core.workspace.store import Move, PushRefused, Store

BACKOFF_SECONDS = (1.0, 2.0, 4.0)
# A server that answers fetches, and fails a push for so long, has no outage: it will not take that push.
OUTAGE_SECONDS = 3600
SAME_OUTAGE_SECONDS = 600  # between two failures

# What was paid for or done outside stays true, whatever another runner did meanwhile.
_ALWAYS_KEPT = (ev.Spent, ev.Implemented, ev.Told)
# Spend that a full disk or a hung git kept out of an item's log. This process's next record holds it.
_unwritten: dict[tuple[str, str], list[ev.Event]] = {}
# When pushes of these refs began to fail so, and when they last did, by store.
_failing: dict[tuple[str, ...], tuple[float, float]] = {}


class LostRace(Exception):
    """A ref moved on the remote. The journal has reloaded: decide again."""


class CannotPush(GitbeatError):
    pass


class Journal:
    """One item's log. With `durable`, which one process at a time may ask for, unpushed beats outlive a crash."""

    def __init__(
        self, store: Store, item: str, redact: Redactor, *, durable: bool, heard: Callable[[ev.Event], None]
    ) -> None:
        self.item = item
        self.ref = log_ref(item)
        self.written_here = WrittenHere(store.root, item)
        self._store = store
        self._redact = redact
        self._heard = heard
        self._local = self.ref if durable else None
        if durable:
            (store.path / f"{self.ref}.lock").unlink(missing_ok=True)  # left by a runner that was killed
        self._head = store.resolve(self.ref) if durable else None
        self._remote: str | None = ""  # not yet seen, which differs from absent
        self.events = read_events(store, self._head, item) if self._head else []
        self.state = fold(self.events)
        self._pushed = 0  # how many events the remote has

    @property
    def head(self) -> str | None:
        return self._head

    @property
    def unpushed(self) -> bool:
        return len(self.events) > self._pushed

    def follow(self, remote: str | None) -> None:
        """Take the remote's head as the truth, and put what still holds of our unpushed beats on top."""
        if remote == self._remote:
            return
        ours, our_head = self.events, self._head
        theirs = ours if remote == our_head else read_events(self._store, remote, self.item) if remote else []
        if theirs is not ours:
            fold(theirs)  # before anything of ours is given up for it
        self._remote, self._pushed = remote, len(theirs)
        if remote and our_head and self._store.is_ancestor(remote, our_head):
            return
        self._restart(remote, theirs)
        shared = next((n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b), None)
        if not shared:  # they have all of ours, or theirs is another log from its first event
            return
        assert our_head and remote
        overtaken = any(isinstance(event, ev.Beat) for event in theirs[shared:])
        answered = {event.source for event in theirs[shared:] if event.source}
        kept = [
            event
            for event in ours[shared:]
            if event.source not in answered and (isinstance(event, _ALWAYS_KEPT) or not overtaken)
        ]
        if kept:
            theirs_has = set(self._store.files(remote, "tasks"))
            paths = [path for path in self._store.files(our_head, "tasks") if path not in theirs_has]
            self._commit("kept after a lost race", kept, self._store.read_many(our_head, paths), self._local)

    def record(
        self, subject: str, events: Sequence[ev.Event], files: Mapping[str, str] | None = None
    ) -> None:
        """Append, and commit locally."""
        key, count = (self._store.id, self.item), len(self.events)
        events = [*_unwritten.get(key, ()), *events]
        try:
            self._commit(subject, self._stamped(events), self._encoded(files), self._local)
        except BaseException:
            self._restart(self._head, self.events[:count])
            _unwritten[key] = [event for event in events if isinstance(event, ev.Spent)]
            raise
        _unwritten.pop(key, None)
        for event in self.events[-len(events) :]:
            self._heard(event)

    def publish(
        self,
        subject: str,
        events: Sequence[ev.Event] = (),
        files: Mapping[str, str] | None = None,
        moves: Mapping[str, Move] | None = None,
    ) -> None:
        """Append and push, together with `moves`. Unless the remote takes it all, these events never happened."""
        head, count = self._head, len(self.events)
        try:
            if events:
                self._commit(subject, self._stamped(events), self._encoded(files), None)
            moved = self._push(moves or {})
        except BaseException:
            self._restart(head, self.events[:count])
            raise
        if moved is not None:
            self._restart(head, self.events[:count])
            self.follow(moved.get(self.ref))
            raise LostRace
        self._remote, self._pushed = self._head, len(self.events)
        if events and self._local and self._head and not self.state.accounting.claim:
            # No beat follows that would move it, and the dashboard reads this disk.
            self._store.git("update-ref", self._local, self._head)
        for event in self.events[count:]:
            self._heard(event)

    def read(self, path: str) -> bytes | None:
        return self._store.read(self._head, path) if self._head else None

    def redacted(self, event: ev.Event) -> ev.Event:
        return type(event).model_validate(self._redact.within(event.model_dump(exclude_none=True)))

    def fork_state(self) -> None:
        """Leave the current state to an action in another thread, and go on with a copy."""
        self.state = fold(self.events)

    def _push(self, moves: Mapping[str, Move]) -> dict[str, str] | None:
        """Push, and return None once the remote has it all. If one of its refs has moved, return its heads."""
        assert self._head
        moves = {self.ref: Move(self._remote, self._head), **moves}
        key, now = (self._store.id, *moves), time.monotonic()
        since, last = _failing.pop(key, (now, now))
        since = since if now - last < SAME_OUTAGE_SECONDS else now
        for pause in (*BACKOFF_SECONDS, None):
            try:
                self._store.push(moves)
                return None
            except PushRefused as refusal:
                reason, is_outage = str(refusal), self._store.is_outage(refusal)
            try:
                heads = self._store.fetch(*moves)
            except Unreachable:
                heads = None
            if heads is not None:
                # The push can land and its answer be lost.
                if (found := heads.get(self.ref)) and self._store.is_ancestor(self._head, found):
                    return None
                if any(heads.get(ref) != move.old for ref, move in moves.items()):
                    return heads
            if pause is not None:
                time.sleep(pause)
        is_outage = is_outage and time.monotonic() - since < OUTAGE_SECONDS
        if is_outage and heads is not None:
            _failing[key] = since, time.monotonic()
        raise (Unreachable if is_outage or heads is None else CannotPush)(
            self._redact(f"The remote refused the push. {self._store.push_advice(reason)}\n{reason}")
        )

    def _commit(
        self, subject: str, events: Sequence[ev.Event], files: Mapping[str, bytes], ref: str | None
    ) -> None:
        first = len(self.events) + 1
        events = [event.model_copy(update={"seq": seq}) for seq, event in enumerate(events, first)]
        for event in events:
            self.events.append(event)
            apply(self.state, event)
        files = {**files, **events_file(events), "STATE.yaml": state_file(self.state)}
        message = "\n".join([subject, "", *filter(None, map(fact, events))]).strip().replace("\0", "")
        self._head = write_commit(self._store, self._head, message + "\n", files, ref)

    def _restart(self, head: str | None, events: list[ev.Event]) -> None:
        self._head, self.events, self.state = head, list(events), fold(events)

    def _stamped(self, events: Sequence[ev.Event]) -> list[ev.Event]:
        require_debriefs(self.state, events)
        now = clock.now()
        stamped = [self.redacted(event.model_copy(update={"at": now})) for event in events]
        self.written_here.add(stamped)
        return stamped

    def _encoded(self, files: Mapping[str, str] | None) -> dict[str, bytes]:
        return {
            path: self._redact(text).encode(errors="surrogateescape") for path, text in (files or {}).items()
        }
