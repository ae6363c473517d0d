"""Runs the heartbeat in the foreground, and turns where it ends into an exit code."""

import math
import signal
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import NoReturn, Self

from rich.console import Console
from rich.text import Text

from gitbeat.bot.cli.status_text import status_text
from gitbeat.bot.clone_gate.consent import require_consent
from gitbeat.bot.interrupts import interrupt_on
from gitbeat.bot.locator import ItemLocator
from gitbeat.bot.pruning import prune_when_due
from gitbeat.bot.settings import load_settings
from gitbeat.bot.terminal import printable, say
from gitbeat.core.background import in_background
from gitbeat.core.errors import GitbeatError
from gitbeat.core.heartbeat.commands.handler import Command
from gitbeat.core.heartbeat.loop import WakeResult, wake
from gitbeat.core.heartbeat.report.wording import headline
from gitbeat.core.heartbeat.runner import Progress, Runner
from gitbeat.core.log import events as ev
from gitbeat.core.log.events import Opened
from gitbeat.core.log.facts import fact
from gitbeat.core.log.state import State

DONE, FAILED, WAITING = 0, 1, 3
QUIET_SECONDS = 5.0


def drive_item(locator: ItemLocator, item: str, command: Command | None, beats: float = math.inf) -> NoReturn:
    """Carry out a command on an item that exists, and exit with its code."""
    source, _ = locator.log_of(item)
    runner = locator.runner(on_github=source is not locator.checkout)
    drive(runner, lambda live: wake(live, Opened(item=item, title=""), command, beats), command)


def drive(runner: Runner, work: Callable[[Runner], WakeResult], command: Command | None) -> NoReturn:
    halting = command is not None and command.verb in ("stop", "pause")
    if not halting:
        require_consent(load_settings(), "This runs commands and code that a model writes")
    interrupt_on(signal.SIGTERM)
    progress = LiveProgress()
    try:
        with progress:
            result = work(replace(runner, progress=progress))
    except KeyboardInterrupt:
        status = f"gitbeat status {progress.item}".strip()
        raise GitbeatError(
            f"Interrupted. What was finished is kept, and `{status}` says how to go on."
        ) from None
    prune_when_due(load_settings())
    say()
    if command and command.verb in ("ask", "review") and progress.answer:
        say(progress.answer.text)
        sys.exit(DONE if progress.answer.actor.role == "planner" else FAILED)
    say(status_text(result.state))
    if result.busy:
        say(
            "Another runner is working on it, and will act on this. A dead runner's claim ends within ten minutes."
        )
    sys.exit(DONE if halting else WAITING if result.busy else _exit_code(result.state))


def _exit_code(state: State) -> int:
    if (state.ended and state.ended.how not in ("merged", "no_change")) or (
        state.escalation and state.escalation.cause in ("error", "base")
    ):
        return FAILED
    return WAITING if state.waiting or state.phase == "contested" else DONE


class LiveProgress(Progress):
    """Prints each fact as it is recorded and, on a terminal, a spinner for the step that runs.

    Elsewhere, a step gets a line once it has lasted a while.
    """

    def __init__(self) -> None:
        self._console = Console(stderr=True, highlight=False, soft_wrap=True)
        self._spinner = self._console.status("Looking")
        self._headline = ""
        self._step: tuple[str, float] | None = None  # and when it began
        self._ended = threading.Event()
        self.item = ""
        self.answer: ev.Answered | None = None

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._spinner.start()
        else:
            in_background(self._say_slow_steps)
        return self

    def __exit__(self, *_: object) -> None:
        self._spinner.stop()
        self._ended.set()

    def starting(self, action: str, state: State) -> None:
        self.item, self._headline = state.item, headline(state)
        self._spinner.update(Text(self._headline))
        self._step = None

    def doing(self, what: str) -> None:
        line = f"{what}, since {time.strftime('%H:%M:%S')}"
        self._spinner.update(Text(f"{self._headline}: {line}"))
        self._step = line, time.monotonic()

    def _say_slow_steps(self) -> None:
        said = None
        while not self._ended.wait(QUIET_SECONDS / 10):
            if (step := self._step) and step is not said and time.monotonic() - step[1] >= QUIET_SECONDS:
                self._console.print(Text(f"… {step[0]}"))
                said = step

    def recorded(self, event: ev.Event) -> None:
        if isinstance(event, ev.Answered):
            self.answer = event
        # A stop is printed whole when the run ends.
        if not isinstance(event, ev.Escalated) and (line := fact(event)):
            failed = isinstance(event, ev.Gated | ev.ReleaseGated) and not event.verdict.passed
            self._console.print(Text.assemble(("✗ ", "red") if failed else ("· ", "green"), printable(line)))
