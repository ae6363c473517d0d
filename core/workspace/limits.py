"""Collects a running command's output, and says when the command must be stopped."""

import contextlib
import os
import select
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gitbeat.core.errors import Cancelled
from gitbeat.core.languages.output import without_colour
from gitbeat.core.workspace.disk import require_room
from gitbeat.core.workspace.services import READY_SECONDS, Services

KEPT_BYTES = 200_000  # This much is kept of each end of the output.
MAX_OUTPUT_BYTES = 200_000_000
MAX_PROCESSES = 2000
MOST_TIMEOUTS = 24
MEASURE_SECONDS = 0.5
DYING_SECONDS = 30


@dataclass(frozen=True)
class CommandLimits:
    timeout: float
    cancel: threading.Event
    area: Path  # The disk that holds this folder must keep some room.
    memory: int | None
    services: Services | None
    progress: Callable[[], int] | None


def watch(process: subprocess.Popen[bytes], limits: CommandLimits) -> tuple[str, str | None]:
    """Return the output once the process has ended or passed a limit, and the limit that it passed."""
    assert process.stdout is not None
    clock, measured = _Clock(limits), time.monotonic()
    kept, total, cut_short, is_open = bytearray(), 0, None, True
    while not cut_short:
        if limits.cancel.is_set():
            raise Cancelled
        ended = process.poll() is not None
        if is_open and select.select([process.stdout], [], [], 0 if ended else 0.05)[0]:
            chunk = os.read(process.stdout.fileno(), 1 << 16)
            is_open = bool(chunk)
            total += len(chunk)
            kept += chunk
            del kept[KEPT_BYTES:-KEPT_BYTES]
        elif ended:
            break
        elif not is_open:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.05)
        cut_short = clock.overrun()
        if total > MAX_OUTPUT_BYTES:
            cut_short = f"was stopped after printing {MAX_OUTPUT_BYTES // 10**6} MB"
        elif not cut_short and time.monotonic() > measured + MEASURE_SECONDS:
            require_room(limits.area)
            cut_short = _excess(process.pid, limits.memory) if limits.memory else None
            measured = time.monotonic()
    if total > len(kept):
        kept[KEPT_BYTES:KEPT_BYTES] = f"\n[… {total - len(kept):,} bytes cut …]\n".encode()
    return without_colour(kept.decode(errors="replace")), cut_short


def await_end(first: int) -> None:
    """Wait for a namespace's first process. It ends after all the others, so then nothing writes any more."""
    deadline = time.monotonic() + DYING_SECONDS
    while (status := _status(first)) and status[0] != b"Z" and time.monotonic() < deadline:
        time.sleep(0.002)


class _Clock:
    """The timeout starts again whenever the progress changes, up to MOST_TIMEOUTS in all."""

    def __init__(self, limits: CommandLimits) -> None:
        self._limits = limits
        self._began = self._moved = self._asked = time.monotonic()
        self._done = 0

    def overrun(self) -> str | None:
        now, timeout = time.monotonic(), self._limits.timeout
        progress, services = self._limits.progress, self._limits.services
        if progress and self._asked + timeout / 100 < now < self._began + MOST_TIMEOUTS * timeout:
            self._asked, done = now, progress()
            if done != self._done:
                self._moved, self._done = now, done
        patience = min(timeout, READY_SECONDS)
        if services and not services.are_ready() and now > self._began + patience:
            return f"was not ready after {patience:g} seconds"
        if now <= self._moved + timeout:
            return None
        if self._moved == self._began:
            return f"timed out after {timeout:g} seconds"
        return f"timed out after {timeout:g} seconds in which no test ended"


def _excess(root: int, memory: int) -> str | None:
    """Return why the tree of processes must be stopped, if it must.

    Use is measured because a limit on address space breaks node, Go, the JVM and sanitizers, which reserve
    far more than they touch, and because such a limit holds for each process alone.
    """
    children = defaultdict(list)
    for entry in Path("/proc").iterdir():
        if entry.name.isdigit() and (status := _status(int(entry.name))):
            children[int(status[1])].append(int(entry.name))
    tree, pages = [root], 0
    for pid in tree:
        tree += children.pop(pid, [])
        with contextlib.suppress(OSError, ValueError):
            _, resident, shared, *_ = map(int, Path(f"/proc/{pid}/statm").read_bytes().split())
            pages += resident - shared
    if len(tree) > MAX_PROCESSES:
        return f"was stopped for running over {MAX_PROCESSES} processes: run fewer at once"
    if pages * os.sysconf("SC_PAGE_SIZE") > memory:
        return f"was stopped for using over {memory // 10**6} MB of memory: run less at once"
    return None


def _status(pid: int) -> list[bytes]:
    """Return the process's state, its parent's id and more, or nothing if it is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return []
