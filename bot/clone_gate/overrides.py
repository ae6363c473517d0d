"""Applies `--test`, `--setup` and `--timeout` to a config."""

from collections.abc import Mapping

from pydantic import ValidationError

from gitbeat.core.authored import explain
from gitbeat.core.config import Commands, Config
from gitbeat.core.errors import UsageError


def validated(typed: Mapping[str, str]) -> Commands:
    try:
        return Commands.model_validate(dict(typed))
    except ValidationError as error:
        problems = [f"--{where[0]} is not valid: {message}" for where, message in explain(error, Commands)]
        raise UsageError("\n".join(problems)) from None


def overruled(config: Config, flags: Commands) -> tuple[Config, list[str]]:
    """Return the config with the flags' values, and the notes that say so."""
    old = config.commands
    values = flags.model_dump(exclude_unset=True)
    notes = [f"--{key} took the place of `commands.{key}`." for key in values]
    if flags.test is not None and flags.test != old.test:
        values["test_one"] = None
        # A report that the new command does not write would make every run unreadable.
        if old.test_report and old.test_report not in flags.test:
            values["test_report"] = None
            notes.append(
                "`commands.test_report` was not used, since --test does not name that file. "
                "To set both, use --config."
            )
    return config.model_copy(update={"commands": old.model_copy(update=values)}), notes
