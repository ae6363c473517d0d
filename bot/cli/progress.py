"""Live progress: each fact as it is recorded and, on a terminal, a spinner for the beat that runs."""

from typing import Self

from rich.console import Console
from rich.text import Text

from gitbeat.bot.terminal import printable
from gitbeat.core.heartbeat.report.wording import headline
from gitbeat.core.heartbeat.runner import Progress
from gitbeat.core.log import events as ev
from gitbeat.core.log.facts import fact
from gitbeat.core.log.state import State


class LiveProgress(Progress):
    def __init__(self) -> None:
        self._console = Console(stderr=True, highlight=False, soft_wrap=True)
        self._spinner = self._console.status("Looking")
        self.answer: ev.Answered | None = None

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._spinner.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._spinner.stop()

    def starting(self, action: str, state: State) -> None:
        self._spinner.update(Text(f"{headline(state)}: {action}"))

    def recorded(self, event: ev.Event) -> None:
        if isinstance(event, ev.Answered):
            self.answer = event
        # A stop is printed whole when the run ends.
        if not isinstance(event, ev.Escalated) and (line := fact(event)):
            failed = isinstance(event, ev.Gated | ev.ReleaseGated) and not event.verdict.passed
            self._console.print(Text.assemble(("✗ ", "red") if failed else ("· ", "green"), printable(line)))
