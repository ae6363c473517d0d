"""Shows each step of the gate and each result as it comes, and remembers the results for an interrupt."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from gitbeat.bot.terminal import printable
from gitbeat.core.text import one_line
from gitbeat.core.verdict import CheckResult, finding_line


class ProgressLines:
    """It writes to standard error: a spinner on a terminal, and otherwise a line for each step."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, highlight=False, soft_wrap=True)
        self._spinner = self._console.status("Reading the change")
        self.known: list[str] = []

    @contextmanager
    def shown(self) -> Iterator[None]:
        if self._console.is_terminal:
            self._spinner.start()
        try:
            yield
        finally:
            self._spinner.stop()

    def doing(self, what: str) -> None:
        if self._console.is_terminal:
            self._spinner.update(Text(what))
        else:
            self._say(what)

    def heard(self, result: CheckResult, redact: Callable[[str], str]) -> None:
        outcome = result.proof.replace("_", " ") if result.proof else result.outcome
        lines = [finding_line(each) for each in result.findings[:20]]
        if result.summary:
            lines.insert(0, f"{result.check}: {outcome} ({result.summary})")
        elif result.check != "tampering":  # That check speaks only through its findings.
            lines.insert(0, f"{result.check}: {outcome}")
        for line in lines:
            self.known.append(one_line(redact(line), 300))
            self._say(self.known[-1])

    def _say(self, line: str) -> None:
        self._console.print(Text(f"… {printable(line)}", style="dim"))
