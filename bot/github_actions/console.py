"""The job's log. The runner obeys `::` at a line's start and `##[` anywhere, so all text passes through here."""

import logging
from typing import Literal

import click

from gitbeat.bot.terminal import printable
from gitbeat.core.heartbeat.runner import Progress
from gitbeat.core.log.events import Event
from gitbeat.core.log.facts import fact

Level = Literal["error", "warning", "notice"]


def log(text: str) -> None:
    for line in _defused(text).splitlines():
        click.echo(f"| {line}")


def annotate(level: Level, text: str, **place: str | int | None) -> None:
    """Write an annotation, whose `place` is any of file, line and title."""
    values = {
        name: _escaped(str(value)).replace(":", "%3A").replace(",", "%2C")
        for name, value in place.items()
        if value
    }
    given = ",".join(f"{name}={value}" for name, value in values.items())
    command = f"{level} {given}" if given else level
    click.echo(f"::{command}::{_escaped(text)}")


def _escaped(text: str) -> str:
    return "%0A".join(_defused(text).replace("%", "%25").splitlines())


def _defused(text: str) -> str:
    return printable(text).replace("##[", "## [")


class Facts(Progress):
    def recorded(self, event: Event) -> None:
        if line := fact(event):
            log(line)


class Records(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        log(self.format(record))
