"""The Action's install, against `pip install .` in a new environment. The wheels are on the disk already."""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.stage import environment, timed
from tests.support.downloads import locked_wheels, succeed

ROOT = Path(__file__).parents[1]


def measure():
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        source, env = root / "source", environment(root, RUNNER_TOOL_CACHE=folder, **locked_wheels())
        for name in ("core", "bot", "hooks"):
            shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "requirements.lock", "README.md"):
            shutil.copy(ROOT / name, source)

        def by_pip():
            succeed(sys.executable, "-m", "venv", root / "whole")
            options = ("--no-compile", "--constraint", "requirements.lock")
            succeed(root / "whole/bin/pip", "install", *options, ".", cwd=source, env=env)

        def ours():
            succeed("bash", source / "bot/github_actions/python.sh", "install.py", root / "job", env=env)

        whole = timed(by_pip)
        yield (
            "An Actions job's install with an empty cache, against a whole one by pip",
            timed(ours) / whole,
            None,
        )
        yield "The same with a warm cache", timed(ours) / whole, 0.2
