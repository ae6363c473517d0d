"""With `--json`, an error is JSON too."""

import json

import pytest
from click.testing import CliRunner

from gitbeat.bot.cli.main import main


def error_of(*args):
    plain = CliRunner().invoke(main, ["gate", *args])
    result = CliRunner().invoke(main, ["gate", "--json", *args])
    report = json.loads(result.stdout)
    assert (result.exit_code, report["passed"]) == (plain.exit_code, False)
    return result.exit_code, report["error"]


@pytest.mark.parametrize(
    ("args", "told"),
    [
        (["--nope"], "No such option"),
        (["--accept", "nope"], "--accept"),
        (["--timeout", "0"], "greater than 0"),
        (["--timeout", "soon"], "--timeout"),
        (["--test", "npm\u00a0test"], "no-break spaces"),
        (["--config", "nope.yaml"], "cannot read nope.yaml"),
    ],
)
def test_a_usage_error(repo, args, told):
    repo.write({"README.md": "Work"})

    code, error = error_of(*args)

    assert code == 2
    assert told in error


def test_an_interrupt(repo, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("gitbeat.bot.cli.gate.gate_clone", interrupt)

    assert error_of() == (1, "Interrupted. Your clone is as it was.")
