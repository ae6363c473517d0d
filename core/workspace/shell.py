"""A worktree with the repository's commands at hand."""

import hashlib
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from gitbeat.core.config import Commands
from gitbeat.core.languages import is_a
from gitbeat.core.workspace.sandbox import Purpose, Ran, Sandbox
from gitbeat.core.workspace.worktree import Worktree

# An agent's CLI runs the repository's commands several times over.
AGENT_TIMEOUTS = 4


@dataclass(frozen=True)
class Shell:
    worktree: Worktree
    sandbox: Sandbox
    commands: Commands
    cache: Path
    cancel: threading.Event

    def run(
        self,
        line: str,
        purpose: Purpose = "command",
        stdin: str = "",
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> Ran:
        return self.sandbox.run(
            line,
            self.worktree.path,
            cache=self.cache,
            timeout=timeout or self.commands.timeout * (AGENT_TIMEOUTS if purpose == "agent" else 1),
            cancel=self.cancel,
            purpose=purpose,
            stdin=stdin,
            env=env,
            readable=self.worktree.git_files,
        )

    def prepare(self, commit: str, tree: str | None = None) -> Ran | None:
        """Check the tree out, and run `commands.setup` if a manifest changed. Returns that run, if any."""
        self.worktree.reset(commit, tree)
        if not self.commands.setup:
            return None
        fingerprint = self.fingerprint(tree or commit)
        if fingerprint == self.worktree.set_up_for:
            return None
        ran = self.run(self.commands.setup, "setup")
        self.worktree.keep_untracked(fingerprint if ran.ok else None)
        return ran

    def fingerprint(self, tree: str) -> str:
        store = self.worktree.store
        contents = store.read_many(
            tree, [path for path in store.files(tree) if is_a(path, "manifests", "locks")]
        )
        return hashlib.sha256(repr((self.commands.setup, contents)).encode()).hexdigest()
