"""Runs git. Only its command line is used: GitPython's object layer fails on newer repository formats."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import git

from gitbeat.core.errors import GitbeatError

TIMEOUT = 1800


class GitError(GitbeatError):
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
    def __init__(self, folder: Path, env: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self.env = dict(env or {})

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
        started = git.Git(self.folder).execute(
            ["git", *args], as_process=True, istream=subprocess.PIPE, env={**self.env, **(env or {})}
        )
        assert started.proc is not None
        try:
            stdout, stderr = started.proc.communicate(stdin, timeout=TIMEOUT)
        except subprocess.TimeoutExpired:
            started.proc.kill()
            raise GitError(f"git {_name(args)} did not finish in {TIMEOUT} seconds.") from None
        return Output(started.proc.returncode, stdout, stderr.decode(errors="replace").strip())


def configured(settings: Mapping[str, str]) -> dict[str, str]:
    """As variables, so that a token is in no URL, argument or file."""
    env = {"GIT_CONFIG_COUNT": str(len(settings))}
    for number, (key, value) in enumerate(settings.items()):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return env


def _name(args: tuple[str, ...]) -> str:
    return _name(args[2:]) if args[0] == "-c" else args[0]
