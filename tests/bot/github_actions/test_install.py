"""The Action's install, with real pip. GitHub is the stand-in, and the models are scripted."""

import os
import sys
from pathlib import Path

import pytest

from tests.bot.github_actions.runs import run_for
from tests.support.downloads import locked_wheels, succeed
from tests.support.project import EXECUTOR, PLANNER, plans, writes

pytestmark = pytest.mark.downloads

SCRIPT = Path(__file__).parents[3] / "bot/github_actions/install.py"


def test_a_later_job_needs_no_index_and_has_only_what_it_imports(tmp_path, github, models):
    (tmp_path / "tools").mkdir()
    env = {**os.environ, "RUNNER_TOOL_CACHE": str(tmp_path / "tools"), "PIP_NO_INDEX": "1"}
    succeed(sys.executable, "-I", SCRIPT, tmp_path / "first", env=env | locked_wheels())
    succeed(sys.executable, "-I", SCRIPT, tmp_path / "later", env=env | {"PIP_FIND_LINKS": str(tmp_path)})
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    github.issue("/beat run")
    run, python = run_for(github, "issues"), tmp_path / "later/bin/python"

    succeed(python, "-I", "-m", "gitbeat.bot.cli", "action", env=env | run.env, cwd=run.folder)

    assert (run.outputs["phase"], run.outputs["pull-request"]) == ("done", "2")
    [libraries] = (tmp_path / "tools/gitbeat").iterdir()
    assert not {"flask", "dbos", "psycopg", "pytest"} & {each.name for each in libraries.iterdir()}
    check = ("-m", "pip", "--python", python, "check")
    assert "No broken requirements" in succeed(sys.executable, *check)
