"""Runs git, with a deadline."""

import contextlib
import os
import re
import secrets
import signal
import subprocess
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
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
    """Commands and our own writes share the lock `in_use`. Whoever holds it alone knows that none is under way."""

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
            raise self.failure(args, output.stderr)
        return output.stdout

    def attempt(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> Output:
        with self.using():
            output = self._run(args, stdin, env or {})
        # Callers take a failure for git's answer, such as that a patch does not apply.
        if output.code and isinstance(failure := self.failure(args, output.stderr), DiskFull):
            raise failure
        return output

    def using(self) -> AbstractContextManager[object]:
        return locked(self.in_use, shared=True) if self.in_use else contextlib.nullcontext()

    def failure(self, args: Sequence[str], stderr: str) -> GitbeatError:
        if _NO_ROOM.search(stderr):
            return DiskFull(self.folder)
        return GitError(f"git {_name(args)} failed: {stderr}")

    def _run(self, args: tuple[str, ...], stdin: bytes, env: Mapping[str, str]) -> Output:
        process = Process(self, args, env)
        with process.ended_on_error():
            stdout, stderr = process.communicate(stdin, timeout=process.seconds)
        return Output(process.returncode, stdout, stderr.decode(errors="replace").strip())


class Process(subprocess.Popen[bytes]):
    def __init__(self, git: Git, args: Sequence[str], env: Mapping[str, str], *, apart: bool = False) -> None:
        """One that is `apart` has a process group of its own, which Ctrl-C does not reach."""
        self.seconds = git.seconds * (FETCH_TIMEOUTS if args[0] == "fetch" else 1)
        self._command, self._mark, pipe = _name(args), secrets.token_hex(8), subprocess.PIPE
        env = {**os.environ, **_IN_ENGLISH, **git.env, **env, _MARK: self._mark}
        try:
            super().__init__(
                ["git", *args],
                cwd=git.folder,
                env=env,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=apart,
            )
        except FileNotFoundError as error:
            fix = "Install git 2.38 or newer." if error.filename == "git" else f"{git.folder} is gone."
            raise GitError(f"git could not be started. {fix}") from None

    @contextlib.contextmanager
    def ended_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            _end(self, f"{_MARK}={self._mark}".encode())
            if not isinstance(error, subprocess.TimeoutExpired):
                raise
            raise GitHung(
                f"git {self._command} did not finish in {self.seconds:g} seconds, and was ended. "
                "If it needs longer, raise GITBEAT_GIT_TIMEOUT."
            ) from None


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


def nul_ended(paths: Iterable[str]) -> bytes:
    """The input of a command that is given `-z`."""
    return os.fsencode("".join(f"{path}\0" for path in paths))


def configured(settings: Mapping[str, str]) -> dict[str, str]:
    """As variables, so that a token is in no URL, argument or file."""
    env = {"GIT_CONFIG_COUNT": str(len(settings))}
    for number, (key, value) in enumerate(settings.items()):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return env


def _name(args: Sequence[str]) -> str:
    return _name(args[2:]) if args[0] == "-c" else args[0]
