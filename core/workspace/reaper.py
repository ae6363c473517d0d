"""Runs a command where there is no sandbox, and kills all that it started when it ends or gitbeat dies.

It is run as a script before each command, so it imports little, and nothing of gitbeat's.
"""

import _thread
import os
import signal
import sys

MARK = "GITBEAT_COMMAND"  # Its value tells a command's processes from all others.
_ADOPT_ORPHANS = 36  # This is PR_SET_CHILD_SUBREAPER, of prctl(2).


def marked(mark: str) -> list[int]:
    """Return the other processes that inherited this value of MARK, orphans and daemons too."""
    variable = f"{MARK}={mark}".encode()
    if os.access("/proc/self", os.F_OK):
        environments = _of_each_process("environ")
    else:
        import subprocess

        listing = subprocess.run(["ps", "-AEww", "-o", "pid=,command="], capture_output=True, check=False)
        environments = {
            int(line.split()[0]): line for line in listing.stdout.splitlines() if variable in line
        }
    return [pid for pid, text in environments.items() if variable in text and pid != os.getpid()]


def _of_each_process(name: str) -> dict[int, bytes]:
    found = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208 - pathlib is slow to import.
        try:
            with open(f"/proc/{pid}/{name}", "rb") as file:  # noqa: PTH123
                found[int(pid)] = file.read()
        except OSError:
            continue
    return found


def _kill(pids: list[int]) -> list[int]:
    """Return those that could be killed."""
    killed = []
    for pid in pids:
        try:
            os.kill(pid, signal.SIGKILL)
        except OSError:
            continue
        killed.append(pid)
    return killed


def _kill_children() -> None:
    """Kill each child, and then the orphans that it leaves, which Linux hands to this process."""
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return
    while True:
        parents = {
            pid: stat.rpartition(b")")[2].split()[1:2] for pid, stat in _of_each_process("stat").items()
        }
        killed = _kill([pid for pid, parent in parents.items() if parent == [b"%d" % os.getpid()]])
        if not killed:
            return
        for pid in killed:
            os.waitpid(pid, 0)


def _end_with_gitbeat(lifeline: int) -> None:
    """Wait until the pipe closes. Only gitbeat holds its other end."""
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    os.read(lifeline, 1)
    os.kill(os.getpid(), signal.SIGTERM)


def main(lifeline: int, command: list[str]) -> None:
    adopts = sys.platform == "linux" and os.access("/proc/self", os.F_OK)
    if adopts:
        import ctypes

        ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, 1, 0, 0, 0)
    os.set_inheritable(lifeline, False)
    os.environ.pop("LC_CTYPE", None)  # Python sets this for itself where there is no locale.
    mark = os.environ[MARK] = os.urandom(8).hex()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    started = os.posix_spawn(command[0], command, os.environ, setsigdef=[signal.SIGPIPE, signal.SIGXFSZ])
    try:
        _thread.start_new_thread(_end_with_gitbeat, (lifeline,))
        # Orphans are collected too, or a service that was told to stop would seem to live on.
        while (ended := os.wait())[0] != started:
            pass
        code = os.waitstatus_to_exitcode(ended[1])
        sys.exit(code if code >= 0 else 128 - code)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if adopts:
            _kill_children()
        else:
            _kill(marked(mark))


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
