"""The real `gitbeat serve`, in a process of its own."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from gitbeat.core.errors import GitbeatError


def without_credentials() -> dict[str, str]:
    prefixes = ("ANTHROPIC_", "OPENAI_", "GITHUB_", "GH_", "GITBEAT_")
    return {name: value for name, value in os.environ.items() if not name.startswith(prefixes)}


class ServerProcess:
    def __init__(
        self, env: Mapping[str, str], log: Path, *arguments: str, port: int = 0, under: Sequence[str] = ()
    ) -> None:
        self.log = log
        command = [*under, sys.executable, "-m", "gitbeat.bot.cli", "serve", "--port", str(port), *arguments]
        with log.open("ab") as errors:
            self.process = subprocess.Popen(
                command,
                cwd=log.parent,
                env={**env, "no_proxy": "127.0.0.1"},
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )
        assert self.process.stdout
        with self.process.stdout as output:
            self.url = output.readline().removeprefix("Listening on ").strip()
        if not self.url:
            self.process.wait()
            raise GitbeatError(f"The server did not start:\n{log.read_text()}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        try:
            self.process.wait(30)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
