"""Names this process as the holder of a claim, and tells whether another holder on this machine has died."""

import contextlib
import hashlib
import os
import socket
from pathlib import Path

from gitbeat.core.log.shapes import Holder


def this_process(disk: str) -> Holder:
    return Holder(machine=_machine(), pid=os.getpid(), disk=disk)


def process_is_gone(other: Holder) -> bool:
    if other.machine != _machine():
        return False
    try:
        os.kill(other.pid, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def _machine() -> str:
    # A process id means something only within one boot and one namespace.
    parts = [socket.gethostname()]
    with contextlib.suppress(OSError):
        parts += [
            Path("/proc/sys/kernel/random/boot_id").read_text(),
            str(Path("/proc/self/ns/pid").readlink()),
        ]
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]
