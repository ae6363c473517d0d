"""A command whose errors are JSON on standard output when it is given `--json`."""

import json
import sys
from typing import Any

import click

from gitbeat.core.errors import GitbeatError, UsageError


class JsonErrorsCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = args[: args.index("--")] if "--" in args else args
        wants_json = "--json" in options  # asked now, since parsing uses the list up
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            if not wants_json:
                raise
            _print_error(error.format_message())
            sys.exit(error.exit_code)

    def invoke(self, ctx: click.Context) -> Any:
        if not ctx.params["wants_json"]:
            return super().invoke(ctx)
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (GitbeatError, OSError) as error:
            _print_error(str(error))
            sys.exit(2 if isinstance(error, UsageError) else 1)
        except Exception as error:
            _print_error(f"gitbeat failed with {type(error).__name__}. Standard error has the traceback.")
            raise


def _print_error(message: str) -> None:
    click.echo(json.dumps({"error": message, "passed": False}, indent=2))
