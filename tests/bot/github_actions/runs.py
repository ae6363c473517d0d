"""Actions runs of `gitbeat action` against the GitHub stand-in."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from gitbeat.bot.cli.main import main


@dataclass
class Run:
    """Each has a disk of its own, as on a hosted runner."""

    on_github: object
    folder: Path
    env: dict
    log: str = ""

    def go(self, code=0, **env):
        result = CliRunner().invoke(main, ["action"], env={**self.env, **env}, catch_exceptions=False)
        self.log = result.output
        assert result.exit_code == code, result.output
        return self

    def start(self):
        command = [sys.executable, "-m", "gitbeat.bot.cli", "action"]
        env = {**os.environ, **self.env, "no_proxy": "127.0.0.1"}
        return subprocess.Popen(command, cwd=self.folder, env=env)

    @property
    def outputs(self):
        return dict(line.split("=", 1) for line in (self.folder / "output").read_text().splitlines())

    @property
    def summary(self):
        return (self.folder / "summary").read_text()


def latest(github, event):
    """The payload of the last such event that a person caused."""
    return next(
        each.payload
        for each in reversed(github.hub.deliveries)
        if each.event == event and each.payload["sender"]["type"] != "Bot"
    )


def run_for(github, event, payload=None):
    if payload is None:
        payload = {} if event in ("schedule", "workflow_dispatch") else latest(github, event)
    on_github = github.repo.start_ci(github.repo.head("refs/heads/main"), "gitbeat")
    folder = github.root / f"run-{on_github.id}"
    folder.mkdir()
    (folder / "event.json").write_text(json.dumps(payload))
    env = {
        "GITHUB_REPOSITORY": github.repo.full_name,
        "GITHUB_EVENT_NAME": event,
        "GITHUB_EVENT_PATH": folder / "event.json",
        "GITHUB_RUN_ID": on_github.id,
        "GITHUB_OUTPUT": folder / "output",
        "GITHUB_STEP_SUMMARY": folder / "summary",
        "GITBEAT_HOME": folder / "home",
        "GITBEAT_SANDBOX": "none",
    }
    return Run(on_github, folder, {name: str(value) for name, value in env.items()})
