"""Runs a command, then kills all that it started, daemons too. For services, where there is no sandbox.

It is run as a script, and imports nothing of gitbeat's.
"""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
from pathlib import Path

_SIGNAL_AT_PARENTS_DEATH, _ADOPT_ORPHANS = 1, 36


def _children() -> list[int]:
    found = []
    for file in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError, IndexError):
            if int(file.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(file.parent.name))
    return found


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, 1, 0, 0, 0)
    ctypes.CDLL(None).prctl(_SIGNAL_AT_PARENTS_DEATH, signal.SIGTERM, 0, 0, 0)
    try:
        command = subprocess.Popen(sys.argv[1:])
        # The orphans too, or a service that was told to stop would seem to live on.
        while (ended := os.wait())[0] != command.pid:
            pass
        sys.exit(os.waitstatus_to_exitcode(ended[1]))
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        while children := _children():
            for child in children:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


if __name__ == "__main__":
    main()
