"""Everything that a way in hands to the heartbeat: a server, an Actions job and a terminal differ only in this."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from gitbeat.core.agents.conversation import Model
from gitbeat.core.agents.images import Attachments
from gitbeat.core.config import Config
from gitbeat.core.heartbeat.forge import Forge
from gitbeat.core.log.events import Event
from gitbeat.core.log.shapes import Holder
from gitbeat.core.log.state import State
from gitbeat.core.secrets import Redactor
from gitbeat.core.workspace.sandbox import Sandbox
from gitbeat.core.workspace.store import Store


class Progress:
    """Hears of work as it goes."""

    def starting(self, action: str, state: State) -> None:
        """Hear that a beat begins."""

    def doing(self, what: str) -> None:
        """Hear that a step within the beat begins. This may be called from any thread."""

    def recorded(self, event: Event) -> None:
        """Hear that an event was appended."""


class Workers:
    """Limits how many items are worked on at once. This one has no limit."""

    def is_in_line(self, thread: int | None) -> bool:
        """Tell whether this thread's work already waits for a worker."""
        return False

    def take(self) -> bool:
        """Take a worker for the rest of this wake. Without one, the wake answers what it can, and ends."""
        return True


@dataclass(frozen=True)
class Runner:
    store: Store
    forge: Forge | None
    default_branch: Callable[[], str]
    planner: Model
    executor: Model
    sandbox: Callable[[], Sandbox]  # finding the toolchains takes longer than a wake with nothing to do
    redact: Redactor
    holder: Holder
    is_dead: Callable[[Holder], bool]
    config: Config | None = None  # the checkout's; without it, the default branch's is read
    attachments: Attachments | None = None
    max_usd: float | None = None
    parallel: int = 4  # packages implemented side by side
    workers: Workers = field(default_factory=Workers)
    progress: Progress = field(default_factory=Progress)
    # Set `nudge` to have a long action look at the thread now. Set `shutdown`, then `nudge`, to end it.
    nudge: threading.Event = field(default_factory=threading.Event)
    shutdown: threading.Event = field(default_factory=threading.Event)
