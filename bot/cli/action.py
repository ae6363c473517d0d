"""`gitbeat action`."""

import logging
import signal
import sys
import threading
from contextlib import ExitStack

import click

from gitbeat.bot import sandboxing
from gitbeat.bot.github_actions import console
from gitbeat.bot.github_actions.gate import gate_checkout
from gitbeat.bot.github_actions.job import Job
from gitbeat.bot.github_actions.report import report
from gitbeat.bot.github_actions.trigger import Trigger
from gitbeat.bot.settings import load_settings
from gitbeat.core.errors import GitbeatError, UsageError
from gitbeat.core.workspace.git import forget_callers_repository


@click.command()
@click.option("--gate", is_flag=True, help="Gate the checkout instead, as the Action's `command: gate` does.")
def action(gate: bool) -> None:
    """Handle the event in GITHUB_EVENT_PATH, inside GitHub Actions. `schedule` and `workflow_dispatch` sweep.

    Exits with 0 when the work is done or waits for a person.
    """
    forget_callers_repository()
    try:
        trigger = None if gate else Trigger.from_environment()
        settings = load_settings()
        sandboxing.require_sandbox(settings, unattended=not gate)
        if not trigger:
            sys.exit(0 if gate_checkout(settings) else 1)
        job = Job(settings, trigger)
        _run(job)
    except GitbeatError as error:
        console.annotate("error", str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    sys.exit(1 if job.failures or job.cancelled else 0)


def _run(job: Job) -> None:
    with ExitStack() as undo:
        # A cancelled job gets SIGINT and then SIGTERM, and the second must not cut the release short.
        for number in (signal.SIGINT, signal.SIGTERM):
            # In a thread, since the interrupted code may hold a lock that `cancel` takes.
            before = signal.signal(number, lambda *_: threading.Thread(target=job.cancel).start())
            undo.callback(signal.signal, number, before)
        logging.root.addHandler(records := console.Records())
        undo.callback(logging.root.removeHandler, records)
        job.run()
        report(job)
