"""Runs a command. This is the one place where repository code and `command:` agents run."""

import contextlib
import json
import os
import select
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal, get_args

from gitbeat.core.mount import Mount
from gitbeat.core.secrets import Redactor
from gitbeat.core.workspace.bubblewrap import AREA, Bubblewrap
from gitbeat.core.workspace.disk import require_room
from gitbeat.core.workspace.limits import DYING_SECONDS, CommandLimits, await_end, watch
from gitbeat.core.workspace.passed_variables import hide_variables
from gitbeat.core.workspace.scratch import scratch_folder
from gitbeat.core.workspace.services import Services

if TYPE_CHECKING:
    from gitbeat.core.workspace.network_filter import NetworkFilter

# A command's area holds these two folders. On one mount, installers can link from one to the other.
CHECKOUT, HOME = "repo", "home"

Purpose = Literal["command", "setup", "agent"]
Step = Literal["setup", "build", "services"]
NO_PROGRAM = "could not run: a program that it needs is not installed or not on PATH"
STEPS = get_args(Step)

_REAPER = (sys.executable, "-I", "-S", str(Path(__file__).with_name("reaper.py")))
_Start = Callable[..., subprocess.Popen[bytes]]


@dataclass(frozen=True)
class Ran:
    code: int
    output: str
    cut_short: str | None = None  # This says why it was killed.
    step: Step | None = None  # This step failed, so the command itself never ran.
    line: str = ""  # This is that step's line.
    cause: str = ""  # This says why it failed, where the exit code does not.

    @property
    def ok(self) -> bool:
        return self.code == 0 and not self.cut_short

    @property
    def ending(self) -> str:
        """Return how it ended, as the predicate of a sentence."""
        if self.code == 127 and not self.cut_short:
            return NO_PROGRAM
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

    def has_network(self, purpose: Purpose) -> bool:
        return not self.bubblewrap or self.bubblewrap.has_network(purpose)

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
        """Run the line. It can write the checkout's parent folder, which also holds its HOME.

        With `progress`, the timeout starts again whenever that number changes.
        """
        area, walls = checkout.parent, self.bubblewrap
        (area / HOME).mkdir(exist_ok=True)
        seen, line = self.mount(area).inside, line.replace("\0", "")
        place, home = f"{seen}/{checkout.name}", f"{seen}/{HOME}"
        passed = {"command": {}, "setup": self.setup_env, "agent": self.agent_env}[purpose]
        started = Services(services, area / "services") if services else None
        command = started.before(line, f"{seen}/services", place) if started else ["/bin/sh", "-c", line]
        network_filter = self._filter(purpose, passed)
        limits = CommandLimits(timeout, cancel, area, walls.memory if walls else None, started, progress)
        with scratch_folder() as scratch, tempfile.TemporaryFile() as given:
            given.write(stdin.encode(errors="replace"))
            given.seek(0)
            own = walls.variables(purpose, home) if walls else {"TMPDIR": str(scratch)}
            # These are inherited through bubblewrap, since any user could read its `--setenv` arguments.
            variables = {**self.env, "HOME": home, "CI": "true", **own, **passed, **(env or {})}
            if network_filter:
                variables |= network_filter.variables(runs_tests=purpose == "agent")
            start = partial(_start, folder=checkout, env=variables, stdin=given)
            if walls:
                options = [*walls.options(line, purpose, area, home, scratch, readable), "--chdir", place]
                running = _confined(start, [walls.program, *options], command, network_filter)
            else:
                running = _unconfined(start, command)
            with running as process:
                output, cut_short = watch(process, limits)
            # On a full disk, the result says nothing of the code.
            require_room(area, output=output if process.returncode else "")
        if passed and process.returncode:
            # A failure's output is soon cut short, and half of a value would not be recognised.
            hide_variables(redact := Redactor(), passed)
            output = redact(output)
        ran = Ran(process.returncode, output, cut_short)
        if started and not started.are_ready():
            cause = "" if ran.code else "called `exit`, so the command never ran"
            return Ran(ran.code or 1, output + started.log(), cut_short, "services", started.line, cause)
        if network_filter and network_filter.refusals and not ran.ok:
            return _with_refusals(ran, network_filter.refusals)
        return ran

    def _filter(self, purpose: Purpose, passed: Mapping[str, str]) -> "NetworkFilter | None":
        if not (self.bubblewrap and self.bubblewrap.policy and self.has_network(purpose)):
            return None
        # A terminal's gate does not wait for asyncio to load.
        from gitbeat.core.workspace.network_filter import NetworkFilter

        return NetworkFilter(self.bubblewrap.policy, passed)


def _with_refusals(ran: Ran, refusals: Mapping[str, str]) -> Ran:
    cause = f"{ran.ending}, after it was refused `{next(iter(refusals))}`, which GITBEAT_SANDBOX_HOSTS does not list"
    return replace(ran, output="\n".join([ran.output.rstrip(), *refusals.values(), ""]), cause=cause)


def _start(
    command: Sequence[str],
    kept_open: Sequence[BinaryIO],
    folder: Path,
    env: Mapping[str, str],
    stdin: BinaryIO,
) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        command,
        cwd=folder,
        env=env,
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        pass_fds=[each.fileno() for each in kept_open],
        start_new_session=True,
    )


@contextlib.contextmanager
def _confined(
    start: _Start, bubblewrap: Sequence[str], command: Sequence[str], network_filter: "NetworkFilter | None"
) -> Iterator[subprocess.Popen[bytes]]:
    """Run the command under bubblewrap, which holds it back until the filter listens."""
    with _pipe() as (report, reporting), _pipe() as (waiting, go), contextlib.ExitStack() as ending:
        options = ["--info-fd", str(reporting.fileno()), "--block-fd", str(waiting.fileno())]
        process = ending.enter_context(start([*bubblewrap, *options, "--", *command], [reporting, waiting]))
        reporting.close()
        try:
            if first := _first_process(report):
                ending.callback(await_end, first)
                if network_filter:
                    ending.enter_context(network_filter.serving(first))
            go.close()
            yield process
        finally:
            # The group holds the namespace's first process, which takes all others with it.
            _kill_group(process)


@contextlib.contextmanager
def _unconfined(start: _Start, command: Sequence[str]) -> Iterator[subprocess.Popen[bytes]]:
    """Run the command under the reaper, which kills all that it started once the lifeline closes."""
    with (
        _pipe() as (watched, lifeline),
        start([*_REAPER, str(watched.fileno()), *command], [watched]) as process,
    ):
        try:
            yield process
        finally:
            lifeline.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(DYING_SECONDS)
            _kill_group(process)


def _first_process(report: BinaryIO) -> int | None:
    """Return the id of the namespace's first process, or None if bubblewrap made none."""
    if select.select([report], [], [], DYING_SECONDS)[0]:
        with contextlib.suppress(ValueError):
            return int(json.load(report)["child-pid"])
    return None


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


@contextlib.contextmanager
def _pipe() -> Iterator[tuple[BinaryIO, BinaryIO]]:
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as reader, os.fdopen(writing, "wb") as writer:
        yield reader, writer
