"""`gitbeat gate`."""

import json
import signal
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import get_args

import click
from rich.console import Console

from gitbeat.bot.clone_gate import gate_clone
from gitbeat.bot.host import machine
from gitbeat.bot.settings import load_settings
from gitbeat.bot.terminal import printable, say
from gitbeat.core.config import CONFIG_PATH
from gitbeat.core.errors import GitbeatError
from gitbeat.core.gate.anyone import passes
from gitbeat.core.gate.report import as_json, checks_of
from gitbeat.core.log.shapes import REFUSABLE, Kind
from gitbeat.core.templates import render
from gitbeat.core.workspace.checkout import Checkout
from gitbeat.core.workspace.git import forget_callers_repository


@click.command()
@click.argument("commit", required=False)
@click.option(
    "--base", metavar="REF", help="Compare with the merge base of this. By default, the default branch."
)
@click.option("--json", "wants_json", is_flag=True, help="Print the result as JSON.")
@click.option(
    "--strict",
    is_flag=True,
    help="Also fail where the proof is unknown, or on a finding that --accept can name.",
)
@click.option(
    "--accept",
    metavar="KIND",
    multiple=True,
    type=click.Choice(get_args(Kind)),
    help=f"With --strict, let this kind pass: {', '.join(REFUSABLE)}.",
)
def gate(
    commit: str | None, base: str | None, wants_json: bool, strict: bool, accept: tuple[str, ...]
) -> None:
    """Check anyone's change, with no key: what its tests prove, and what it does to the tests and the checks.

    With no COMMIT, it takes the checkout as it stands, uncommitted and untracked files included. It works on a
    copy, and changes nothing in your clone. Exits with 1 when a check fails.
    """
    forget_callers_repository()
    checkout, settings = Checkout.around(Path.cwd()), load_settings()
    config = checkout.config() if (checkout.root / CONFIG_PATH).exists() else None
    if warning := machine.sandbox_warning(settings):
        click.echo(printable(f"Warning: {warning}"), err=True)
    console = Console(stderr=True)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        with console.status("Running the checks") if console.is_terminal else nullcontext():
            gated = gate_clone(checkout, settings, config, commit, base)
    except KeyboardInterrupt:
        raise GitbeatError("Interrupted. Your clone is as it was.") from None
    verdict = gated.verdict
    passed = passes(verdict, strict=strict, accepted=accept)
    if wants_json:
        click.echo(json.dumps(as_json(verdict, gated.head, passed=passed), indent=2))
    else:
        values = {
            "checks": checks_of(verdict),
            "passed": passed,
            "strict_would_fail": passed and not passes(verdict, strict=True, accepted=accept),
            "refusable": REFUSABLE,
            "unconfined": settings.gitbeat_sandbox == "none",
        }
        say(render("gate/layouts/terminal.md", gated=gated, verdict=verdict, **values))
    sys.exit(0 if passed else 1)
