"""One git that answers request after request, where starting it would cost more than an answer."""

import atexit
import contextlib
import os
import select
import subprocess
import threading
import time
from collections.abc import Callable
from functools import partial

from gitbeat.core.workspace.git import Git, Process

IDLE_SECONDS = 1.0


class Batch:
    """It starts when it is asked and ends when it is idle, so nobody has to close it. Threads may share it."""

    def __init__(self, git: Git, *args: str) -> None:
        self._git, self._args = git, args
        self._process: Process | None = None
        self._turn = threading.Lock()
        self._was_asked = False

    def ask(self, request: bytes, is_whole: Callable[[bytearray], bool]) -> bytes:
        """The answer: what git prints until `is_whole` holds of it."""
        with self._turn:
            if not self._process or self._process.poll() is not None:
                # It is still needed after Ctrl-C, and ends with us since its input does.
                self._process = Process(self._git, self._args, {}, apart=True)
                threading.Thread(target=self._end_when_idle, args=[self._process], daemon=True).start()
            self._was_asked = True
            with self._process.ended_on_error():
                return self._exchange(self._process, request, is_whole)

    def _exchange(self, process: Process, request: bytes, is_whole: Callable[[bytearray], bool]) -> bytes:
        assert process.stdin and process.stdout and process.stderr
        deadline, answer, errors = time.monotonic() + process.seconds, bytearray(), bytearray()
        with contextlib.suppress(BrokenPipeError):  # it has failed, and says why below
            process.stdin.write(request)
            process.stdin.flush()
        pipes, waiting = {process.stdout.fileno(): answer, process.stderr.fileno(): errors}, select.poll()
        for pipe in pipes:
            waiting.register(pipe, select.POLLIN)
        while not is_whole(answer):
            if not pipes:
                raise self._git.failure(self._args, errors.decode(errors="replace").strip())
            if not (ready := waiting.poll(max(deadline - time.monotonic(), 0) * 1000)):
                raise subprocess.TimeoutExpired(self._args, process.seconds)
            for pipe, _ in ready:
                if chunk := os.read(pipe, 1 << 16):
                    pipes[pipe] += chunk
                else:
                    waiting.unregister(pipe)
                    del pipes[pipe]
        return bytes(answer)

    def _end_when_idle(self, process: Process) -> None:
        atexit.register(close := partial(_close, process))
        while True:
            time.sleep(IDLE_SECONDS)
            with self._turn:
                if self._process is not process:
                    break
                if not self._was_asked:
                    self._process = None
                    break
                self._was_asked = False
        atexit.unregister(close)
        close()


def _close(process: Process) -> None:
    with contextlib.suppress(BrokenPipeError), process:  # which closes its pipes, and waits
        process.terminate()
