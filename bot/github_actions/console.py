"""The job's log. The runner obeys `::` at a line's start and `##[` anywhere, so all text passes through here."""

import logging
from typing import Literal

import click

from gitbeat.bot.terminal import printable
from gitbeat.core.heartbeat.runner import Progress
from gitbeat.core.log.events import Event
from gitbeat.core.log.facts import fact


def log(text: str) -> None:
    for line in _defused(text).splitlines():
        click.echo(f"| {line}")


def annotate(level: Literal["error", "warning"], text: str) -> None:
    lines = _defused(text).replace("%", "%25").splitlines()
    click.echo(f"::{level}::{'%0A'.join(lines)}")


def _defused(text: str) -> str:
    return printable(text).replace("##[", "## [")


class Facts(Progress):
    def recorded(self, event: Event) -> None:
        if line := fact(event):
            log(line)


class Records(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        log(self.format(record))
