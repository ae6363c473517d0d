"""The tutorial's shell blocks, and its bot. GitHub is the stand-in, and the models are scripted."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.github import until
from tests.support.project import EXECUTOR, PLANNER, plans, writes

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.md"


def test_the_steps_that_need_no_key_print_what_the_tutorial_says(clone, tmp_path):
    blocks = re.findall(r"(?s)```sh\n(.*?)```", TUTORIAL.read_text())
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def typed(block, folder):
        return subprocess.run(["sh", "-c", block], cwd=folder, env=env, capture_output=True, text=True).stdout

    set_up, careless, careful = map(typed, blocks, (tmp_path, tmp_path / "shop", tmp_path / "shop"))

    assert re.search(r"(?m)^ok +test .*1 test", set_up), set_up
    assert "proves_nothing" in careless
    assert "✓ proved" in careful
    assert careful.startswith("✓ Proved, with nothing to look at")


def test_a_polling_server_with_the_maintainers_own_token_does_the_work_once(github, models):
    models.script(PLANNER, plans())
    models.script(EXECUTOR, *writes())
    token = github.hub.token_for("maintainer")

    with github.serve("--poll", "0.2", hook=False, GITHUB_TOKEN=token, GITBEAT_REPOS=github.repo.full_name):
        github.issue().comment("maintainer", "/beat run")
        until(lambda: github.at_rest("done"))

    assert len(github.repo.pulls) == 1
    assert github.state().tasks["WP01"].attempts == 1
