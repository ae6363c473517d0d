"""With no sandbox, only a person's own checkout runs unasked. Anything else needs their yes."""

import sys

import click

from gitbeat.bot import sandboxing
from gitbeat.bot.settings import Settings
from gitbeat.bot.terminal import printable
from gitbeat.core.errors import GitbeatError


def require_consent(settings: Settings, what: str) -> None:
    """Raise unless there is a sandbox or a yes. `what` says what would run, as a sentence with no full stop."""
    if not (reason := sandboxing.why_missing(settings)):
        return
    question = f"{what}. There is no sandbox, so that can reach your files and the network. Go on?"
    if not (sys.stdin.isatty() and sys.stderr.isatty() and click.confirm(question, err=True)):
        raise GitbeatError(printable(f"{what}, so it needs the sandbox or a yes in a terminal. {reason}"))


def require_a_reviewer(settings: Settings) -> None:
    # The keyless gate does not wait for the providers to load.
    from gitbeat.core.agents.providers.connect import check_model

    check_model(settings.model("planner"))
    require_consent(settings, "The review runs tests that a model writes")
