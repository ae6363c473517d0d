"""Reads git's objects through one `cat-file`, since a beat asks for hundreds of them."""

import atexit
import contextlib
import os
import select
import subprocess
import threading
import time
from typing import NamedTuple

from gitbeat.core.workspace.git import Git, GitProcess

IDLE_SECONDS = 1.0
_COMMAND = ("cat-file", "--batch-command")


class Object(NamedTuple):
    id: str
    type: str
    size: int
    content: bytes  # This is empty unless it was asked for.


class Objects:
    """Its git starts when it is asked and ends when it is idle, so nobody has to close it. Threads may share it.

    GitPython's own `cat-file` has no deadline, and a partial clone can make it wait on the network.
    """

    def __init__(self, git: Git) -> None:
        self._git = git
        self._process: GitProcess | None = None
        self._turn = threading.Lock()
        self._was_asked = False

    def read(self, name: str) -> Object | None:
        """Return the object with its content. Any name that git knows will do, such as `COMMIT:PATH`."""
        return self._ask("contents", name)

    def info(self, name: str) -> Object | None:
        return self._ask("info", name)

    def _ask(self, command: str, name: str) -> Object | None:
        if not name or "\n" in name or "\0" in name:
            return None
        with self._turn:
            if not self._process or self._process.popen.poll() is not None:
                self._process = GitProcess(self._git, _COMMAND, {}, survives_ctrl_c=True)
                threading.Thread(target=self._end_when_idle, args=[self._process], daemon=True).start()
            self._was_asked = True
            with self._process.ended_on_error():
                header, _, content = self._exchange(self._process, command, name).partition(b"\n")
        *about, size = os.fsdecode(header).split()
        return Object(about[0], about[1], int(size), content[:-1]) if size.isdigit() else None

    def _exchange(self, process: GitProcess, command: str, name: str) -> bytes:
        stdin, stdout, stderr = process.popen.stdin, process.popen.stdout, process.popen.stderr
        assert stdin and stdout and stderr
        deadline, answer, errors = time.monotonic() + process.seconds, bytearray(), bytearray()
        with contextlib.suppress(BrokenPipeError):  # It has failed, and says why below.
            stdin.write(os.fsencode(f"{command} {name}\n"))
            stdin.flush()
        pipes, waiting = {stdout.fileno(): answer, stderr.fileno(): errors}, select.poll()
        for pipe in pipes:
            waiting.register(pipe, select.POLLIN)
        while not _is_whole(answer, command):
            if not pipes:
                raise self._git.failure(_COMMAND, errors.decode(errors="replace").strip())
            if not (ready := waiting.poll(max(deadline - time.monotonic(), 0) * 1000)):
                raise subprocess.TimeoutExpired(_COMMAND, process.seconds)
            for pipe, _ in ready:
                if chunk := os.read(pipe, 1 << 16):
                    pipes[pipe] += chunk
                else:
                    waiting.unregister(pipe)
                    del pipes[pipe]
        return bytes(answer)

    def _end_when_idle(self, process: GitProcess) -> None:
        atexit.register(process.close)
        while self._process is process:
            time.sleep(IDLE_SECONDS)
            with self._turn:
                if self._process is process and not self._was_asked:
                    self._process = None
                self._was_asked = False
        atexit.unregister(process.close)
        process.close()


def _is_whole(answer: bytearray, command: str) -> bool:
    if (end := answer.find(b"\n")) < 0:
        return False
    size = answer[:end].split()[-1]  # This may be a word, such as "missing".
    return command == "info" or not size.isdigit() or len(answer) == end + int(size) + 2
