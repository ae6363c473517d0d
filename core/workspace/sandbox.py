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
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from gitbeat.core.errors import Cancelled
from gitbeat.core.languages.output import without_colour
from gitbeat.core.mount import Mount
from gitbeat.core.workspace.bubblewrap import AREA, Bubblewrap
from gitbeat.core.workspace.cleanup import remove
from gitbeat.core.workspace.services import READY_SECONDS, Services

KEPT_BYTES = 200_000  # of each end of the output
MAX_OUTPUT_BYTES = 200_000_000
MEASURE_SECONDS = 0.5

# The two folders of the area that a command runs in. On one mount, installers can link from one to the other.
CHECKOUT, HOME = "repo", "home"

Purpose = Literal["command", "setup", "agent"]
Step = Literal["setup", "build", "services"]
STEPS = get_args(Step)
MOST_TIMEOUTS = 24
MAX_PROCESSES = 2000
_DYING_SECONDS = 30


@dataclass(frozen=True)
class Ran:
    code: int
    output: str
    cut_short: str | None = None  # why it was killed
    step: Step | None = None  # which failed, so that the command itself never ran
    line: str = ""  # that step's
    cause: str = ""  # where the exit code does not tell

    @property
    def ok(self) -> bool:
        return self.code == 0 and not self.cut_short

    @property
    def ending(self) -> str:
        """How it ended, as the predicate of a sentence."""
        if self.code == 127 and not self.cut_short:
            return "could not run: a program that it needs is not installed or not on PATH"
        return self.cut_short or self.cause or f"exited with {self.code}"


@dataclass(frozen=True)
class Sandbox:
    """Commands get a cleared environment: `env`, and what the operator named for their purpose."""

    env: Mapping[str, str]
    setup_env: Mapping[str, str] = field(default_factory=dict, repr=False)
    agent_env: Mapping[str, str] = field(default_factory=dict, repr=False)
    bubblewrap: Bubblewrap | None = None

    def mount(self, area: Path) -> Mount:
        return Mount(str(area), AREA if self.bubblewrap else str(area))

    def shares_network(self, purpose: Purpose) -> bool:
        return not self.bubblewrap or self.bubblewrap.shares_network(purpose)

    def run(
        self,
        line: str,
        checkout: Path,
        *,
        timeout: float,
        cancel: threading.Event,
        purpose: Purpose = "command",
        stdin: str = "",
        env: Mapping[str, str] | None = None,
        readable: Sequence[Path] = (),
        services: str | None = None,
        progress: Callable[[], int] | None = None,
    ) -> Ran:
        """The command can write the checkout's parent folder, which also holds its HOME.

        With `progress`, the timeout starts again whenever that number changes, up to `MOST_TIMEOUTS` in all.
        """
        area = checkout.parent
        (area / HOME).mkdir(exist_ok=True)
        seen, line = self.mount(area).inside, line.replace("\0", "")
        place = f"{seen}/{checkout.name}"
        named = {"command": {}, "setup": self.setup_env, "agent": self.agent_env}[purpose]
        command = ["/bin/sh", "-c", line]
        if started := Services(services, area / "services") if services else None:
            command = started.before(line, f"{seen}/services", place, confined=bool(self.bubblewrap))
        with _scratch() as scratch, tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as info:
            given.write(stdin.encode(errors="replace"))
            given.seek(0)
            own = {"HOME": f"{seen}/{HOME}", "CI": "true"}
            if self.bubblewrap:
                own |= self.bubblewrap.variables(purpose, own["HOME"])
                options = self.bubblewrap.options(line, purpose, area, own["HOME"], scratch, readable)
                options += ["--chdir", place, "--info-fd", str(info.fileno())]
                command = [self.bubblewrap.program, *options, "--", *command]
            else:
                own["TMPDIR"] = str(scratch)
            with subprocess.Popen(
                command,
                cwd=checkout,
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
                    output, cut_short = _watch(process, timeout, cancel, memory, started, progress)
                finally:
                    _end(process, gently=bool(started and not self.bubblewrap))
                    info.seek(0)
                    with contextlib.suppress(ValueError):  # no namespace was made
                        await_end(json.load(info)["child-pid"])
        if started and not started.are_ready():
            cause = "" if process.returncode else "called `exit`, so the command never ran"
            return Ran(
                process.returncode or 1, output + started.log(), cut_short, "services", started.line, cause
            )
        return Ran(process.returncode, output, cut_short)


def _end(process: subprocess.Popen[bytes], *, gently: bool) -> None:
    """The whole group, so that nothing that it started goes on writing to the worktree.

    Under bubblewrap that includes the namespace's first process, which takes all with it.
    """
    if gently:  # the reaper has daemons to kill
        process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_DYING_SECONDS)
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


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
    process: subprocess.Popen[bytes],
    timeout: float,
    cancel: threading.Event,
    memory: int | None,
    services: Services | None,
    progress: Callable[[], int] | None,
) -> tuple[str, str | None]:
    assert process.stdout is not None
    measured = began = moved = asked = time.monotonic()
    done = 0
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
        if progress and asked + timeout / 100 < (now := time.monotonic()) < began + MOST_TIMEOUTS * timeout:
            asked, before, done = now, done, progress()
            moved = now if done != before else moved
        patience = min(timeout, READY_SECONDS)
        if services and not services.are_ready() and time.monotonic() > began + patience:
            cut_short = f"was not ready after {patience:g} seconds"
        elif time.monotonic() > moved + timeout:
            cut_short = f"timed out after {timeout:g} seconds" + " in which no test ended" * (moved != began)
        elif total > MAX_OUTPUT_BYTES:
            cut_short = f"was stopped after printing {MAX_OUTPUT_BYTES // 10**6} MB"
        elif memory and time.monotonic() > measured + MEASURE_SECONDS:
            cut_short, measured = excess(process.pid, memory), time.monotonic()
    if total > len(kept):
        kept[KEPT_BYTES:KEPT_BYTES] = f"\n[… {total - len(kept):,} bytes cut …]\n".encode()
    return without_colour(kept.decode(errors="replace")), cut_short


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
