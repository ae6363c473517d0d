"""What the hook remembers of one session of an agent, in the worktree's git folder."""

import contextlib
import hashlib
import json
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from gitbeat.core.workspace.checkout import Checkout

KEPT_SECONDS = 30 * 24 * 3600


@dataclass
class Session:
    head: str = ""  # This commit and this tree are the checkout's when the session began.
    tree: str = ""
    judged: str = ""  # the last tree that was gated
    failures: str = ""  # what the agent was told of the checks that failed on it
    for_the_person: str = ""  # what the person is told of it, once the agent may stop
    blocks: int = 0  # in this turn
    told: list[str] = field(default_factory=list)  # the findings for which the agent was sent back
    idle_tests: list[str] = field(default_factory=list)  # those that proved nothing

    @classmethod
    def read(cls, file: Path) -> Self:
        with contextlib.suppress(OSError, ValueError, TypeError):
            return cls(**json.loads(file.read_bytes()))
        return cls()

    def write(self, file: Path) -> None:
        file.write_text(json.dumps(asdict(self)))


def folder_in(checkout: Checkout) -> Path:
    """Return where the hooks keep their files. Each worktree has its own."""
    return Path(checkout.git("rev-parse", "--absolute-git-dir"), "gitbeat-agents")


def file_of(folder: Path, session: str) -> Path:
    return folder / f"session-{hashlib.sha256(session.encode(errors='replace')).hexdigest()[:24]}.json"


def forget_old_sessions(folder: Path) -> None:
    for file in folder.glob("session-*.json"):
        if file.stat().st_mtime < time.time() - KEPT_SECONDS:
            file.unlink()
