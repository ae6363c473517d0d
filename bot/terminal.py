"""Printing for a person."""

import re

import click


def printable(text: str) -> str:
    """Remove the escape sequences that a model's or a test's text may hold, since a terminal would obey them."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def say(text: str = "") -> None:
    click.echo(printable(text))
