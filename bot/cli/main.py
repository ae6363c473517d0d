"""`gitbeat`. A command's module is imported only when it runs, so `--help` and the hooks stay quick."""

import atexit
import gc
import importlib
import signal
import sys
from typing import Any

import click

from gitbeat.bot.interrupts import interrupt_on
from gitbeat.core.errors import GitbeatError, UsageError
from gitbeat.core.heartbeat.commands.verbs import SECTIONS, TERMINAL
from gitbeat.core.text import nearest


class LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(TERMINAL)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in TERMINAL:
            if close := not ctx.resilient_parsing and nearest(cmd_name, TERMINAL, 0.6):
                ctx.fail(f"No such command '{cmd_name}'. Did you mean '{close}'?")
            return None
        module = importlib.import_module(f"gitbeat.bot.cli.{TERMINAL[cmd_name].module}")
        if not gc.isenabled():
            gc.freeze()
            gc.enable()
        written = {each.name: each for each in vars(module).values() if isinstance(each, click.Command)}
        return written.get(cmd_name) or module.item_command(TERMINAL[cmd_name])

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, verbs in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(verb.name, verb.does) for verb in verbs])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (GitbeatError, OSError) as error:
            click.echo(str(error), err=True)
            sys.exit(2 if isinstance(error, UsageError) else 1)


@click.group(
    cls=LazyCommands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="gitbeat", prog_name="gitbeat")
def main() -> None:
    """Turn a request into gated commits and a pull request.

    Exit codes: 0 done, 1 failed, 2 usage, 3 waiting for a person.
    """


def start(name: str | None = None) -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # A shell's background job ignores it.
        interrupt_on(signal.SIGINT)
    # Imports make a great many objects that live for ever. Walking them for garbage is a fifth of a short run.
    gc.disable()  # It is enabled again once the command is imported.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    main(prog_name=name)
