"""The real command line in a process of its own, forked with its imports done: they are half of a short run."""

import multiprocessing
import os
import tempfile
from pathlib import Path

from benchmarks.stage import environment
from gitbeat.bot.cli.main import main
from gitbeat.core.heartbeat.commands.verbs import TERMINAL
from gitbeat.core.heartbeat.decide import TABLE

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        *(__name__, "gitbeat.bot.cli.work", "gitbeat.bot.cli.look", "detect_secrets"),
        *(f"gitbeat.bot.cli.{verb.module}" for name, verb in TERMINAL.items() if name == "gate"),
        *(f"gitbeat.core.heartbeat.actions.{row.action}" for row in TABLE if row.action),
    ]
)


def gitbeat(clone, *args, **env):
    """Run a command, and return its exit code and all that it printed."""
    with tempfile.NamedTemporaryFile() as output:
        given = (clone, list(map(str, args)), environment(clone.parent, **env), output.name)
        process = FORKS.Process(target=_run, args=given, daemon=True)
        process.start()
        process.join()
        return process.exitcode, output.read().decode(errors="replace")


def _run(clone, args, env, output):
    os.chdir(clone)
    os.environ.clear()
    os.environ.update(env)
    with Path(output).open("ab") as file:
        for descriptor in (1, 2):
            os.dup2(file.fileno(), descriptor)
    main(args, prog_name="gitbeat")
