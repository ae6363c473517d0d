"""Does a part of the gate's work in another thread and another worktree, where two runs cannot meet."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from gitbeat.core.errors import Cancelled
from gitbeat.core.gate.commands import CommandRunner
from gitbeat.core.gate.input import GateInput
from gitbeat.core.workspace.preparation import compiles

POLL_SECONDS = 0.02
Work = Callable[[GateInput], None]


class SecondCore:
    def __init__(self, cancel: threading.Event) -> None:
        self.commands: CommandRunner | None = None  # There is none unless the work has begun.
        self._cancel, self._has_ended = cancel, threading.Event()

    def do(self, gate: GateInput, work: Work) -> None:
        """Wait for a runner that can list and select its tests, since any other would only run them all again."""
        while not gate.commands.knows_the_runner:
            if self._cancel.wait(POLL_SECONDS):
                return
        self.commands = gate.commands.fork(gate.commands.shell.worktree.lender.take(), self._cancel)
        try:
            with contextlib.suppress(Cancelled):
                work(replace(gate, commands=self.commands, heard=lambda result: None))
        finally:
            self._has_ended.set()

    def finish_its_work(self) -> None:
        if self.commands:
            self._has_ended.wait()

    def finish_its_run(self) -> None:
        """Wait for the run that is under way, and let no other begin."""
        if self.commands:
            self.commands.is_closing = True
            self._has_ended.wait()


@contextlib.contextmanager
def second_core(gate: GateInput, work: Work, cancel: threading.Event) -> Iterator[SecondCore]:
    """Do the work beside the block, where that is safe. At the block's end, whatever is left of it is cancelled."""
    other = SecondCore(cancel)
    if not _is_safe_and_quicker(gate):
        yield other
        return
    with ThreadPoolExecutor(1) as pool:
        done = pool.submit(other.do, gate, work)
        try:
            yield other
        finally:
            cancel.set()
    done.result()
    if other.commands:
        gate.commands.take_over(other.commands)


def _is_safe_and_quicker(gate: GateInput) -> bool:
    shell = gate.commands.shell
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1
    # Only a sandbox with no network gives each run its own ports, databases and /tmp.
    is_apart = not shell.sandbox.has_network("command")
    # A compiler fills every core by itself, and would have to start again in another worktree.
    return gate.may_use_two_cores and cores > 1 and is_apart and not compiles(shell)
