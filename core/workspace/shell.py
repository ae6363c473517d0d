"""A worktree with the repository's commands at hand."""

import contextlib
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from gitbeat.core.config import Commands
from gitbeat.core.workspace.locks import locked
from gitbeat.core.workspace.sandbox import Purpose, Ran, Sandbox, Step
from gitbeat.core.workspace.worktree import Worktree

# An agent's CLI runs the repository's commands several times over.
AGENT_TIMEOUTS = 4


@dataclass(frozen=True)
class Shell:
    worktree: Worktree
    sandbox: Sandbox
    commands: Commands
    cancel: threading.Event
    trusted: str  # People have accepted this commit, so its setup can serve everyone.
    scope: str  # This says who shares the setup of any other tree.
    doing: Callable[[str], None] = lambda what: None  # This hears of each step that may take long.

    def run(
        self,
        line: str,
        purpose: Purpose = "command",
        stdin: str = "",
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
        *,
        with_services: bool = False,
        progress: Callable[[], int] | None = None,
    ) -> Ran:
        store, services = self.worktree.store, self.commands.services if with_services else None
        # On the machine's own loopback, two would want one port.
        takes_turns = services and self.sandbox.has_network(purpose)
        try:
            with locked(store.root / "locks" / "services") if takes_turns else contextlib.nullcontext():
                return self.sandbox.run(
                    line,
                    self.worktree.path,
                    timeout=timeout or self.commands.timeout * (AGENT_TIMEOUTS if purpose == "agent" else 1),
                    cancel=self.cancel,
                    purpose=purpose,
                    stdin=stdin,
                    env=env,
                    readable=[self.worktree.packs.objects],
                    services=services,
                    progress=progress,
                )
        finally:
            self.worktree.mend()

    def run_step(self, step: Step, line: str, purpose: Purpose = "command") -> Ran | None:
        """Run the step, and return its failure, if any."""
        self.doing(f"`commands.{step}` is running")
        ran = self.run(line, purpose)
        return None if ran.ok else replace(ran, step=step, line=line)
