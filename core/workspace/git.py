"""Runs git through GitPython's command layer, with a deadline.

GitPython's object layer is not used, because it cannot read SHA-256, reftable or a split index.
"""

import contextlib
import os
import re
import secrets
import signal
import subprocess
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gitbeat.core.errors import GitbeatError
from gitbeat.core.workspace.disk import DiskFull
from gitbeat.core.workspace.locks import locked
from gitbeat.core.workspace.reaper import MARK, marked

TIMEOUT = 600
FETCH_TIMEOUTS = 3  # A first fetch brings the whole history.
_DYING_SECONDS = 2
_CALLERS_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_NO_GIT = "git could not be started. Install git 2.38 or newer."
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
    """Commands share the lock `in_use`. Whoever holds it alone knows that none is under way."""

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
        """Return the fields of the output of a command that was given `-z`."""
        return os.fsdecode(self.raw(*args, env=env)).split("\0")[:-1]

    def raw(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        output = self.attempt(*args, stdin=stdin, env=env)
        if output.code:
            raise self.failure(args, output.stderr)
        return output.stdout

    def attempt(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> Output:
        with locked(self.in_use, shared=True) if self.in_use else contextlib.nullcontext():
            process = GitProcess(self, args, env or {})
            with process.ended_on_error():
                stdout, stderr = process.popen.communicate(stdin, timeout=process.seconds)
        output = Output(process.popen.returncode, stdout, stderr.decode(errors="replace").strip())
        # Callers take a failure for git's answer, such as that a patch does not apply.
        if output.code and isinstance(failure := self.failure(args, output.stderr), DiskFull):
            raise failure
        return output

    def failure(self, args: Sequence[str], stderr: str) -> GitbeatError:
        if _NO_ROOM.search(stderr):
            return DiskFull(self.folder)
        return GitError(f"git {_name(args)} failed: {stderr}")


class GitProcess:
    """A running git. GitPython's own timeout is not used, since it spares daemons and leaves git's lock files."""

    def __init__(
        self, git: Git, args: Sequence[str], env: Mapping[str, str], *, survives_ctrl_c: bool = False
    ) -> None:
        self.seconds = git.seconds * (FETCH_TIMEOUTS if args[0] == "fetch" else 1)
        self._command, self._mark = _name(args), secrets.token_hex(8)
        # GitPython would run the command in the current folder instead, which is a person's checkout.
        if not os.access(git.folder, os.X_OK):
            raise GitError(f"git could not be started. {git.folder} is gone.")
        try:
            # It is slow to load, and looks for git as it does.
            import git as gitpython
        except ImportError as error:
            raise GitError(_NO_GIT) from error
        try:
            # GitPython ends the process once nothing refers to this.
            self._handle = gitpython.Git(git.folder).execute(
                ["git", *args],
                istream=subprocess.PIPE,
                as_process=True,
                env={**git.env, **env, MARK: self._mark},
                start_new_session=survives_ctrl_c,
            )
        except gitpython.GitCommandNotFound as error:
            raise GitError(_NO_GIT) from error
        assert self._handle.proc
        self.popen: subprocess.Popen[bytes] = self._handle.proc

    def close(self) -> None:
        with contextlib.suppress(BrokenPipeError), self.popen:
            self.popen.terminate()

    @contextlib.contextmanager
    def ended_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._end()
            if not isinstance(error, subprocess.TimeoutExpired):
                raise
            raise GitHung(
                f"git {self._command} did not finish in {self.seconds:g} seconds, and was ended. "
                "If it needs longer, raise GITBEAT_GIT_TIMEOUT."
            ) from None

    def _end(self) -> None:
        """End git and all that it started. A process group would do that, but would keep Ctrl-C from git."""
        # If it is asked first, git removes its lock files.
        for how in (signal.SIGTERM, signal.SIGKILL):
            deadline = time.monotonic() + _DYING_SECONDS
            self.popen.send_signal(how)
            while ((left := marked(self._mark)) or self.popen.poll() is None) and time.monotonic() < deadline:
                for pid in left:
                    with contextlib.suppress(OSError):
                        os.kill(pid, how)
                time.sleep(0.1)


def forget_callers_repository() -> None:
    """Drop the variables that a hook or `git beat` inherits, which would point every git command at that clone."""
    for name in (*_CALLERS_PLACES, "GIT_PREFIX", "GIT_CONFIG_PARAMETERS"):
        os.environ.pop(name, None)


def nul_ended(paths: Iterable[str]) -> bytes:
    """Return the input of a command that is given `-z`."""
    return os.fsencode("".join(f"{path}\0" for path in paths))


def configured(settings: Mapping[str, str]) -> dict[str, str]:
    """Return the settings as variables, so that a token is in no URL, argument or file."""
    env = {"GIT_CONFIG_COUNT": str(len(settings))}
    for number, (key, value) in enumerate(settings.items()):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return env


def _name(args: Sequence[str]) -> str:
    return _name(args[2:]) if args[0] == "-c" else args[0]
