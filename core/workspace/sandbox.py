"""The one place where repository code and `command:` agents run."""

import contextlib
import json
import os
import select
import signal
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from gitbeat.core.errors import Cancelled
from gitbeat.core.workspace.bubblewrap import Bubblewrap
from gitbeat.core.workspace.debris import remove

KEPT_BYTES = 200_000  # of each end of the output
MAX_OUTPUT_BYTES = 200_000_000
MEASURE_SECONDS = 0.5

Purpose = Literal["command", "setup", "agent"]
MAX_PROCESSES = 2000
_DYING_SECONDS = 30


@dataclass(frozen=True)
class Ran:
    code: int
    output: str
    cut_short: str | None = None  # why it was killed

    @property
    def ok(self) -> bool:
        return self.code == 0 and not self.cut_short

    @property
    def ending(self) -> str:
        """How it ended, as the predicate of a sentence."""
        if self.code == 127 and not self.cut_short:
            return "could not run: a program that it needs is not installed or not on PATH"
        return self.cut_short or f"exited with {self.code}"


@dataclass(frozen=True)
class Sandbox:
    """Commands get a cleared environment: `env`, and what the operator named for their purpose."""

    env: Mapping[str, str]
    setup_env: Mapping[str, str] = field(default_factory=dict, repr=False)
    agent_env: Mapping[str, str] = field(default_factory=dict, repr=False)
    bubblewrap: Bubblewrap | None = None

    def run(
        self,
        line: str,
        folder: Path,
        *,
        cache: Path,
        timeout: float,
        cancel: threading.Event,
        purpose: Purpose = "command",
        stdin: str = "",
        env: Mapping[str, str] | None = None,
        readable: Sequence[Path] = (),
    ) -> Ran:
        cache.mkdir(parents=True, exist_ok=True)
        named = {"command": {}, "setup": self.setup_env, "agent": self.agent_env}[purpose]
        with _scratch() as scratch, tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as info:
            given.write(stdin.encode(errors="replace"))
            given.seek(0)
            own = {"HOME": str(cache), "TMPDIR": str(scratch), "CI": "1", "NO_COLOR": "1", "TERM": "dumb"}
            command = ["/bin/sh", "-c", line.replace("\0", "")]
            if self.bubblewrap:
                own |= self.bubblewrap.variables(purpose, cache)
                options = self.bubblewrap.options(line, purpose, folder, cache, scratch, readable)
                command = [self.bubblewrap.program, "--info-fd", str(info.fileno()), *options, "--", *command]
            with subprocess.Popen(
                command,
                cwd=folder,
                # Inherited through bubblewrap, since any user could read its `--setenv` arguments.
                env={**self.env, **own, **named, **(env or {})},
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[info.fileno()] if self.bubblewrap else [],
                start_new_session=True,
            ) as process:
                try:
                    memory = self.bubblewrap.memory if self.bubblewrap else None
                    output, cut_short = _watch(process, timeout, cancel, memory)
                finally:
                    # The whole group, so that nothing that it started goes on writing to the worktree.
                    # Under bubblewrap that includes the namespace's first process, which takes all with it.
                    with contextlib.suppress(ProcessLookupError, PermissionError):
                        os.killpg(process.pid, signal.SIGKILL)
                    info.seek(0)
                    with contextlib.suppress(ValueError):  # no namespace was made
                        await_end(json.load(info)["child-pid"])
        return Ran(process.returncode, output, cut_short)


@contextlib.contextmanager
def _scratch() -> Iterator[Path]:
    # TemporaryDirectory's own cleanup changes modes through links in some versions of Python.
    folder = Path(tempfile.mkdtemp(prefix="gitbeat-"))
    try:
        yield folder
    finally:
        with contextlib.suppress(OSError):
            remove(folder)


def _watch(
    process: subprocess.Popen[bytes], timeout: float, cancel: threading.Event, memory: int | None
) -> tuple[str, str | None]:
    assert process.stdout is not None
    deadline = time.monotonic() + timeout
    measured = time.monotonic()
    kept, total, cut_short, open_pipe = bytearray(), 0, None, True
    while not cut_short:
        if cancel.is_set():
            raise Cancelled
        ended = process.poll() is not None
        if open_pipe and select.select([process.stdout], [], [], 0 if ended else 0.05)[0]:
            chunk = os.read(process.stdout.fileno(), 1 << 16)
            open_pipe = bool(chunk)
            total += len(chunk)
            kept += chunk
            del kept[KEPT_BYTES:-KEPT_BYTES]
        elif ended:
            break
        elif not open_pipe:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.05)
        if time.monotonic() > deadline:
            cut_short = f"timed out after {timeout:g} seconds"
        elif total > MAX_OUTPUT_BYTES:
            cut_short = f"was stopped after printing {MAX_OUTPUT_BYTES // 10**6} MB"
        elif memory and time.monotonic() > measured + MEASURE_SECONDS:
            cut_short, measured = excess(process.pid, memory), time.monotonic()
    if total > len(kept):
        kept[KEPT_BYTES:KEPT_BYTES] = f"\n[… {total - len(kept):,} bytes cut …]\n".encode()
    return kept.decode(errors="replace"), cut_short


def excess(root: int, memory: int) -> str | None:
    """Why the tree must be stopped, if it must.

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


def await_end(first: int) -> None:
    """A namespace's first process ends only after all the others, so then nothing writes any more."""
    deadline = time.monotonic() + _DYING_SECONDS
    while (status := _status(first)) and status[0] != b"Z" and time.monotonic() < deadline:
        time.sleep(0.002)


def _status(pid: int) -> list[bytes]:
    """The state, the parent's id, and more. Empty if the process is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return []
