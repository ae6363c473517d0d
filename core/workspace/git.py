"""Runs git, with a deadline."""

import contextlib
import os
import re
import secrets
import signal
import subprocess
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from gitbeat.core.errors import GitbeatError
from gitbeat.core.workspace.disk import DiskFull
from gitbeat.core.workspace.locks import locked

TIMEOUT = 600
FETCH_TIMEOUTS = 3  # a first fetch brings the whole history
_DYING_SECONDS = 2
_MARK = "GITBEAT_GIT_COMMAND"
_IN_ENGLISH = {"LANGUAGE": "C", "LC_ALL": "C"}  # some of its messages are read
_NO_ROOM = re.compile(r"(?m)^(?!remote:).*(No space left on device|Disk quota exceeded|Out of diskspace)$")


class GitError(GitbeatError):
    pass


class GitHung(GitError):
    pass


@dataclass(frozen=True)
class Output:
    code: int
    stdout: bytes
    stderr: str

    @property
    def text(self) -> str:
        return os.fsdecode(self.stdout).removesuffix("\n")


class Git:
    """Each command shares the lock `in_use`, so whoever holds that alone knows that no git is writing."""

    def __init__(
        self,
        folder: Path,
        env: Mapping[str, str] | None = None,
        *,
        seconds: float = TIMEOUT,
        in_use: Path | None = None,
    ) -> None:
        self.folder = folder
        self.env = dict(env or {})
        self.seconds = seconds
        self.in_use = in_use

    def within(self, folder: Path, env: Mapping[str, str]) -> "Git":
        return Git(folder, {**self.env, **env}, seconds=self.seconds, in_use=self.in_use)

    def __call__(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return os.fsdecode(self.raw(*args, stdin=stdin, env=env)).removesuffix("\n")

    def records(self, *args: str, env: Mapping[str, str] | None = None) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.raw(*args, env=env)).split("\0")[:-1]

    def raw(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        output = self.attempt(*args, stdin=stdin, env=env)
        if output.code:
            raise GitError(f"git {_name(args)} failed: {output.stderr}")
        return output.stdout

    def attempt(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> Output:
        with locked(self.in_use, shared=True) if self.in_use else contextlib.nullcontext():
            output = self._run(args, stdin, {**self.env, **(env or {})})
        # Callers take a failure for git's answer, such as that a patch does not apply.
        if output.code and _NO_ROOM.search(output.stderr):
            raise DiskFull(self.folder)
        return output

    def _run(self, args: tuple[str, ...], stdin: bytes, env: dict[str, str]) -> Output:
        mark, seconds = secrets.token_hex(8), self.seconds * (FETCH_TIMEOUTS if args[0] == "fetch" else 1)
        env = {**os.environ, **_IN_ENGLISH, **env, _MARK: mark}
        pipe = subprocess.PIPE
        try:
            started = subprocess.Popen(
                ["git", *args], cwd=self.folder, env=env, stdin=pipe, stdout=pipe, stderr=pipe
            )
        except FileNotFoundError as error:
            fix = "Install git 2.38 or newer." if error.filename == "git" else f"{self.folder} is gone."
            raise GitError(f"git could not be started. {fix}") from None
        try:
            stdout, stderr = started.communicate(stdin, timeout=seconds)
        except BaseException as error:
            _end(started, f"{_MARK}={mark}".encode())
            if not isinstance(error, subprocess.TimeoutExpired):
                raise
            raise GitHung(
                f"git {_name(args)} did not finish in {seconds:g} seconds, and was ended. "
                "If it needs longer, raise GITBEAT_GIT_TIMEOUT."
            ) from None
        return Output(started.returncode, stdout, stderr.decode(errors="replace").strip())


def _end(process: subprocess.Popen[bytes], mark: bytes) -> None:
    """With all that it started. A process group of its own would keep Ctrl-C, and a kill of ours, from git."""
    # Asked first, git removes its lock files.
    for how in (signal.SIGTERM, signal.SIGKILL):
        deadline = time.monotonic() + _DYING_SECONDS
        process.send_signal(how)
        while ((left := _marked(mark)) or process.poll() is None) and time.monotonic() < deadline:
            for pid in left:
                with contextlib.suppress(OSError):
                    os.kill(pid, how)
            time.sleep(0.1)


def _marked(mark: bytes) -> list[int]:
    """The processes that inherited this variable, orphans and daemons too."""
    if not Path("/proc/self").exists():
        listing = subprocess.run(["ps", "-AEww", "-o", "pid=,command="], capture_output=True, check=False)
        return [int(line.split()[0]) for line in listing.stdout.splitlines() if mark in line]
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if mark in (folder / "environ").read_bytes():
                found.append(int(folder.name))
    return found


def forget_callers_repository() -> None:
    """Started from a hook or as `git beat`, we inherit variables that would point every git call at that clone."""
    for name in (
        "DIR",
        "WORK_TREE",
        "INDEX_FILE",
        "COMMON_DIR",
        "OBJECT_DIRECTORY",
        "PREFIX",
        "CONFIG_PARAMETERS",
    ):
        os.environ.pop(f"GIT_{name}", None)


def configured(settings: Mapping[str, str]) -> dict[str, str]:
    """As variables, so that a token is in no URL, argument or file."""
    env = {"GIT_CONFIG_COUNT": str(len(settings))}
    for number, (key, value) in enumerate(settings.items()):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return env


def _name(args: tuple[str, ...]) -> str:
    return _name(args[2:]) if args[0] == "-c" else args[0]
