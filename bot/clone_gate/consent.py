"""What a model wrote runs outside a sandbox only if a person says so."""

import sys

import click

from gitbeat.bot.host import machine
from gitbeat.bot.settings import Settings
from gitbeat.core.errors import GitbeatError


def require_consent(settings: Settings, what: str) -> None:
    """`what` is a sentence, without its full stop, that says what would run."""
    if not (warning := machine.sandbox_warning(settings)):
        return
    question = f"{what}, and there is no sandbox. Go on?"
    if not (sys.stdin.isatty() and sys.stderr.isatty() and click.confirm(question, err=True)):
        raise GitbeatError(f"{what}, so it needs the sandbox or a yes in a terminal. {warning}")


def require_a_reviewer(settings: Settings) -> None:
    # The keyless gate does not wait for the providers to load.
    from gitbeat.core.agents.providers.connect import check_model

    check_model(settings.model("planner"))
    require_consent(settings, "The review runs tests that a model writes")
